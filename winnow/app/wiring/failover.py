"""Wires the bot's recommender to the plain feed that stands in for it."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from importlib import import_module
from typing import Any

from recommender.interface import Recommender
from recommender.serving.failover import with_standby
from recommender.serving.resources import open_executors
from winnow.app.runtime import frozen_heap, tune_for_serving
from winnow.app.settings import Settings
from winnow.app.wiring.ranking import open_recommender, workshop
from winnow.db.database import Database


@asynccontextmanager
async def open_standby(
    settings: Settings, database: Database, on_change: Callable[[], Awaitable[None]]
) -> AsyncIterator[Recommender]:
    """The bot's recommender. It opens at once, and serves a plain feed whenever it has to."""
    tune_for_serving()
    with open_executors() as threads:

        async def open_plain_feed() -> Any:
            module = await asyncio.to_thread(import_module, "recommender.serving.fallback")
            return module.PlainFeed(workshop(settings, database, threads), settings.encoder)

        opening = frozen_heap(open_recommender(settings, database))
        async with with_standby(opening, open_plain_feed, on_change) as recommender:
            yield recommender
