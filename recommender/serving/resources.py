"""What the serving code is given: the database, the limits of the window, and threads."""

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
    from recommender.context.user_models import UserModels
    from recommender.state.embedding_index import VectorScanner

T = TypeVar("T")

FOREGROUND_THREADS = 8  # Most only wait, for the encoder or a language model.
BACKGROUND_THREADS = 2
NICENESS = 10


@dataclass(frozen=True)
class LiveWindowConfig:
    """The limits of the live window: the posts that are held in memory and ranked."""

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
    _foreground: Executor
    _background: Executor

    async def ranking(self, work: Callable[[], T]) -> T:
        """Always in one thread, for which the libraries then keep their buffers and kernels."""
        return await asyncio.get_running_loop().run_in_executor(self._ranking, work)

    async def foreground(self, work: Callable[[], T]) -> T:
        """For other work that a reader waits for."""
        return await asyncio.get_running_loop().run_in_executor(self._foreground, work)

    async def background(self, work: Callable[[], T]) -> T:
        """For what no reader waits for. It gets the processor time that they leave."""
        return await asyncio.get_running_loop().run_in_executor(self._background, work)


@contextmanager
def open_executors() -> Iterator[Executors]:
    with (
        ThreadPoolExecutor(1, "ranking") as ranking,
        ThreadPoolExecutor(FOREGROUND_THREADS, "foreground") as foreground,
        ThreadPoolExecutor(BACKGROUND_THREADS, "embedding", _lower_priority) as background,
    ):
        yield Executors(ranking, foreground, background)


def _lower_priority() -> None:
    if sys.platform == "linux":  # Where each thread has a priority of its own.
        os.setpriority(os.PRIO_PROCESS, threading.get_native_id(), max(NICENESS, os.nice(0)))


@dataclass(frozen=True)
class ServingResources:
    """What all parts of the serving code share."""

    database: Database
    build_user_models: Callable[[Encoder], "UserModels"]
    window: LiveWindowConfig
    clock: Clock
    random: np.random.Generator
    executors: Executors
    scanner: Callable[[int], "VectorScanner | None"] = lambda dimension: None
