"""Yandex's ARGUS as it is served: daily, in real time, or in real time with cross-attention.

Source: Khrylchenko et al. (2025), "Scaling Recommender Transformers to One Billion Parameters",
arXiv:2507.15994. The real-time modes follow the article on ARGUS at Yandex Music (see
docs/methods.md).
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from torch import Tensor, nn

from recommender.context.context import RankingContext
from recommender.context.user_models import ScoreFn
from recommender.core.arrays import Floats, Rows
from recommender.core.caches import ByteCache
from recommender.core.devices import for_serving
from recommender.nn.argus.head import ArgusHead
from recommender.nn.config import TransformerConfig
from recommender.nn.featurizer import ItemFeaturizer
from recommender.nn.layers.kv_cache import IncrementalEncoder, KVCache
from recommender.nn.layers.transformer import Layer, mlp
from recommender.nn.sequential import SequentialNetwork
from recommender.state.engagement import ACTIONS
from recommender.state.sequence import InteractionSequence
from winnow.domain.clock import DAY_SECONDS

OUTPUTS = ("score", *map(str, ACTIONS))


@dataclass(frozen=True)
class ArgusConfig:
    """How ARGUS is trained. Its shape is a `TransformerConfig`."""

    pretraining_epochs: float = 3
    pretraining_rate: float = 5e-3
    fine_tuning_epochs: float = 3
    fine_tuning_rate: float = 3e-3
    temperature_range: tuple[float, float] = (0.01, 100)
    """The bounds of the learned temperature of the next-post softmax."""


class Argus(SequentialNetwork):
    """Real-time and two-tower: the reader's state after their last tap, times the candidate."""

    config = ArgusConfig()
    lag = 0.0
    """How old the reader's state is in fine-tuning, in seconds."""

    def __init__(self, featurizer: ItemFeaturizer, size: TransformerConfig) -> None:
        super().__init__(featurizer, size)
        self.searched_width = 0
        self.actions = mlp(3 * size.width, size.width, len(ACTIONS))
        self.cross_attention: Layer | None = None

    @property
    def head(self) -> ArgusHead:
        return ArgusHead(self.actions, self.cross_attention)

    def cross_attend(self, candidates: Tensor, states: Tensor, visible: Tensor) -> Tensor:
        """In training: what candidates learn from the history before they meet the reader."""
        if (layer := self.cross_attention) is None:
            return candidates
        return layer(candidates, layer.attention.keys_values(states), visible)

    def scorer(self, context: RankingContext) -> ScoreFn:
        (past,), catalogue = self.pasts([context]), context.catalogue

        def scores_of(rows: Rows) -> Mapping[str, Floats]:
            candidates = self.indexed(catalogue, rows)[:, self.size.width :]
            outputs = self._served_head.outputs(candidates, past).numpy(force=True)
            return dict(zip(OUTPUTS, outputs.T, strict=True))

        return scores_of

    @cached_property
    def _served_head(self) -> ArgusHead:
        layer = self.cross_attention and for_serving(self.cross_attention)
        return ArgusHead(for_serving(self.actions), layer)

    @cached_property
    def _encoder(self) -> IncrementalEncoder:
        layer = self._served_head.cross_attention
        return IncrementalEncoder(for_serving(self.transformer), layer.attention if layer else None)


class CrossAttendingArgus(Argus):
    """Real-time ARGUS in which each candidate first attends to the reader's history."""

    def __init__(self, featurizer: ItemFeaturizer, size: TransformerConfig) -> None:
        super().__init__(featurizer, size)
        self.cross_attention = Layer(size)
        # Queries start equal to keys, so that a candidate first attends to posts like itself.
        attention = self.cross_attention.attention
        nn.init.eye_(attention.query.weight)
        nn.init.eye_(attention.key_value.weight[: size.width])


class DailyArgus(Argus):
    """Offline: one vector a reader and day, from the events before midnight UTC."""

    lag = float(DAY_SECONDS)

    def sequence(self, context: RankingContext) -> InteractionSequence:
        midnight = context.now.timestamp() // DAY_SECONDS * DAY_SECONDS
        return context.profile.sequence(self.size.history, midnight)

    def cache(self, context: RankingContext) -> ByteCache:
        return context.user_models.daily_states

    def to_cache(self, past: KVCache) -> KVCache:
        return past.last_state_only()
