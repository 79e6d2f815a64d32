import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from weakref import WeakValueDictionary

from winnow.ingest.addresses import Host

OWN_HOST_REQUESTS = 4


class HostLimiter:
    """Lets one caller at a time talk to a host, with a pause before the next. The operator's own
    hosts take a few at once, and need no pause."""

    def __init__(self, gap_seconds: float, is_own: Callable[[Host], bool]) -> None:
        self._gap_seconds = gap_seconds
        self._is_own = is_own
        # A gate lives only while it is held, awaited or pausing, so idle hosts take no memory.
        self._gates: WeakValueDictionary[Host, asyncio.Semaphore] = WeakValueDictionary()

    def at_once(self, host: Host) -> int:
        return OWN_HOST_REQUESTS if self._is_own(host) else 1

    @asynccontextmanager
    async def turn(self, host: Host) -> AsyncIterator[None]:
        gate = self._gates.setdefault(host, asyncio.Semaphore(self.at_once(host)))
        await gate.acquire()
        try:
            yield
        finally:
            gap = 0 if self._is_own(host) else self._gap_seconds
            asyncio.get_running_loop().call_later(gap, gate.release)
