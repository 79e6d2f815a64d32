from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext

Advance = Callable[[int], None]
Progress = Callable[[str, int], AbstractContextManager[Advance]]
"""Given a title and a total, provides the function that reports steps done."""


def unreported(title: str, total: int) -> AbstractContextManager[Advance]:
    return nullcontext(lambda steps: None)
