"""The history transformer that ARGUS and Phoenix share, and the layer that reads its states."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from domain.events import Context
from recommender.state.engagement import RATING
from recommender.state.timeline import ACTIONS
from recommender.training.recipe import Size

HEAD_WIDTH = 32
DROPOUT = 0.2
SIDE_SCALE = 0.3
"""Of position and feedback at the start, against 1 for the post."""


def perceptron(inputs: int, hidden: int, outputs: int) -> nn.Module:
    return nn.Sequential(nn.Linear(inputs, hidden), nn.SiLU(), nn.Linear(hidden, outputs))


class Attention(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.heads = max(width // HEAD_WIDTH, 1)
        self.query = nn.Linear(width, width, bias=False)
        self.key_value = nn.Linear(width, 2 * width, bias=False)
        self.out = nn.Linear(width, width, bias=False)
        # What is read starts out unchanged, so a state is at first a mean of the posts before it.
        nn.init.eye_(self.key_value.weight[width:])
        nn.init.eye_(self.out.weight)

    def forward(
        self, askers: Tensor, states: Tensor, visible: Tensor | None = None, causal: bool = False
    ) -> Tensor:
        query, key, value = (
            part.unflatten(-1, (self.heads, -1)).transpose(1, 2)
            for part in (self.query(askers), *self.key_value(states).chunk(2, dim=-1))
        )
        mask = None if visible is None else visible[:, None]
        read = functional.scaled_dot_product_attention(query, key, value, mask, is_causal=causal)
        return self.out(read.transpose(1, 2).flatten(2))


class Layer(nn.Module):
    """Pre-norm attention and a feed-forward block, each with a residual connection."""

    def __init__(self, size: Size) -> None:
        super().__init__()
        self.attention_norm = nn.LayerNorm(size.width)
        self.attention = Attention(size.width)
        self.feed_forward = nn.Sequential(
            nn.LayerNorm(size.width), perceptron(size.width, size.hidden, size.width)
        )

    def forward(
        self, tokens: Tensor, states: Tensor | None = None, visible: Tensor | None = None
    ) -> Tensor:
        """Tokens read the earlier tokens; or, given `states`, those alone and never each other."""
        askers = self.attention_norm(tokens)
        if states is None:
            tokens = tokens + self.attention(askers, askers, causal=True)
        else:
            tokens = tokens + self.attention(askers, states, visible)
        return tokens + self.feed_forward(tokens)


class HistoryTransformer(nn.Module):
    def __init__(self, size: Size) -> None:
        super().__init__()
        self.start = nn.Parameter(torch.zeros(1, 1, size.width))
        self.feedback = nn.Linear(len(ACTIONS), size.width, bias=False)
        # With feedback only added, a small log never teaches that a skipped post is no liked one.
        self.emphasis = nn.Parameter(torch.zeros(len(ACTIONS)))
        self.emphasis.data[: len(RATING)] = torch.from_numpy(RATING)
        self.context = nn.Embedding(len(Context), size.width)
        self.positions = nn.Parameter(SIDE_SCALE * _sinusoids(size.history, size.width))
        self.layers = nn.ModuleList(Layer(size) for _ in range(size.layers))
        self.norm = nn.LayerNorm(size.width)
        nn.init.normal_(self.feedback.weight, std=SIDE_SCALE / 2)
        # A context that training never met then reads as no context at all.
        nn.init.zeros_(self.context.weight)

    def forward(self, posts: Tensor, feedback: Tensor, contexts: Tensor) -> Tensor:
        """State n is the reader after n events, so an empty history has one too."""
        actions = feedback.to(posts.dtype)
        tokens = (
            functional.dropout(posts, DROPOUT, self.training) * (actions @ self.emphasis)[..., None]
        )
        tokens = tokens + self.feedback(actions) + self.context(contexts)
        tokens = tokens + self.positions[: tokens.shape[1]]
        states = torch.cat([self.start.expand(len(tokens), -1, -1), tokens], dim=1)
        for layer in self.layers:
            states = layer(states)
        return self.norm(states)


def _sinusoids(length: int, width: int) -> Tensor:
    """A start from which neighbouring positions are alike, which little data could not teach."""
    angles = torch.arange(length)[:, None] / length ** torch.linspace(0, 1, width // 2)
    return torch.cat([angles.sin(), angles.cos()], dim=1)
