"""Does beeFormer know posts that nobody has rated?

    python -m benchmarks.quality.beeformer cold FOLDER | full FOLDER | transfer FOLDER OTHER_FOLDER

`cold` trains the head, `full` tunes the whole encoder on as much as a CPU can bear, and `transfer`
trains the head on one set and tries it on another.
"""

import sys
import time
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.support.common import CachedEncoder
from benchmarks.support.report import hardware
from recommender.core.arrays import l2_normalize, top_k
from recommender.core.devices import best_device
from recommender.evaluation.results import estimate
from recommender.nn.beeformer import BeeFormerHead
from recommender.nn.dataset import TrainingData
from recommender.nn.tuned_encoder import TunedEncoder
from winnow.domain.events import Action
from winnow.ingest.dataset import read_dataset
from winnow.services.eval_datasets import embedded_dataset

COLD_POSTS, DEPTH, SEED = 2000, 20, 0
SUBSET_POSTS = 500


class BrieflyTuned(TunedEncoder):
    config = replace(TunedEncoder.config, epochs=3, learning_rate=1e-4, columns=SUBSET_POSTS)


class ColdPosts:
    """Posts drawn at random are kept out of training, with all that was said about them."""

    def __init__(self, folder, encoder, seed=SEED):
        self.interactions = embedded_dataset(
            read_dataset(Path(folder)), encoder.documents
        ).interactions
        self.everything = TrainingData(self.interactions, best_device(), SEED)
        self.catalogue = self.everything.catalogue
        self.cold = np.random.default_rng(seed).permutation(len(self.catalogue))[:COLD_POSTS]
        self.warm = np.setdiff1d(np.arange(len(self.catalogue)), self.cold)

    def training_data(self, rows):
        kept, posts = set(self.catalogue.post_ids[rows].tolist()), self.interactions.posts
        interactions = replace(
            self.interactions,
            posts=posts.take([index for index, post in enumerate(posts.posts) if post.id in kept]),
            events=[event for event in self.interactions.events if event.post_id in kept],
        )
        return TrainingData(interactions, best_device(), SEED)

    def most_liked(self, count):
        likes = Counter(e.post_id for e in self.interactions.events if e.action is Action.LIKE)
        counts = np.array([likes[post] for post in self.catalogue.post_ids[self.warm].tolist()])
        return self.warm[top_k(counts, count)]

    def recall(self, vectors_of, history):
        """Each reader is the sum of their likes within `history`."""
        known, cold, recalls = vectors_of(history), vectors_of(self.cold), []
        for likes in self.everything.likes:
            is_liked, is_wanted = np.isin(history, likes), np.isin(self.cold, likes)
            if is_liked.any() and is_wanted.any():
                found = is_wanted[top_k(cold @ known[is_liked].sum(axis=0), DEPTH)].sum()
                recalls.append(found / min(is_wanted.sum(), DEPTH))
        return "{:.3f} ({:.3f}, {:.3f})".format(*estimate(recalls, range(len(recalls))))

    def report(self, networks, history):
        space = self.catalogue.space
        print(
            f"Recall@{DEPTH} among {COLD_POSTS} unseen posts, from likes of {len(history)} others"
        )
        print("  frozen encoder:", self.recall(lambda rows: space.raw[rows], history))
        print("  frozen encoder, centred:", self.recall(lambda rows: space.vectors[rows], history))
        for name, network in networks.items():
            vectors = network.indexed
            print(
                f"  {name}:",
                self.recall(lambda r, of=vectors: l2_normalize(of(self.catalogue, r)), history),
            )


def wordless_head(featurizer):
    head = BeeFormerHead(featurizer)
    head.words.requires_grad_(False)
    return head


def fitted(network, data):
    start = time.perf_counter()
    with data.seeded("beeformer"):
        network = network(data.featurizer).to(data.device)
        network.fit(data)
    print(f"{type(network).__name__}: {time.perf_counter() - start:.0f} s; {hardware()}")
    return network


def main(mode, folder, other_folder=None):
    encoder = CachedEncoder()
    posts = ColdPosts(folder, encoder)
    if mode == "full":
        subset = posts.most_liked(SUBSET_POSTS)
        data = posts.training_data(subset)
        networks = {
            "head": fitted(BeeFormerHead, data),
            "full tuning": fitted(lambda featurizer: BrieflyTuned(featurizer, encoder.name), data),
        }
        posts.report(networks, subset)
        return
    networks = {"head": fitted(BeeFormerHead, posts.training_data(posts.warm))}
    if mode == "cold":
        networks["head without title words"] = fitted(
            wordless_head, posts.training_data(posts.warm)
        )
    if mode == "transfer":
        posts = ColdPosts(other_folder, encoder)
        networks["head trained here"] = fitted(BeeFormerHead, posts.training_data(posts.warm))
    posts.report(networks, posts.warm)


if __name__ == "__main__":
    main(*sys.argv[1:])
