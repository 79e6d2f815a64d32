"""From a reader's state and some candidates to ARGUS's outputs."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from recommender.core.devices import half_precision, has_bfloat16
from recommender.nn.layers.kv_cache import KVCache
from recommender.nn.layers.transformer import Layer

ROUGH_FROM = 1_000_000
"""Candidates times events. From here on, bfloat16 saves more than the second pass costs."""
RESCORED = 64
CANDIDATES_AT_ONCE = 256


@dataclass(frozen=True)
class ArgusHead:
    """ARGUS's last layers, which turn a reader's state and a candidate into scores."""

    actions: nn.Module
    cross_attention: Layer | None
    """Each candidate reads the shared history, and never another candidate."""

    def __call__(self, candidates: Tensor, reader: Tensor, memory: Tensor | None) -> Tensor:
        """For a batch of readers. `memory` is their states as cross-attention's keys and values."""
        if self.cross_attention:
            candidates = self.cross_attention(candidates, memory)
        return self.logits(candidates, reader)

    def logits(self, candidates: Tensor, reader: Tensor) -> Tensor:
        """The score that BPR trains, then a logit for each action."""
        similarity = candidates * reader
        both = torch.cat([similarity, candidates, reader.expand_as(candidates)], dim=-1)
        return torch.cat([similarity.mean(dim=-1, keepdim=True), self.actions(both)], dim=-1)

    @torch.inference_mode()
    def outputs(self, candidates: Tensor, past: KVCache) -> Tensor:
        """For one reader. A CPU does much work in bfloat16, and then the best again in full, since
        among those a rounding error would change the order."""
        reader, device = past.states[None, -1:], candidates.device
        candidates = candidates[None].to(reader.dtype)
        memory = past.keys_values(-1) if self.cross_attention else None
        is_heavy = candidates.shape[1] * len(past.events) >= ROUGH_FROM
        is_quicker = is_heavy and device.type == "cpu" and has_bfloat16(device)
        if not (is_quicker and self.cross_attention and memory is not None):
            return self(candidates, reader, memory)[0].float()
        with half_precision(device):
            attended = _cross_attend_in_bfloat16(self.cross_attention, candidates, memory)
            outputs = self.logits(attended, reader)[0].float()
        leaders = outputs[:, 0].topk(min(RESCORED, len(outputs))).indices
        outputs[leaders] = self(candidates[:, leaders], reader, memory)[0]
        return outputs


def _cross_attend_in_bfloat16(layer: Layer, candidates: Tensor, memory: Tensor) -> Tensor:
    """On a CPU, torch's fused attention gains nothing from bfloat16. Plain products do, in blocks
    whose weights fit the processor's cache."""
    (queries,) = layer.attention.queries(layer.attention_norm(candidates))
    keys, values = memory[:, 0].bfloat16()
    keys = (keys * keys.shape[-1] ** -0.5).mT.contiguous()
    read = [
        torch.cat([(block @ k).softmax(-1) @ v for block in torch.split(q, CANDIDATES_AT_ONCE)])
        for q, k, v in zip(queries, keys, values, strict=True)
    ]
    return layer.residual_ffn(candidates, torch.stack(read)[None])
