import torch
from torch import Tensor


def sampled_softmax(positives: Tensor, negatives: Tensor, excluded: Tensor) -> Tensor:
    """−ln(e^positive / (e^positive + Σ e^negative)) for each positive, over its own line of
    negatives less those `excluded`. Callers subtract their correction for sampling first."""
    others = negatives.masked_fill(excluded, torch.finfo(negatives.dtype).min).logsumexp(dim=-1)
    return torch.logaddexp(positives, others) - positives
