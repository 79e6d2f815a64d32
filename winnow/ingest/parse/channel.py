"""A Telegram channel's message as a post."""

import textwrap
from collections.abc import Sequence
from datetime import datetime

from winnow.domain.posts import MAX_TEXT_CHARS, Entry

HEADLINE_CHARS = 140


def channel_entry(
    key: str, texts: Sequence[str], url: str | None, published_at: datetime
) -> Entry | None:
    """Joins an album's captions, and takes the first line as the title. None without any text."""
    text = "\n\n".join(dict.fromkeys(filter(None, map(str.strip, texts))))[:MAX_TEXT_CHARS]
    if not text:
        return None
    first_line, _, rest = text.partition("\n")
    if len(first_line) <= HEADLINE_CHARS:
        return Entry(first_line, rest.strip(), url, published_at, (key,))
    opening, *_ = textwrap.wrap(first_line, HEADLINE_CHARS // 2)
    return Entry(f"{opening}…", text, url, published_at, (key,))
