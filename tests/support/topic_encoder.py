"""A quick, seeded Encoder for tests of everything around the real one."""

import zlib

import numpy as np

from recommender.core.arrays import l2_normalize
from recommender.core.words import stems


class TopicEncoder:
    """A text's vector is the sum of its words'. Words listed in one topic mean nearly the same."""

    def __init__(self, topics=(), name="test", dimension=128):
        self.name = name
        self.dimension = dimension
        self._topic_of = {term: topic[0] for topic in topics for term in stems(" ".join(topic))}

    def documents(self, texts):
        vectors = np.zeros((len(texts), self.dimension), np.float32)
        for vector, text in zip(vectors, texts, strict=True):
            for term in stems(text):
                vector += self._direction(term)
                if term in self._topic_of:
                    vector += 2 * self._direction(f"topic {self._topic_of[term]}")
        # Like a real encoder's, all vectors share one direction.
        return l2_normalize(l2_normalize(vectors) + 0.5 * self._direction("")).astype(np.float32)

    phrases = documents
    device = "cpu"

    def forget_phrases(self):
        pass

    def _direction(self, name):
        return l2_normalize(
            np.random.default_rng(zlib.crc32(name.encode())).normal(size=self.dimension)
        )
