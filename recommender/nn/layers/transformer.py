"""The history transformer that ARGUS and Phoenix share, and the layer that reads its states."""

from typing import cast

import torch
from torch import Tensor, nn
from torch.nn.functional import dropout, scaled_dot_product_attention

from recommender.nn.config import TransformerConfig
from recommender.state.engagement import ACTIONS, RATING
from winnow.domain.events import Surface

HEAD_WIDTH = 32
DROPOUT = 0.2
SIDE_SCALE = 0.3
"""Of position and feedback at the start, against 1 for the post."""


def mlp(inputs: int, hidden: int, outputs: int) -> nn.Module:
    return nn.Sequential(nn.Linear(inputs, hidden), nn.SiLU(), nn.Linear(hidden, outputs))


class Attention(nn.Module):
    """The projections of multi-head attention, apart so that keys and values can be cached."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.heads = max(width // HEAD_WIDTH, 1)
        self.query = nn.Linear(width, width, bias=False)
        self.key_value = nn.Linear(width, 2 * width, bias=False)
        self.out = nn.Linear(width, width, bias=False)
        # What is read starts out unchanged, so a state is at first a mean of the posts before it.
        nn.init.eye_(self.key_value.weight[width:])
        nn.init.eye_(self.out.weight)

    def queries(self, query_input: Tensor) -> Tensor:
        """By batch, head, token and width."""
        return self.query(query_input).unflatten(-1, (self.heads, -1)).transpose(1, 2)

    def keys_values(self, states: Tensor) -> Tensor:
        """The two stacked, each like the queries."""
        return self.key_value(states).unflatten(-1, (2, self.heads, -1)).permute(2, 0, 3, 1, 4)


class Layer(nn.Module):
    """Pre-norm attention and a feed-forward block, each with a residual connection."""

    def __init__(self, size: TransformerConfig) -> None:
        super().__init__()
        self.attention_norm = nn.LayerNorm(size.width)
        self.attention = Attention(size.width)
        self.feed_forward = nn.Sequential(
            nn.LayerNorm(size.width), mlp(size.width, size.hidden, size.width)
        )

    def forward(
        self, tokens: Tensor, memory: Tensor | None = None, visible: Tensor | None = None
    ) -> Tensor:
        """Tokens read the earlier tokens; or, given the keys and values of a `memory`, that alone
        and never each other."""
        query_input = self.attention_norm(tokens)
        queries = self.attention.queries(query_input)
        keys, values = self.attention.keys_values(query_input) if memory is None else memory
        mask = None if visible is None else visible[:, None]
        read = scaled_dot_product_attention(queries, keys, values, mask, is_causal=memory is None)
        return self.residual_ffn(tokens, read)

    def residual_ffn(self, tokens: Tensor, read: Tensor) -> Tensor:
        tokens = tokens + self.attention.out(read.transpose(1, 2).flatten(2))
        return tokens + self.feed_forward(tokens)


class HistoryTransformer(nn.Module):
    """A causal transformer with one token for each of a reader's answers."""

    def __init__(self, size: TransformerConfig) -> None:
        super().__init__()
        self.start = nn.Parameter(torch.zeros(1, 1, size.width))
        self.feedback = nn.Linear(len(ACTIONS), size.width, bias=False)
        # With feedback only added, a small log never teaches that a skipped post is no liked one.
        self.emphasis = nn.Parameter(torch.zeros(len(ACTIONS)))
        self.emphasis.data[: len(RATING)] = torch.from_numpy(RATING)
        self.context = nn.Embedding(len(Surface), size.width)
        self.positions = nn.Parameter(SIDE_SCALE * _sinusoids(size.history, size.width))
        self.layers = nn.ModuleList(Layer(size) for _ in range(size.layers))
        self.norm = nn.LayerNorm(size.width)
        nn.init.normal_(self.feedback.weight, std=SIDE_SCALE / 2)
        # A context that training never met then reads as no context at all.
        nn.init.zeros_(self.context.weight)

    @property
    def stack(self) -> list[Layer]:
        return cast(list[Layer], list(self.layers))

    def forward(self, posts: Tensor, feedback: Tensor, surfaces: Tensor) -> Tensor:
        """State n is the reader after n events, so an empty history has one too."""
        states = self.started(self.tokens(posts, feedback, surfaces, slice(posts.shape[1])))
        for layer in self.layers:
            states = layer(states)
        return self.norm(states)

    def tokens(
        self, posts: Tensor, feedback: Tensor, surfaces: Tensor, places: Tensor | slice
    ) -> Tensor:
        actions = feedback.to(posts.dtype)
        tokens = dropout(posts, DROPOUT, self.training) * (actions @ self.emphasis)[..., None]
        return tokens + self.feedback(actions) + self.context(surfaces) + self.positions[places]

    def started(self, tokens: Tensor) -> Tensor:
        return torch.cat([self.start.expand(len(tokens), -1, -1), tokens], dim=1)


def _sinusoids(length: int, width: int) -> Tensor:
    """A start from which neighbouring positions are alike, which little data could not teach."""
    angles = torch.arange(length)[:, None] / length ** torch.linspace(0, 1, width // 2)
    return torch.cat([angles.sin(), angles.cos()], dim=1)
