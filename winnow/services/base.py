from dataclasses import dataclass

from recommender.interface import Recommender
from winnow.db.database import Database
from winnow.domain.clock import Clock


@dataclass(frozen=True)
class Service:
    """What nearly every service needs. A method opens its own transaction, and takes and returns
    plain values, so that a button, a command or a test can call it alike."""

    database: Database
    recommender: Recommender
    clock: Clock
