"""How a process that answers readers differs from one that works through a file."""

import ctypes
import gc
import os
import platform
import sys
from collections.abc import AsyncIterator, Iterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager, contextmanager
from typing import TypeVar

T = TypeVar("T")

SWITCH_SECONDS = 0.0005
KERNELS_KEPT = 64
_M_ARENA_MAX = -8


def tune_for_serving() -> None:
    """Call it before torch is imported."""
    # torch's threads spin while they wait, and the chat and Postgres need cores too.
    os.environ.setdefault("OMP_NUM_THREADS", str(max((os.cpu_count() or 1) // 2, 1)))
    # oneDNN keeps a kernel for each shape that it has met, which for texts comes to 300 MB.
    for name in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):
        os.environ.setdefault(name, str(KERNELS_KEPT))
    # A card lets go of the GIL hundreds of times, and by default may wait 5 ms for it each time.
    sys.setswitchinterval(SWITCH_SECONDS)
    if glibc := _glibc():  # Or each thread would keep the most that it has ever used.
        glibc.mallopt(_M_ARENA_MAX, 1)


@contextmanager
def without_collections() -> Iterator[None]:
    """For importing. The garbage collector would walk all of it again and again while
    it grows, and later stall some reader for half a second each time."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


@asynccontextmanager
async def frozen_heap(opening: AbstractAsyncContextManager[T]) -> AsyncIterator[T]:
    """Opens it, and then puts all that exists out of the garbage collector's sight, and gives
    back to the system what loading has left over."""
    async with opening as opened:
        gc.collect()
        gc.freeze()
        if glibc := _glibc():
            glibc.malloc_trim(0)
        yield opened


def _glibc() -> ctypes.CDLL | None:
    return ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
