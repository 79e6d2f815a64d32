"""Wires the bot's recommender to the plain feed that stands in for it."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from functools import partial
from typing import TYPE_CHECKING

from recommender.interface import Recommender
from recommender.serving.failover import with_failover
from recommender.serving.resources import open_executors
from winnow.app.runtime import frozen_heap, tune_for_serving
from winnow.app.settings import Settings
from winnow.app.wiring.ranking import open_recommender, serving_resources
from winnow.db.database import Database

if TYPE_CHECKING:
    from recommender.serving.fallback import FallbackRecommender


@asynccontextmanager
async def open_failover(
    settings: Settings, database: Database, on_change: Callable[[], Awaitable[None]]
) -> AsyncIterator[Recommender]:
    """The bot's recommender. It opens at once, and serves a plain feed whenever it has to."""
    tune_for_serving()
    with open_executors() as executors:

        def load_fallback() -> "FallbackRecommender":
            from recommender.serving.fallback import FallbackRecommender

            resources = serving_resources(settings, database, executors)
            return FallbackRecommender(resources, settings.encoder)

        open_fallback = partial(asyncio.to_thread, load_fallback)
        opening = frozen_heap(open_recommender(settings, database))
        async with with_failover(opening, open_fallback, on_change) as recommender:
            yield recommender
