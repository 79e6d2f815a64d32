"""Wires the bot's recommender to the plain feed that stands in for it."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from importlib import import_module
from typing import Any

from recommender.interface import Recommender
from recommender.worker.standby import with_standby
from recommender.worker.workshop import own_threads
from storage.database import Database
from winnow.settings import Settings
from winnow.tuning import frozen_heap, tune_for_serving
from winnow.wiring import open_recommender, workshop


@asynccontextmanager
async def open_standby(
    settings: Settings, database: Database, on_change: Callable[[], Awaitable[None]]
) -> AsyncIterator[Recommender]:
    """The bot's recommender. It opens at once, and serves a plain feed whenever it has to."""
    tune_for_serving()
    with own_threads() as threads:

        async def open_plain_feed() -> Any:
            module = await asyncio.to_thread(import_module, "recommender.worker.plain_feed")
            return module.PlainFeed(workshop(settings, database, threads), settings.encoder)

        opening = frozen_heap(open_recommender(settings, database))
        async with with_standby(opening, open_plain_feed, on_change) as recommender:
            yield recommender
