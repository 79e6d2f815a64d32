"""Which ranking a reader gets while an experiment runs."""

import hashlib
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum


class Variant(StrEnum):
    """A way of ranking, by how it differs from the one that serves."""

    SERVED = "served"
    UNTRAINED = "untrained"
    A_J = "a+j"
    MAX_MIN = "max-min"
    FRESH = "fresh"
    FOCUSED = "focused"


class ExperimentMethod(StrEnum):
    """A/B gives each reader one arm, and interleaving mixes both in a reader's feed."""

    AB = "ab"
    INTERLEAVING = "interleaving"


class Arm(StrEnum):
    """The side of an experiment that chooses a card."""

    CONTROL = "control"
    TREATMENT = "treatment"


@dataclass(frozen=True, slots=True)
class Experiment:
    """A comparison of a variant with the ranking that serves."""

    id: int
    variant: Variant
    method: ExperimentMethod
    percent: int
    """Of all readers, how many take part."""
    started_at: datetime
    ended_at: datetime | None

    def arm(self, reader_id: int, cards_so_far: int) -> Arm | None:
        """Who chooses the reader's next card. None for a reader who takes no part.

        Interleaving is a team draft: in each round of two cards, a coin says who picks first.
        """
        if self._draw("share", reader_id) % 100 >= self.percent:
            return None
        if self.method is ExperimentMethod.AB:
            side = self._draw("arm", reader_id)
        else:
            round_number, pick = divmod(cards_so_far, 2)
            side = self._draw("coin", reader_id, round_number) + pick
        return Arm.TREATMENT if side % 2 else Arm.CONTROL

    def _draw(self, *about: object) -> int:
        """A hash and no random number, so that every process and every restart agrees."""
        key = ":".join(map(str, (self.id, *about)))
        return int.from_bytes(hashlib.blake2b(key.encode(), digest_size=8).digest())


@dataclass(frozen=True, slots=True)
class Tally:
    """One reader's answers to one arm's cards."""

    reader_id: int
    arm: Arm
    answers: int
    likes: int
