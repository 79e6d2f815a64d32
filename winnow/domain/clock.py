from collections.abc import Callable
from datetime import UTC, datetime

DAY_SECONDS = 86_400

Clock = Callable[[], datetime]


def system_clock() -> datetime:
    return datetime.now(UTC)
