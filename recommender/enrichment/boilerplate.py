"""Text that a source repeats around its posts, and that would make them all look alike."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Self

from winnow.domain.posts import Post

FEWEST_POSTS = 5
SHARE_OF_POSTS = 0.3
DEPTH = 6  # Passages at each end of a text.
EDGE_CHARS = 600

_PASSAGE_BREAK = re.compile(r"(?<!\s)\s*\n\s*|(?<=[.!?…\]])\s+(?![\sa-zа-я])")
_TITLE_SUFFIX = re.compile(r"(?<=\S) [-–—|•·»:]{1,2} (?!.* [-–—|•·»:]{1,2} ).+$")
_TITLE = "\0"  # Stands for a post's own title, as in "The post … appeared first on".


@dataclass(frozen=True, slots=True)
class Boilerplate:
    """What one source repeats around its posts."""

    passages: frozenset[str]
    """Lines and sentences that open or close many of the source's texts."""
    title_suffixes: frozenset[str]

    @classmethod
    def learn(cls, posts: Sequence[Post]) -> Self:
        """From one source's latest posts, as they were before any stripping."""
        # Copies of one post agree on everything, so they count once.
        by_title = {post.title or post.text: post for post in posts}.values()
        distinct = {post.text or post.title: post for post in by_title}.values()
        enough = max(FEWEST_POSTS, SHARE_OF_POSTS * len(distinct))
        passages = _repeated(map(_edge_passages, distinct), enough)
        suffixes = _repeated((set(_TITLE_SUFFIX.findall(post.title)) for post in distinct), enough)
        return cls(passages, suffixes)

    def strip(self, post: Post) -> Post:
        """Works inwards from both ends, and stops at the first passage that is the post's own."""
        text = _without_title(post.text, post.title)
        breaks = list(_PASSAGE_BREAK.finditer(text))
        starts = [0, *(one.end() for one in breaks)]
        ends = [*(one.start() for one in breaks), len(text)]
        own = [
            (start, end)
            for start, end in zip(starts, ends, strict=True)
            if text[start:end] not in self.passages
        ]
        kept = post.text
        if 0 < len(own) < len(starts):
            kept = text[own[0][0] : own[-1][1]].replace(_TITLE, post.title)
        suffix = next((one for one in self.title_suffixes if post.title.endswith(one)), "")
        return replace(post, title=post.title.removesuffix(suffix), text=kept)


def _repeated(found: Iterable[set[str]], enough: float) -> frozenset[str]:
    counts = Counter(one for of_post in found for one in of_post)
    return frozenset(one for one, count in counts.items() if count >= enough)


def _edge_passages(post: Post) -> set[str]:
    text = _without_title(post.text, post.title)
    opening = _PASSAGE_BREAK.split(text[:EDGE_CHARS])[:DEPTH]
    closing = _PASSAGE_BREAK.split(text[-EDGE_CHARS:])[-DEPTH:]
    return {*opening, *closing} - {"", _TITLE}


def _without_title(text: str, title: str) -> str:
    return (text.replace(title, _TITLE) if title else text).strip()
