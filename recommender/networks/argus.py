"""Yandex's ARGUS in its two modes, as it is served."""

from collections.abc import Mapping

import numpy as np
import torch
from cachetools import LRUCache
from torch import Tensor, nn

from recommender.arrays import Floats, Rows
from recommender.networks.sequential import SequentialNetwork
from recommender.networks.transformer import Layer, perceptron
from recommender.networks.vocabulary import Vocabulary
from recommender.ranking.request import Reading, Request
from recommender.state.catalogue import Catalogue
from recommender.state.timeline import ACTIONS, Timeline
from recommender.training.recipe import Size

DAY_SECONDS = 86_400
CACHED_VECTORS = 10_000
OUTPUTS = ("score", *map(str, ACTIONS))


class Argus(SequentialNetwork):
    """Real-time and two-tower: the reader's state after their last tap, times the candidate."""

    lag = 0.0
    """How old the reader's state is in fine-tuning, in seconds."""

    def __init__(self, vocabulary: Vocabulary, size: Size) -> None:
        super().__init__(vocabulary, size)
        self.actions = perceptron(3 * size.width, size.width, len(ACTIONS))

    def inform(self, candidates: Tensor, states: Tensor, visible: Tensor | None) -> Tensor:
        """What candidates learn from the history before they meet the reader's state."""
        return candidates

    def judge(self, candidates: Tensor, reader: Tensor) -> Tensor:
        """The OUTPUTS: the score that BPR trains, then a logit for each action."""
        agreement = candidates * reader
        score = agreement.sum(dim=-1, keepdim=True) / self.size.width
        both = torch.cat([agreement, candidates, reader.expand_as(candidates)], dim=-1)
        return torch.cat([score, self.actions(both)], dim=-1)

    def read(self, request: Request) -> Reading:
        catalogue = request.catalogue
        with torch.inference_mode():
            states = self._states_for(request)

        @torch.inference_mode()
        def reading(rows: Rows) -> Mapping[str, Floats]:
            posts = self.indexed(catalogue, rows)[None, :, self.size.width :]
            informed = self.inform(torch.as_tensor(posts, device=self.device), states, None)
            outputs = self.judge(informed, states[:, -1:])[0].numpy(force=True)
            return dict(zip(OUTPUTS, outputs.T, strict=True))

        return reading

    def _states_for(self, request: Request) -> Tensor:
        catalogue = request.catalogue
        return self.states(catalogue, Timeline.of(request.reader, catalogue, self.size.history))


class CrossAttendingArgus(Argus):
    """Each candidate reads the shared history, and never another candidate."""

    def __init__(self, vocabulary: Vocabulary, size: Size) -> None:
        super().__init__(vocabulary, size)
        self.cross_attention = Layer(size)
        # Queries start equal to keys, so that a candidate first attends to posts like itself.
        attention = self.cross_attention.attention
        nn.init.eye_(attention.query.weight)
        nn.init.eye_(attention.key_value.weight[: size.width])

    def inform(self, candidates: Tensor, states: Tensor, visible: Tensor | None) -> Tensor:
        return self.cross_attention(candidates, states, visible)


class DailyArgus(Argus):
    """Offline: one vector a reader and day, from the events before midnight UTC."""

    lag = float(DAY_SECONDS)

    def __init__(self, vocabulary: Vocabulary, size: Size) -> None:
        super().__init__(vocabulary, size)
        self._vectors: LRUCache[int, Tensor] = LRUCache(CACHED_VECTORS)

    def _states_for(self, request: Request) -> Tensor:
        catalogue, midnight = (
            request.catalogue,
            request.now.timestamp() // DAY_SECONDS * DAY_SECONDS,
        )
        timeline = Timeline.of(request.reader, catalogue, self.size.history, before=midnight)
        key = _fingerprint(timeline, catalogue)
        if key not in self._vectors:
            self._vectors[key] = self.states(catalogue, timeline)[:, -1:].clone()
        return self._vectors[key]


def _fingerprint(timeline: Timeline, catalogue: Catalogue) -> int:
    """By content, so that an answer that is taken back stops counting at once."""
    posts = catalogue.post_ids[timeline.rows]
    return hash(np.column_stack([posts, timeline.feedback, timeline.contexts]).tobytes())
