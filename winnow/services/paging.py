from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import ceil
from typing import Generic, TypeVar

T = TypeVar("T")

PAGE_SIZE = 10


@dataclass(frozen=True)
class Page(Generic[T]):
    """One page of a list. Its `number` is from 0, and `count` is the number of pages."""

    items: Sequence[T]
    number: int
    count: int

    @staticmethod
    def of(items: Sequence[T], number: int, size: int = PAGE_SIZE) -> "Page[T]":
        """A number out of range gives the nearest page: the list may have shrunk."""
        count = max(1, ceil(len(items) / size))
        number = min(max(number, 0), count - 1)
        return Page(items[number * size : (number + 1) * size], number, count)

    @staticmethod
    def holding(items: Sequence[T], is_sought: Callable[[T], bool]) -> "Page[T]":
        """The first page with such an item, or else the very first."""
        position = next((index for index, item in enumerate(items) if is_sought(item)), 0)
        return Page.of(items, position // PAGE_SIZE)
