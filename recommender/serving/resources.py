import asyncio
import os
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from typing import TYPE_CHECKING, TypeVar

import numpy as np

from recommender.core.encoder import Encoder
from winnow.db.database import Database
from winnow.domain.clock import Clock

if TYPE_CHECKING:
    pass

if TYPE_CHECKING:
    from recommender.context.user_models import UserModels
    from recommender.state.embedding_index import VectorScanner

T = TypeVar("T")

URGENT_THREADS = 8  # Most only wait, for the encoder or a language model.
BACKGROUND_THREADS = 2
NICENESS = 10


@dataclass(frozen=True)
class LiveWindowConfig:
    posts: int
    """How many of the newest posts are live."""
    max_age: timedelta

    def age_limit(self, asked: timedelta | None) -> timedelta:
        """A request may reach further back than the window's limit, but never less far."""
        return max(asked or timedelta(), self.max_age)


@dataclass(frozen=True)
class Executors:
    """The recommender's own, so that a card never queues behind the parsing of feeds."""

    _ranking: Executor
    _urgent: Executor
    _background: Executor

    async def rank(self, work: Callable[[], T]) -> T:
        """Always in one thread, for which the libraries then keep their buffers and kernels."""
        return await asyncio.get_running_loop().run_in_executor(self._ranking, work)

    async def now(self, work: Callable[[], T]) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._urgent, work)

    async def background(self, work: Callable[[], T]) -> T:
        """For what no reader waits for. It gets the processor time that they leave."""
        return await asyncio.get_running_loop().run_in_executor(self._background, work)


@contextmanager
def open_executors() -> Iterator[Executors]:
    with (
        ThreadPoolExecutor(1, "ranking") as ranking,
        ThreadPoolExecutor(URGENT_THREADS, "urgent") as urgent,
        ThreadPoolExecutor(BACKGROUND_THREADS, "embedding", _give_way) as background,
    ):
        yield Executors(ranking, urgent, background)


def _give_way() -> None:
    if sys.platform == "linux":  # Where each thread has a priority of its own.
        os.setpriority(os.PRIO_PROCESS, threading.get_native_id(), max(NICENESS, os.nice(0)))


@dataclass(frozen=True)
class ServingResources:
    """What engines share."""

    database: Database
    understand: Callable[[Encoder], "UserModels"]
    window: LiveWindowConfig
    clock: Clock
    random: np.random.Generator
    threads: Executors
    scanner: Callable[[int], "VectorScanner | None"] = lambda dimension: None
