import hashlib
import os
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from recommender.core.encoder import Encoder

CHUNK = 256


class EmbeddingCache:
    """Documents' vectors on disk, by encoder and text. An interrupted run loses little."""

    def __init__(self, folder: Path, encoder: Encoder) -> None:
        self._encoder = encoder
        self._folder = folder / _key(encoder.name)
        self._known: dict[str, NDArray[np.float32]] = {}
        for path in self._folder.glob("*.npz"):
            with np.load(path) as chunk:
                self._known.update(zip(chunk["keys"].tolist(), chunk["vectors"], strict=True))

    def missing(self, texts: Sequence[str]) -> list[str]:
        return [text for text in dict.fromkeys(texts) if _key(text) not in self._known]

    def documents(
        self, texts: Sequence[str], on_progress: Callable[[int], None]
    ) -> NDArray[np.float32]:
        missing = sorted(self.missing(texts), key=len)
        for start in range(0, len(missing), CHUNK):
            chunk = missing[start : start + CHUNK]
            self._keep(list(map(_key, chunk)), self._encoder.documents(chunk))
            on_progress(len(chunk))
        return np.array([self._known[_key(text)] for text in texts])

    def _keep(self, keys: list[str], vectors: NDArray[np.float32]) -> None:
        self._known.update(zip(keys, vectors, strict=True))
        self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        draft = self._folder / f"{os.getpid()}.part"
        with draft.open("wb") as file:
            np.savez(file, keys=keys, vectors=vectors)
        draft.replace(self._folder / f"{_key(''.join(keys))}.npz")


def _key(text: str) -> str:
    return hashlib.blake2b(text.encode(), digest_size=12).hexdigest()
