"""Which networks are trained, and how large."""

from dataclasses import dataclass

RETRIEVERS = ("phoenix", "mind", "elsa", "beeformer")
"""Those that can search the whole live window, and so may be candidate sources."""
ARGUS_MODES = ("argus-daily", "argus-two-tower", "argus")
SERVED_NETWORKS = ("argus", "argus-daily", *RETRIEVERS)
FROM_SCRATCH = "-from-scratch"
"""Ends the name of an ARGUS that is not pre-trained."""


@dataclass(frozen=True)
class TransformerConfig:
    """The history transformer's shape and batches. The field names are stored with the weights."""

    layers: int
    width: int
    hidden: int
    history: int
    """How many events it reads."""
    negatives: int
    batch: int
    """In events."""

    @property
    def lr_scale(self) -> float:
        """A wider network needs smaller steps."""
        return SMALL.width / self.width


SMALL = TransformerConfig(layers=2, width=64, hidden=128, history=256, negatives=256, batch=2048)
ARTICLE = TransformerConfig(
    layers=4, width=256, hidden=1024, history=2048, negatives=16_384, batch=32_768
)
"""The size that serves at Yandex Music, by the article on ARGUS."""


@dataclass(frozen=True)
class NetworkConfig:
    """What an operator chooses about the networks. It is stored with their weights."""

    size: TransformerConfig = SMALL
    tuned_encoder: str | None = None
    """The sentence-transformer that beeFormer tunes in full. With none, it trains a head."""
