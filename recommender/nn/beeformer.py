"""beeFormer: ELSA's loss, with the posts' vectors computed from their text. It learns which texts
the same readers like, and so knows a post that nobody has seen.

Source: Vančura, Kordík and Straka (2024), "beeFormer: Bridging the Gap Between Semantic and
Interaction Similarity in Recommender Systems", arXiv:2409.10309.
"""

from abc import abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import torch
from torch import Tensor, nn
from torch.nn import functional

from recommender.core.arrays import Rows
from recommender.nn.dataset import TrainingData
from recommender.nn.elsa import ItemEmbeddingModel, baskets_of, elsa_loss, sample_columns
from recommender.nn.featurizer import ItemFeaturizer
from recommender.nn.train_loop import run_training
from recommender.state.catalogue import Catalogue


@dataclass(frozen=True)
class BeeFormerConfig:
    """The defaults are the head's. The last three fields apply to the head alone."""

    epochs: float = 2
    learning_rate: float = 3e-3
    basket_size: int = 8
    """How many consecutive likes of one reader make a row of X."""
    batch_size: int = 128
    columns: int = 2000
    """How many posts a step's loss covers: those of the batch, filled up with random ones."""
    chunk_size: int = 4096
    """How many posts are encoded at once, which bounds the memory."""
    head_width: int = 256
    word_gain: float = 15.0
    """Scales the title words' embeddings, which few steps touch."""
    noise: float = 1.0
    """Its length against a text vector's. Without it the head learns the posts by heart."""


def checkpointed_losses(
    encode: Callable[[Rows], Tensor], columns: Rows, likes: Tensor, chunk: int
) -> Iterator[Tensor]:
    """Parts whose gradients add up to that of the loss, in the memory of one chunk: encode without
    gradients, find the loss's gradient at the vectors, then pass it through each chunk again."""
    parts = [slice(start, start + chunk) for start in range(0, len(columns), chunk)]
    # Forked, so that the second pass draws the same dropout as the first.
    with torch.no_grad(), torch.random.fork_rng([likes.device] if likes.is_cuda else []):
        vectors = torch.cat([encode(columns[part]) for part in parts])
    loss = elsa_loss(likes, vectors.requires_grad_(), rectified=True)
    (gradient,) = torch.autograd.grad(loss, vectors)
    for part in parts:
        yield (encode(columns[part]) * gradient[part]).sum()


class BeeFormer(ItemEmbeddingModel):
    """The training that the head and the fully tuned encoder share."""

    config = BeeFormerConfig()

    @abstractmethod
    def encode(self, data: TrainingData, rows: Rows) -> Tensor: ...

    def fit(self, data: TrainingData) -> None:
        config = self.config

        def losses(baskets: Sequence[Rows]) -> Iterator[Tensor]:
            rows, likes = sample_columns(baskets, data.rows, config.columns, data)
            return checkpointed_losses(partial(self.encode, data), rows, likes, config.chunk_size)

        batches = baskets_of(data.likes, config.basket_size, config.batch_size, data.random)
        optimiser = torch.optim.NAdam(self.parameters(), config.learning_rate)
        run_training(self, optimiser, batches, losses, data.epochs(config.epochs), data.random)


class BeeFormerHead(BeeFormer):
    """For a CPU: the encoder stays frozen, and a small residual head learns on top of it. The head
    also reads the title's common words, since a frozen encoder blurs names and numbers."""

    def __init__(self, featurizer: ItemFeaturizer) -> None:
        super().__init__(featurizer, featurizer.dimension)
        width = self.config.head_width
        self.text = nn.Linear(featurizer.dimension, width)
        self.words = nn.EmbeddingBag(len(featurizer.common_words), width, mode="sum", padding_idx=0)
        self.out = nn.Linear(width, featurizer.dimension)
        nn.init.zeros_(self.words.weight)

    def encode(self, data: TrainingData, rows: Rows) -> Tensor:
        text = data.posts.text[rows]
        noise = self.config.noise * functional.normalize(torch.randn_like(text))
        return self._tuned(functional.normalize(text + noise), data.title_words[rows])

    def post_vectors(self, catalogue: Catalogue, rows: Rows) -> Tensor:
        inputs = self.featurizer.text(catalogue, rows), self.featurizer.title_words(catalogue, rows)
        return self._tuned(*(torch.as_tensor(one, device=self.device) for one in inputs))

    def _tuned(self, text: Tensor, words: Tensor) -> Tensor:
        hidden = self.text(text * text.shape[1] ** 0.5) + self.config.word_gain * self.words(words)
        return functional.normalize(text + self.out(functional.silu(hidden)))
