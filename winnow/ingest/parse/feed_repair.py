"""Mends the faults of real feeds on which the parser would silently lose text.

Every pattern runs over a whole untrusted document and must stay linear.
"""

import json
import re
from datetime import UTC, datetime

from winnow.ingest.errors import Fault, SourceError

MAX_JSON_VALUES = 1_000_000
LATEST_SECONDS = 10**11  # A larger Unix time is in milliseconds.

_FEED_FIELDS = ("version", "title", "home_page_url")
_ITEM_FIELDS = ("id", "url", "external_url", "title", "summary", "content_html", "content_text")
_DATE_FIELDS = ("date_published", "date_modified")

_DECLARATION = re.compile(r"<\?xml\s[^<>]*>")
_FORBIDDEN_CHARACTER = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_VERBATIM = re.compile(r"(?P<verbatim><!\[CDATA\[.*?(?:\]\]>|\Z)|<!--.*?(?:-->|\Z))", re.DOTALL)
# Raw tags in a text field hide its text, and an unclosed one swallows the items that follow.
_TEXT_FIELDS = "title|description|summary|content:encoded|yandex:full-text|author|dc:creator"
_UNESCAPED_MARKUP = re.compile(
    rf"""{_VERBATIM.pattern}
    | (?P<start><(?P<name>{_TEXT_FIELDS})(?:\s[^<>]*+)?(?<!/)>)
      (?P<markup>[^<]*+(?=<[a-zA-Z])(?:[^<]++|<(?!/?(?P=name)\b|!\[CDATA\[))*+)
      (?=</(?P=name)>)
    """,
    re.DOTALL | re.VERBOSE,
)
# Any entity but XML's own becomes text, which makes entity bombs inert and leaves `&nbsp;` for
# the HTML step to decode.
_STRAY_AMPERSAND = re.compile(r"&(?!(?:amp|lt|gt|quot|apos|#[0-9]+|#x[0-9a-fA-F]+);)")
# A tag with hundreds of attributes counts as text too: the parser takes quadratic time on it.
_STRAY_BRACKET = re.compile(
    r"""<(?:(?![a-zA-Z_/!?])|(?=(?:[^<>=]++=\s*+(?:"[^<"]*+"|'[^<']*+')){200}))"""
)
# After its first error libxml2 drops named entities, but still reads numeric ones.
_NUMERIC = {
    "&amp;": "&#38;",
    "&lt;": "&#60;",
    "&gt;": "&#62;",
    "&quot;": "&#34;",
    "&apos;": "&#39;",
}
_OPAQUE_GUID = re.compile(
    r"<guid(?:\s[^<>]*+)?(?<!/)>\s*+(?:<!\[CDATA\[\s*+)?+(?!https?://|<|\]\]>)"
)


def repair_feed(document: str) -> bytes:
    """The document as UTF-8 for fastfeedparser, which would fetch a `str` that is an address."""
    document = _FORBIDDEN_CHARACTER.sub("", document).lstrip("\ufeff \t\r\n")
    repaired = _repair_json(document) if document.startswith("{") else _repair_xml(document)
    return repaired.encode(errors="ignore")


def _repair_json(document: str) -> str:
    """Forgives raw line breaks in strings, and the half of an emoji that a cut summary ends in."""
    if sum(map(document.count, ",[{")) > MAX_JSON_VALUES:  # Each would become an object.
        raise SourceError(Fault.TOO_LARGE, limit=f"{MAX_JSON_VALUES:,} values")
    feed = json.loads(document, strict=False)
    repaired = _json_fields(feed, _FEED_FIELDS)
    if isinstance(items := feed.get("items"), list):
        objects = [_json_item(item) for item in items if isinstance(item, dict)]
        if items and not objects:
            raise SourceError(Fault.NOT_A_FEED)
        repaired["items"] = objects
    return json.dumps(repaired, ensure_ascii=False)


def _json_item(item: dict[str, object]) -> dict[str, object]:
    repaired = _json_fields(item, _ITEM_FIELDS + _DATE_FIELDS)
    for name in _DATE_FIELDS:
        if isinstance(time := item.get(name), int | float):
            seconds = time / 1000 if time > LATEST_SECONDS else time
            is_date = 0 < seconds <= LATEST_SECONDS
            repaired[name] = datetime.fromtimestamp(seconds, UTC).isoformat() if is_date else ""
    return repaired


def _json_fields(fields: dict[str, object], names: tuple[str, ...]) -> dict[str, object]:
    """Only those that are read, as strings: one field of another type would fail the whole feed."""
    return {
        name: str(fields[name]) for name in names if type(fields.get(name)) in (str, int, float)
    }


def _repair_xml(document: str) -> str:
    document = _DECLARATION.sub('<?xml version="1.0"?>', document, count=1)
    pieces = _VERBATIM.split(_UNESCAPED_MARKUP.sub(_quote_markup, document))
    pieces[::2] = map(_escape_strays, pieces[::2])
    # fastfeedparser would date an undated item by its guid, reading `12` as the 12th.
    return _OPAQUE_GUID.sub(r"\g<0>guid:", "".join(pieces))


def _quote_markup(match: re.Match[str]) -> str:
    return match["verbatim"] or f"{match['start']}<![CDATA[{match['markup']}]]>"


def _escape_strays(xml: str) -> str:
    xml = _STRAY_BRACKET.sub("&lt;", _STRAY_AMPERSAND.sub("&amp;", xml))
    for named, numeric in _NUMERIC.items():
        xml = xml.replace(named, numeric)
    return xml
