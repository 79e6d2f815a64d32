"""How much one reader may have stored."""

from typing import Literal

from winnow.domain.errors import WinnowError

MAX_SOURCES = 2000
MAX_EXAMPLES = 1000
MAX_DRAFTS = 2000
"""Past it the oldest are dropped, and their buttons expire."""


class OverQuota(WinnowError):  # noqa: N818
    """Raise it inside the transaction that went too far, so that nothing of it is kept."""

    def __init__(self, what: Literal["sources", "examples"], limit: int) -> None:
        super().__init__(f"A reader may have at most {limit} {what}.")
        self.what = what
        self.limit = limit
