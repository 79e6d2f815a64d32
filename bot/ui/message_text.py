"""The words of a message, in whichever form Telegram carries them."""

from collections.abc import Iterator

from aiogram.types import Message

# The fields of a rich message's blocks that hold a line of their own, and those that hold blocks.
_LINES = ("summary", "text", "expression", "credit")
_PARTS = ("blocks", "items", "cells", "caption")


def text_of(message: Message) -> str:
    if message.rich_message:
        return "\n".join(filter(None, _lines(message.rich_message.blocks)))
    return message.text or message.caption or ""


def _lines(block: object) -> Iterator[str]:
    if isinstance(block, str):
        yield block
    elif isinstance(block, list):
        for part in block:
            yield from _lines(part)
    elif block is not None:
        yield from (_inline(getattr(block, name, None)) for name in _LINES)
        yield from _lines([getattr(block, name, None) for name in _PARTS])


def _inline(text: object) -> str:
    if text is None or isinstance(text, str):
        return text or ""
    if isinstance(text, list):
        return "".join(map(_inline, text))
    return _inline(
        [getattr(text, name, None) for name in ("text", "alternative_text", "expression")]
    )
