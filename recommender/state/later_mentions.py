from dataclasses import dataclass, field

from cachetools import LRUCache

from winnow.domain.phrases import phrase_key

CACHED_PHRASES = 5000


@dataclass
class Mentions:
    """The posts whose full text holds one phrase."""

    rows: set[int] = field(default_factory=set)
    revision: int = 0
    """The catalogue's, when its posts were last read for this phrase."""


class LaterMentions:
    """The posts that hold a muted phrase past their opening, which is all of a text that is kept in
    memory. Whoever has the whole texts fills it in."""

    def __init__(self) -> None:
        self._by_phrase: LRUCache[str, Mentions] = LRUCache(CACHED_PHRASES)

    def of(self, phrase: str) -> Mentions:
        return self._by_phrase.setdefault(phrase_key(phrase), Mentions())
