import torch
from torch import Tensor, nn

from recommender.core.arrays import EPSILON
from recommender.nn.featurizer import ItemFeatures, ItemFeaturizer
from recommender.nn.layers.hashing import LOOKUPS

SOURCE_SCALE = 0.7
TABLE_GAIN = 8.0
"""A row is touched by few steps, so each has to move it further than it moves a shared weight."""


class PostEmbedding(nn.Module):
    """Text vector + semantic ID + the hashed ids of post and source from one unified table."""

    def __init__(self, featurizer: ItemFeaturizer, width: int) -> None:
        super().__init__()
        levels, codes, _ = featurizer.codebooks.shape
        self.text = nn.Linear(featurizer.dimension, width, bias=False)
        self.codes = nn.Embedding(levels * codes, width)
        self.ids = nn.Embedding(featurizer.table_size, width // LOOKUPS, padding_idx=0)
        self.level_starts: Tensor
        self.register_buffer("level_starts", codes * torch.arange(levels), persistent=False)
        nn.init.zeros_(self.text.weight)
        nn.init.zeros_(self.codes.weight)
        nn.init.zeros_(self.ids.weight)

    @torch.no_grad()
    def start_from(self, posts: ItemFeatures) -> None:
        """Posts of like text, or of one source, are close before any training."""
        axes = torch.linalg.eigh(posts.text.T @ posts.text).eigenvectors.T.flip(0)
        axes = axes[: self.text.out_features]
        self.text.weight[: len(axes)] = axes / (posts.text @ axes.T).std().clamp(min=EPSILON)
        sources = torch.unique(posts.source_hashes)
        noise = torch.randn_like(self.ids.weight[sources])
        self.ids.weight[sources] = SOURCE_SCALE / TABLE_GAIN * noise

    def forward(self, posts: ItemFeatures, novelty: float = 0.0) -> Tensor:
        """`novelty` is the share of posts to pass off as unknown, for practice at new ones."""
        hashes = posts.post_hashes
        if novelty:
            hashes = hashes * (torch.rand(len(hashes), 1, device=hashes.device) >= novelty)
        ids = (self.ids(hashes) + self.ids(posts.source_hashes)).flatten(1)
        codes = self.codes(posts.codes + self.level_starts).sum(dim=1)
        return self.text(posts.text) + codes + TABLE_GAIN * ids
