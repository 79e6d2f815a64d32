"""HTML to plain text, for fields that feeds fill with either and rarely label truthfully."""

import html
import re
from collections.abc import Mapping

from lxml import etree

from domain.posts import MAX_TITLE_CHARS
from sources.text import clean_line, clean_text

_ENTITY = re.compile(r"&(?:#\d{1,7}|#[xX][0-9a-fA-F]{1,6}|[a-zA-Z][a-zA-Z0-9]{1,31});")
_SIGN_OF_HTML = re.compile(
    r"</[a-z][\w:]*\s*>|<(?:br|hr|p|img|li|div)[\s/>]|<[a-z]+\s+[\w-]+=|<!--", re.IGNORECASE
)
_PAIRED_TAG = re.compile(
    r"<(a|b|i|u|s|p|em|strong|span|div|font|code|cite|mark|sub|sup|del|small)(?:\s[^<>]*)?>"
    r"(.*?)</\1>",
    re.IGNORECASE | re.DOTALL,
)
_LINE_BREAK_TAG = re.compile(r"<br\s*/?>", re.IGNORECASE)
_WHITESPACE = re.compile(r"\s+")

_HIDDEN = re.compile(r"script|style|title|template|noscript|iframe|svg|video|audio|button|select")
_PARAGRAPH = re.compile(
    r"p|div|h[1-6]|[uod]l|pre|blockquote|table|hr|figure|figcaption|section|article|aside"
    r"|header|footer|details|summary|address|center"
)


def decode_entities(text: str) -> str:
    """Unlike `html.unescape` alone, this needs the semicolon, and so spares `?a=1&copy=2`."""
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)


def title_text(title: str) -> str:
    """Only paired formatting tags are markup in a title: `vector<int>` and `<div>` are words."""
    title, pairs = _LINE_BREAK_TAG.sub(" ", title.strip()[: 4 * MAX_TITLE_CHARS]), 1
    while pairs:
        title, pairs = _PAIRED_TAG.subn(r"\2", title)
    return clean_line(decode_entities(title))[:MAX_TITLE_CHARS].rstrip()


def body_text(body: str) -> str:
    if not _SIGN_OF_HTML.search(body):
        return clean_text(decode_entities(body))
    collector = _TextCollector()
    parser = etree.HTMLParser(target=collector, encoding="utf-8", huge_tree=True)  # type: ignore[call-arg]
    etree.fromstring(body.replace("\0", "").encode(errors="ignore"), parser)
    return clean_text("".join(collector.pieces))


class _TextCollector:
    """An lxml parser target that keeps what a browser would show, with its breaks."""

    def __init__(self) -> None:
        self.pieces: list[str] = []
        self._open_hidden = 0
        self._open_preformatted = 0

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        self._cross(tag, +1)
        if tag in ("br", "li", "tr", "dt", "dd"):
            self.pieces.append("\n")
        elif tag in ("td", "th"):
            self.pieces.append(" ")

    def end(self, tag: str) -> None:
        self._cross(tag, -1)

    def data(self, text: str) -> None:
        if not self._open_hidden:
            self.pieces.append(text if self._open_preformatted else _WHITESPACE.sub(" ", text))

    def close(self) -> None:
        """Required by lxml."""

    def _cross(self, tag: str, step: int) -> None:
        if _HIDDEN.fullmatch(tag):
            self._open_hidden += step
        elif _PARAGRAPH.fullmatch(tag):
            self.pieces.append("\n\n")
        if tag == "pre":
            self._open_preformatted += step
