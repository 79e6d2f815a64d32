"""ARGUS at the article's size: 4 layers of 256 and cross-attention, 2,048 events, 3,000 candidates.

    python -m benchmarks.speed.argus

It needs only torch and numpy, and downloads nothing. The weights are random, which changes no
timing. With CUDA it also times batches on the GPU, and checks the GPU's results against the CPU's.
"""

import statistics
import sys
import time
from copy import deepcopy

import numpy as np
import torch
from torch import nn

from benchmarks.support.report import hardware, line
from recommender.core.devices import best_device, for_serving, has_bfloat16
from recommender.nn.argus.head import ArgusHead
from recommender.nn.config import ARTICLE
from recommender.nn.layers.kv_cache import IncrementalEncoder, KVCache, NewTokens
from recommender.nn.layers.transformer import HistoryTransformer, Layer, mlp
from recommender.state.engagement import ACTIONS, Feedback

CANDIDATES, TAPS, READERS, BATCH = 3000, 5, 4, 32
CPU = torch.device("cpu")


class Model(nn.Module):
    """ARGUS less its table of posts, whose vectors are indexed ahead of any request."""

    def __init__(self, size):
        super().__init__()
        self.size = size
        self.transformer, self.cross_attention = HistoryTransformer(size), Layer(size)
        self.actions = mlp(3 * size.width, size.width, len(ACTIONS))
        self.eval()

    def served_on(self, device):
        return for_serving(deepcopy(self).to(device))

    @property
    def head(self):
        return ArgusHead(self.actions, self.cross_attention)

    def recomputed(self, posts, feedback, surfaces, candidates):
        """Plain PyTorch: a batch of whole histories."""
        states = self.transformer(posts, feedback, surfaces)
        return self.head(
            candidates, states[:, -1:], self.cross_attention.attention.keys_values(states)
        )

    def cached(self, past, posts, feedback, surfaces, candidates):
        """As a request is served: one history, of which `past` may hold the beginning."""
        events = np.arange(posts.shape[1])
        known = past.shared_prefix(events)
        new = NewTokens(
            past, events, known, *(one[0, known:] for one in (posts, feedback, surfaces))
        )
        IncrementalEncoder(self.transformer, self.cross_attention.attention).encode([new])
        return self.head.outputs(candidates[0], past)


def requests(size, count, candidates=CANDIDATES):
    answers = torch.randint(len(Feedback), (count, size.history))
    return (
        torch.randn(count, size.history, size.width),
        nn.functional.one_hot(answers, len(ACTIONS)).bool(),
        torch.zeros_like(answers),
        torch.randn(count, candidates, size.width),
    )


def up_to(request, events):
    *history, candidates = request
    return *(one[:, :events] for one in history), candidates


def top_ten(outputs):
    return outputs[..., 0].flatten().topk(10).indices.cpu()


def timed(work, *arguments):
    start = time.perf_counter()
    return work(*arguments), time.perf_counter() - start


def after_a_tap(model, candidates=CANDIDATES):
    """The median seconds of both ways, and the share of the top ten's places that agree."""
    plain, served, same = [], [], []
    for _ in range(READERS):
        request, past, first = (
            requests(model.size, 1, candidates),
            KVCache(),
            model.size.history - TAPS,
        )
        model.cached(past, *up_to(request, first))
        for events in range(first + 1, model.size.history + 1):
            expected, seconds = timed(model.recomputed, *up_to(request, events))
            plain.append(seconds)
            found, seconds = timed(model.cached, past, *up_to(request, events))
            served.append(seconds)
            same += (top_ten(found) == top_ten(expected)).tolist()
    return statistics.median(plain), statistics.median(served), np.mean(same)


def batch_seconds(model, device, batch=BATCH, candidates=CANDIDATES, rounds=20):
    """From inputs on the device to each request's top ten on the host, with no cache."""
    served, dtype = model.served_on(device), torch.half if device.type == "cuda" else torch.float
    inputs = [
        one.to(device, dtype if one.is_floating_point() else one.dtype)
        for one in requests(model.size, batch, candidates)
    ]

    def one_batch():
        return served.recomputed(*inputs)[..., 0].topk(10).indices.cpu()

    return statistics.median([timed(one_batch)[1] for _ in range(3 + rounds)][3:])


def agreement(model, device, candidates=CANDIDATES):
    """The served path on `device` against plain float32 on the CPU: the largest error in units of
    the outputs' deviation, and the share of the top ten that both find."""
    served, errors, shared = model.served_on(device), [], []
    for _ in range(READERS):
        request, past = requests(model.size, 1, candidates), KVCache()
        on_device = [one.to(device) for one in request]
        served.cached(past, *up_to(on_device, model.size.history - 1))
        found, (expected,) = served.cached(past, *on_device).cpu(), model.recomputed(*request)
        errors.append(((found - expected).abs() / expected.std(dim=0)).max().item())
        shared.append(np.isin(top_ten(found), top_ten(expected)).mean())
    return max(errors), np.mean(shared)


@torch.inference_mode()
def main():
    torch.manual_seed(0)
    model, device = Model(ARTICLE), best_device()
    print(f"ARGUS at the article's size; {hardware()}; {torch.get_num_threads()} threads")
    plain, served, same = after_a_tap(model)
    wanted = 4 if has_bfloat16(CPU) else 1
    figure = f"{1000 * served:.0f} ms against {1000 * plain:.0f} ms, {plain / served:.1f}×"
    line("after a tap", figure, f"≥ {wanted}×", plain / served >= wanted)
    line("places of the top ten that agree", f"{same:.1%}", "≥ 99%", same >= 0.99)
    if device.type != "cuda":
        return line("GPU", "none, so its figures are unmeasured")
    seconds = batch_seconds(model, device)
    figure = f"{1000 * seconds:.1f} ms, {BATCH / seconds:,.0f} requests a second"
    line(
        f"a batch of {BATCH} on {torch.cuda.get_device_name()}", figure, "≤ 7 ms", seconds <= 0.007
    )
    error, shared = agreement(model, device)
    agrees = error < 0.1 and shared >= 0.9
    figure = f"largest error {error:.3f} deviations, {shared:.0%} of the top ten shared"
    line("CUDA against the CPU", figure, "under 0.1, and 90%", agrees)
    sys.exit(not agrees)


if __name__ == "__main__":
    main()
