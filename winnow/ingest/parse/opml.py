"""Subscription lists exported from feed readers.

Real exports leave quotes, ampersands and HTML unescaped in attributes, and an XML parser in
recovery mode silently drops those outlines. Only a few attributes are needed, so they are scanned
for; nothing is expanded or fetched, and nesting costs nothing.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from lxml import etree
from lxml.builder import E

from winnow.ingest.errors import Fault, SourceError
from winnow.ingest.parse.decoding import decode_document
from winnow.ingest.parse.markup import decode_entities, title_text
from winnow.ingest.parse.text import clean_line

MAX_OUTLINES = 10_000

_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_ELEMENT = re.compile(r"<(\w+)")
_OUTLINE = re.compile(r"<outline\b", re.IGNORECASE)
# A quote ends a value only if another attribute or the end of the tag follows it.
_ATTRIBUTE = re.compile(
    r"""(?<![\w:.-]) ([\w:.-]++) \s*+=\s*+ (["']) (.*?)
    (?: \2 (?= \s*+ (?: [\w:.-]++ \s*+=\s*+ ["'] | /?> ) ) | \Z )""",
    re.DOTALL | re.VERBOSE,
)


@dataclass(frozen=True)
class Outline:
    """One feed in an OPML file."""

    address: str
    title: str


def parse_opml(content: bytes) -> list[Outline]:
    """Every outline that names a feed, from all folders, with its address as written."""
    document = _COMMENT.sub("", decode_document(content))
    root = _ELEMENT.search(document)
    if root is None or root[1].lower() != "opml":
        raise SourceError(Fault.NOT_OPML)
    tags = _OUTLINE.split(document, maxsplit=MAX_OUTLINES + 1)[1:]
    if len(tags) > MAX_OUTLINES:
        raise SourceError(Fault.TOO_LARGE, limit=f"{MAX_OUTLINES:,} outlines")
    return [outline for outline in map(_outline, tags) if outline.address]


def _outline(tag: str) -> Outline:
    # A value that runs to the end was cut off, and half an address is worse than none.
    attributes = {
        match[1].lower(): match[3] for match in _ATTRIBUTE.finditer(tag) if match.end(3) < len(tag)
    }
    title = attributes.get("title") or attributes.get("text", "")
    return Outline(
        address=clean_line(decode_entities(attributes.get("xmlurl", ""))),
        title=title_text(decode_entities(title)),
    )


def write_opml(title: str, outlines: Iterable[Outline]) -> bytes:
    feeds = (
        E.outline(type="rss", text=one.title, title=one.title, xmlUrl=one.address)
        for one in outlines
    )
    document = E.opml(E.head(E.title(title)), E.body(*feeds), version="2.0")
    return etree.tostring(document, encoding="utf-8", xml_declaration=True, pretty_print=True)
