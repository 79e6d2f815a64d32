"""HTML to plain text, for fields that feeds fill with either and rarely label truthfully."""

import html
import re
from collections.abc import Iterator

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
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True)
    root = etree.fromstring(body.replace("\0", "").encode(errors="ignore"), parser)
    if root is None:
        return ""
    etree.strip_elements(root, *_HIDDEN, with_tail=False)
    return clean_text("".join(_visible_text(root, preformatted=False)))


def _visible_text(element: etree._Element, *, preformatted: bool) -> Iterator[str]:
    """The recursion is bounded: the parser stops reading at a depth of 256."""
    preformatted = preformatted or element.tag == "pre"

    def flowed(text: str | None) -> str:
        return (text or "") if preformatted else _WHITESPACE.sub(" ", text or "")

    paragraph_break = "\n\n" if _PARAGRAPH.fullmatch(element.tag) else ""
    yield _SEPARATORS.get(element.tag, paragraph_break) + flowed(element.text)
    for child in element:
        yield "".join(_visible_text(child, preformatted=preformatted))
        yield flowed(child.tail)
    yield paragraph_break
