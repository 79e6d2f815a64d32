"""A job's call reaches one process, and a new model or an erasure concerns them all."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from recommender.interface import Recommender
from winnow.db.errors import is_transient

log = logging.getLogger(__name__)

REFRESH_SECONDS = 10


@asynccontextmanager
async def periodic_refresh(recommender: Recommender) -> AsyncIterator[None]:
    refreshing = asyncio.create_task(_refresh_for_ever(recommender))
    try:
        yield
    finally:
        refreshing.cancel()
        await asyncio.wait([refreshing])


async def _refresh_for_ever(recommender: Recommender) -> None:
    last_fault = None
    while True:
        await asyncio.sleep(REFRESH_SECONDS)
        try:
            await recommender.refresh()
            last_fault = None
        except Exception as error:
            if not is_transient(error) and repr(error) != last_fault:
                log.exception("Could not take up the latest posts and models")
            last_fault = repr(error)
