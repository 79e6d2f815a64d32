"""How a process that answers readers differs from one that works through a file."""

import gc
import os
import sys
from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from typing import TypeVar

T = TypeVar("T")

SWITCH_SECONDS = 0.0005


def tune_for_serving() -> None:
    """Call it before torch is imported."""
    # torch's threads spin while they wait, and the chat and Postgres need cores too.
    os.environ.setdefault("OMP_NUM_THREADS", str(max((os.cpu_count() or 1) // 2, 1)))
    # A card lets go of the GIL hundreds of times, and by default may wait 5 ms for it each time.
    sys.setswitchinterval(SWITCH_SECONDS)


@asynccontextmanager
async def frozen_heap(opening: AbstractAsyncContextManager[T]) -> AsyncIterator[T]:
    """Opens it, and then takes all that exists out of the garbage collector's sight. Walking what
    the libraries hold would stall some reader for half a second."""
    async with opening as opened:
        gc.freeze()
        yield opened
