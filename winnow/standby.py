from collections.abc import Awaitable, Callable
from contextlib import AbstractAsyncContextManager

from recommender.interface import Recommender
from storage.database import Database
from winnow.settings import Settings
from winnow.wiring import open_recommender


def open_standby(
    settings: Settings, database: Database, on_change: Callable[[], Awaitable[None]]
) -> AbstractAsyncContextManager[Recommender]:
    """The bot's recommender. It opens at once, and serves a plain feed whenever it has to."""
    return open_recommender(settings, database)
