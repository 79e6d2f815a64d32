from collections.abc import Hashable
from operator import attrgetter
from typing import Any

from cachetools import LRUCache


class ByteCache(LRUCache[Hashable, Any]):
    """Holds values that tell their `nbytes`. One that alone is over the bound is not kept."""

    def __init__(self, megabytes: float) -> None:
        super().__init__(megabytes * 2**20, attrgetter("nbytes"))

    def __setitem__(self, key: Hashable, value: Any) -> None:
        self.pop(key, None)
        if value.nbytes <= self.maxsize:
            super().__setitem__(key, value)
