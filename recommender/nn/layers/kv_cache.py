"""Reading a history a few events at a time. Attention is causal, so the keys and values of earlier
events never change, and a tap costs one token."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import scaled_dot_product_attention
from torch.nn.utils.rnn import pad_sequence

from recommender.core.arrays import Integers
from recommender.nn.layers.transformer import Attention, HistoryTransformer

ROOM = 32
"""Tokens are allotted this many at a time, so that few taps have to copy a history."""


class KVCache:
    """One history as a transformer has read it: the start token, then a token for each event."""

    def __init__(self) -> None:
        self.events: Integers = np.empty(0, np.int64)
        """What was read. Equal numbers stand for equal events."""
        self._states = self._keys_values = torch.empty(0)

    @property
    def nbytes(self) -> int:
        return self._states.nbytes + self._keys_values.nbytes + self.events.nbytes

    @property
    def states(self) -> Tensor:
        return self._states[: len(self.events) + 1]

    def keys_values(self, layer: int) -> Tensor:
        """By key or value, batch of one, head, token and width."""
        return self._keys_values[layer, :, None, :, : len(self.events) + 1]

    def shared_prefix(self, events: Integers) -> int:
        """How many of the first events it has read just so."""
        shared = min(len(events), len(self.events))
        differences = np.flatnonzero(events[:shared] != self.events[:shared])
        known = int(differences[0]) if len(differences) else shared
        return known if len(self._keys_values) else 0

    def holds(self, events: Integers) -> bool:
        return len(self._states) > 0 and np.array_equal(events, self.events)

    def last_state_only(self) -> "KVCache":
        """Its last state alone. Anything else that it is to hold will be read from the start."""
        brief = KVCache()
        brief.events, brief._states = self.events, self.states[-1:].clone()
        return brief

    def make_room(self, events: Integers, kept: int, layers: int, heads: int, like: Tensor) -> None:
        """For `events`, with the first `kept` tokens as they are."""
        self.events, room, width = events, (len(events) // ROOM + 1) * ROOM, like.shape[-1]
        if room != len(self._states):
            states = like.new_empty(room, width)
            keys_values = like.new_empty(layers, 2, heads, room, width // heads)
            if kept:
                states[:kept] = self._states[:kept]
                keys_values[..., :kept, :] = self._keys_values[..., :kept, :]
            self._states, self._keys_values = states, keys_values


@dataclass(frozen=True)
class NewTokens:
    """A whole history, of which `past` has read the first `known` events, and the rest as input."""

    past: KVCache
    events: Integers
    known: int
    posts: Tensor
    feedback: Tensor
    surfaces: Tensor

    @property
    def tokens(self) -> slice:
        """Those to compute. With nothing known, the start token is among them."""
        return slice(self.known and self.known + 1, len(self.events) + 1)


@dataclass(frozen=True)
class IncrementalEncoder:
    """Runs the transformer over the tokens that each reader's `KVCache` lacks."""

    transformer: HistoryTransformer
    cross_attention: Attention | None = None
    """It reads the final states. Its keys and values are kept as those of layer -1."""

    @torch.inference_mode()
    def encode(self, batch: Sequence[NewTokens]) -> None:
        """Whole histories go through together, and so do the short ends of known ones."""
        for is_whole in (True, False):
            if alike := [new for new in batch if is_whole == (not new.known)]:
                self._read(alike, is_whole)

    def _read(self, batch: Sequence[NewTokens], is_whole: bool) -> None:
        tokens, layers = self._tokens(batch, is_whole), self.transformer.stack
        depth, heads = len(layers) + bool(self.cross_attention), layers[0].attention.heads
        for new in batch:
            new.past.make_room(new.events, new.tokens.start, depth, heads, tokens)
        for number, layer in enumerate(layers):
            query_input = layer.attention_norm(tokens)
            queries = layer.attention.queries(query_input)
            own = layer.attention.keys_values(query_input)
            _store(batch, number, own)
            if is_whole:
                read = scaled_dot_product_attention(queries, own[0], own[1], is_causal=True)
            else:
                lines = zip(batch, torch.split(queries, 1), strict=True)
                read = torch.cat([_attend_to_cache(new, number, line) for new, line in lines])
            tokens = layer.residual_ffn(tokens, read)
        states = self.transformer.norm(tokens)
        if self.cross_attention:
            _store(batch, -1, self.cross_attention.keys_values(states))
        for new, line in zip(batch, states, strict=True):
            place = new.past.states[new.tokens]
            place.copy_(line[: len(place)])

    def _tokens(self, batch: Sequence[NewTokens], is_whole: bool) -> Tensor:
        like = self.transformer.positions
        posts, feedback, surfaces = (
            pad_sequence(list(column), batch_first=True).to(like.device)
            for column in zip(*((n.posts, n.feedback, n.surfaces) for n in batch), strict=True)
        )
        places = np.array([new.known for new in batch])[:, None] + np.arange(posts.shape[1])
        positions = torch.from_numpy(places % len(like))
        tokens = self.transformer.tokens(posts.to(like.dtype), feedback, surfaces, positions)
        return self.transformer.started(tokens) if is_whole else tokens


def _store(batch: Sequence[NewTokens], layer: int, keys_values: Tensor) -> None:
    for new, own in zip(batch, torch.split(keys_values, 1, dim=1), strict=True):
        place = new.past.keys_values(layer)[..., new.tokens, :]
        place.copy_(own[..., : place.shape[-2], :])


def _attend_to_cache(new: NewTokens, layer: int, queries: Tensor) -> Tensor:
    """Each new token reads the tokens up to itself. A single one may read them all."""
    keys, values = new.past.keys_values(layer)
    visible = None
    if queries.shape[-2] > 1:
        shape = queries.shape[-2], keys.shape[-2]
        visible = torch.ones(shape, dtype=torch.bool, device=keys.device).tril(new.tokens.start)
    return scaled_dot_product_attention(queries, keys, values, visible)
