"""Query expansion: a language model adds subtopics to what the reader typed.

Source: variants B and B+A of the article on interest vectors (see docs/methods.md).
"""

import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
from cachetools import TTLCache

from recommender.core.arrays import Floats
from recommender.core.encoder import Encoder
from recommender.interests.hybrid import HybridSearch
from recommender.interests.language_model import LanguageModel
from recommender.interests.prf import on_common_scale
from recommender.interests.relevance import Relevance, SearchScope

FAITHFUL_CORRELATION = 0.35
"""How alike a subtopic and its interest must score the posts."""
REMEMBER_SECONDS = 86_400
PARALLEL_QUESTIONS = 8


class Expansion:
    """An interest for which the model gives nothing faithful is read by `fallback`."""

    def __init__(
        self, encoder: Encoder, model: LanguageModel, fallback: HybridSearch, *, vector_each: bool
    ) -> None:
        self._encoder = encoder
        self._model = model
        self._fallback = fallback
        self._vector_each = vector_each
        # Failures are remembered too, or a dead endpoint would delay every card.
        self._answers: TTLCache[str, list[str]] = TTLCache(10_000, REMEMBER_SECONDS)
        self._lock = threading.Lock()

    def prepare(self, phrases: Sequence[str]) -> None:
        with self._lock:
            unasked = [phrase for phrase in phrases if phrase not in self._answers]
        with ThreadPoolExecutor(PARALLEL_QUESTIONS) as threads:
            answers = dict(zip(unasked, threads.map(self._model.subtopics, unasked), strict=True))
        self._fallback.prepare([text for subtopics in answers.values() for text in subtopics])
        with self._lock:
            self._answers.update(answers)

    def relevance(self, phrases: Sequence[str], scope: SearchScope) -> list[Relevance]:
        defaults = self._fallback.relevance(phrases, scope)
        added = [self._faithful(phrase, scope) for phrase in phrases]
        if self._vector_each:
            return [
                self._from_texts(default, subtopics, scope) if subtopics else default
                for default, subtopics in zip(defaults, added, strict=True)
            ]
        if not any(added):
            return defaults
        typed = ", ".join(phrases)
        whole = ", ".join([typed, *(text for subtopics in added for text in subtopics)])
        matches = np.any([default.matches for default in defaults], axis=0)
        combined = replace(defaults[0], phrase=typed, matches=matches)
        return [self._from_texts(combined, [whole], scope)]

    def overall(self, scores: Floats) -> Floats:
        return self._fallback.overall(scores)

    def _faithful(self, phrase: str, scope: SearchScope) -> list[str]:
        """The drift check: a subtopic that finds other posts than the interest is an invention.

        The cosine of the two phrases would not do: some encoders put all short phrases together.
        """
        with self._lock:
            subtopics = self._answers.get(phrase, [])
        queries = self._fallback.queries([phrase, *subtopics])
        scores = scope.standardised(queries @ scope.catalogue.space.vectors.T)
        is_near = scope.mean(scores[1:] * scores[0]).ravel() >= FAITHFUL_CORRELATION
        return [text for text, near in zip(subtopics, is_near, strict=True) if near]

    def _from_texts(self, default: Relevance, texts: list[str], scope: SearchScope) -> Relevance:
        vectors = self._encoder.phrases([default.phrase, *texts])
        scores = on_common_scale(vectors[1:] @ scope.catalogue.space.raw.T, scope)
        drift = 1 - float((vectors[1:] @ vectors[0]).mean())
        return replace(default, score=scores.max(axis=0), drift=drift)
