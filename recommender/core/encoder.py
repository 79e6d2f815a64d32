from collections.abc import Sequence
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from winnow.domain.posts import OPENING_CHARS, Post


class Encoder(Protocol):
    """Text in, unit vectors out. Safe to call from any thread."""

    @property
    def name(self) -> str: ...

    @property
    def dimension(self) -> int: ...

    @property
    def device(self) -> str: ...

    def documents(self, texts: Sequence[str]) -> NDArray[np.float32]: ...

    def phrases(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """Some models are trained to read a query differently from a document."""

    def forget_phrases(self) -> None:
        """Empties any cache of what readers have typed."""


def document(post: Post) -> str:
    return f"{post.title}\n{post.text}".strip()[:OPENING_CHARS]
