import logging
from collections.abc import Awaitable, Callable
from typing import TypeVar

from aiogram.utils.backoff import Backoff, BackoffConfig

from winnow.db.errors import cause_of, is_transient

log = logging.getLogger(__name__)

BACKOFF = BackoffConfig(min_delay=0.5, max_delay=15, factor=1.7, jitter=0.1)

Result = TypeVar("Result")


async def retry_on_db_outage(work: Callable[[], Awaitable[Result]]) -> Result:
    """Tries again for as long as Postgres is down, overloaded or out of disk."""
    backoff = Backoff(BACKOFF)
    while True:
        try:
            return await work()
        except Exception as error:
            if not is_transient(error):
                raise
            if not backoff.counter:
                log.warning("Waiting for Postgres: %s", cause_of(error))
        await backoff.asleep()
