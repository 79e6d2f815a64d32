"""Retrying work that failed through no fault of its own."""

import logging
from collections.abc import Awaitable, Callable
from typing import TypeVar, cast

from aiogram.exceptions import TelegramRetryAfter
from tenacity import RetryCallState, retry, retry_if_exception, wait_exponential, wait_random

from winnow.db.errors import cause_of, is_transient, last_error

log = logging.getLogger(__name__)

BACKOFF = wait_exponential(multiplier=0.5, max=15, exp_base=1.7) + wait_random(0, 0.1)

Result = TypeVar("Result")


def backoff(state: RetryCallState) -> float:
    return BACKOFF(state)


def _log_outage(state: RetryCallState) -> None:
    if state.attempt_number == 1:
        log.warning("Waiting for Postgres: %s", cause_of(last_error(state)))


@retry(retry=retry_if_exception(is_transient), wait=backoff, before_sleep=_log_outage)
async def retry_on_db_outage(work: Callable[[], Awaitable[Result]]) -> Result:
    """Tries again for as long as Postgres is down, overloaded or out of disk."""
    return await work()


@retry(
    retry=retry_if_exception(lambda error: isinstance(error, TelegramRetryAfter)),
    wait=lambda state: cast(TelegramRetryAfter, last_error(state)).retry_after,
)
async def retry_on_rate_limit(work: Callable[[], Awaitable[Result]]) -> Result:
    """Waits for as long as Telegram asks, however often it asks, and outlasts Postgres outages."""
    return await retry_on_db_outage(work)
