"""HTML to plain text, for fields that feeds fill with either and rarely label truthfully."""

import html
import re
from collections.abc import Iterator

from winnow.domain.posts import MAX_TITLE_CHARS
from winnow.ingest.parse.html_events import Start, html_events
from winnow.ingest.parse.text import clean_line, clean_text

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

_HIDDEN = ("script", "style", "title", "noscript", "iframe", "svg", "video", "audio", "button")
_SEPARATORS = {"br": "\n", "li": "\n", "dt": "\n", "dd": "\n", "tr": "\n", "td": " ", "th": " "}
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
    return clean_text("".join(_visible_text(body)))


def _visible_text(document: str) -> Iterator[str]:
    """What a browser would show, with its line and paragraph breaks."""
    hidden = preformatted = 0
    for event in html_events(document):
        if isinstance(event, str):
            if not hidden:
                yield event if preformatted else _WHITESPACE.sub(" ", event)
            continue
        step = 1 if isinstance(event, Start) else -1
        hidden += step * (event.tag in _HIDDEN)
        preformatted += step * (event.tag == "pre")
        if _PARAGRAPH.fullmatch(event.tag):
            yield "\n\n"
        elif isinstance(event, Start):
            yield _SEPARATORS.get(event.tag, "")
