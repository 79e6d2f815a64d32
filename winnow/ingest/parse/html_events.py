"""HTML as a stream of events. Building a tree takes quadratic time on some hostile markup."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from lxml import etree

MAX_DEPTH = 256
_CHUNK_BYTES = 8192


@dataclass(frozen=True, slots=True)
class Start:
    """An opening tag."""

    tag: str
    attributes: Mapping[str, str]


@dataclass(frozen=True, slots=True)
class End:
    """A closing tag."""

    tag: str


def html_events(document: str) -> Iterator[Start | End | str]:
    """Tags and text in order, with implied tags filled in. Reading stops past `MAX_DEPTH`."""
    content = document.replace("\0", "").encode(errors="ignore")
    recorder = _Recorder()
    parser = etree.HTMLParser(target=recorder, encoding="utf-8")  # type: ignore[arg-type]
    parser.feed(b"<html>")  # lxml refuses to close a parser that was given nothing.
    for offset in range(0, len(content), _CHUNK_BYTES):
        parser.feed(content[offset : offset + _CHUNK_BYTES])
        yield from recorder.events
        recorder.events.clear()
        if recorder.depth > MAX_DEPTH:
            break
    parser.close()
    yield from recorder.events


class _Recorder:
    """An lxml parser target."""

    def __init__(self) -> None:
        self.events: list[Start | End | str] = []
        self.depth = 0

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        self.depth += 1
        self.events.append(Start(tag, attributes))

    def end(self, tag: str) -> None:
        self.depth -= 1
        self.events.append(End(tag))

    def data(self, text: str) -> None:
        self.events.append(text)

    def close(self) -> None:
        """Required by lxml."""
