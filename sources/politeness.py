import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from weakref import WeakValueDictionary


class HostTurns:
    """Lets one caller at a time talk to a host, with a pause before the next."""

    def __init__(self, gap_seconds: float) -> None:
        self._gap_seconds = gap_seconds
        # A lock lives only while it is held, awaited or pausing, so idle hosts take no memory.
        self._locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    @asynccontextmanager
    async def turn(self, host: str) -> AsyncIterator[None]:
        lock = self._locks.setdefault(host, asyncio.Lock())
        await lock.acquire()
        try:
            yield
        finally:
            asyncio.get_running_loop().call_later(self._gap_seconds, lock.release)
