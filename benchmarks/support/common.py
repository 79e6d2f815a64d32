"""What the benchmarks share."""

from dataclasses import dataclass
from pathlib import Path

from recommender.core.sentence_encoder import SentenceEncoder
from recommender.evaluation.dataset import EvalDataset
from recommender.evaluation.embedding_cache import EmbeddingCache
from recommender.evaluation.simulated_users import SimulatedUsers
from recommender.evaluation.variants import SERVED, EvalVariants
from recommender.pipeline.policy import FeedPolicy
from winnow.app.settings import load_settings
from winnow.ingest.dataset import Dataset, read_dataset
from winnow.services.eval_datasets import embedded_dataset


class CachedEncoder:
    """The configured encoder, with posts' vectors kept where `winnow evaluate` keeps them."""

    def __init__(self) -> None:
        settings = load_settings()
        encoder = SentenceEncoder(settings.encoder)
        self.name, self.dimension, self.phrases = encoder.name, encoder.dimension, encoder.phrases
        self.device, self.forget_phrases = encoder.device, encoder.forget_phrases
        self._cache = EmbeddingCache(settings.data_dir / "embeddings", encoder)

    def documents(self, texts):
        return self._cache.documents(texts, lambda done: None)


@dataclass(frozen=True)
class StillCatalogue:
    """A data set with wanted tags, and the ranker that the bot serves."""

    dataset: Dataset
    encoder: CachedEncoder
    eval_dataset: EvalDataset
    readers: SimulatedUsers
    policy: FeedPolicy

    @classmethod
    def read(cls, folder: Path) -> "StillCatalogue":
        dataset, encoder = read_dataset(folder), CachedEncoder()
        eval_dataset = embedded_dataset(dataset, encoder.documents)
        policy = EvalVariants(eval_dataset, encoder, load_settings().interests, None).policy(SERVED)
        return cls(dataset, encoder, eval_dataset, SimulatedUsers(eval_dataset, seed=0), policy)

    def records(self, rows):
        by_id = {post.id: post for post in self.dataset.posts}
        posts = self.eval_dataset.interactions.posts.posts
        return [by_id[self.eval_dataset.post_names[posts[row].id]] for row in rows]
