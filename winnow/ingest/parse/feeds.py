"""RSS, RDF, Atom and JSON Feed documents as plain-text entries."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any

import fastfeedparser

from winnow.domain.posts import MAX_TEXT_CHARS, Entry
from winnow.ingest.errors import Fault, SourceError
from winnow.ingest.parse.decoding import decode_document
from winnow.ingest.parse.entry_keys import with_keys
from winnow.ingest.parse.feed_repair import repair_feed
from winnow.ingest.parse.links import safe_link
from winnow.ingest.parse.markup import body_text, title_text
from winnow.ingest.parse.text import clean_line, clean_text

MAX_ITEMS = 10_000
MAX_ELEMENTS = 500_000
MAX_CLOCK_SKEW = timedelta(minutes=15)
# Anything earlier is a zero timestamp in some time zone.
_EARLIEST_DATE = datetime(1970, 1, 3, tzinfo=UTC)

_Fields = Mapping[str, Any]


@dataclass(frozen=True)
class Feed:
    """A parsed RSS, Atom or JSON feed."""

    title: str
    entries: list[Entry]


def parse_feed(
    content: bytes, *, now: datetime, address: str | None = None, charset: str | None = None
) -> Feed:
    """One entry for each item, duplicates included: `Entry.keys` tells which are one post."""
    parsed, summaries = _parse(content, charset)
    channel = parsed["feed"]

    # The address's credentials and query are the reader's secret, and no link may inherit them.
    own_address = (safe_link(address or "", "") or "").partition("?")[0]
    home_page = safe_link(_string(channel, "link"), own_address)
    base = own_address or home_page or ""
    base = safe_link(_string(channel.get("title_detail", {}), "base"), base) or base
    items = [
        (_guid(item), _entry(item, summary, base, now))
        for item, summary in zip(parsed["entries"], summaries, strict=True)
    ]
    return Feed(title_text(_string(channel, "title")), with_keys(items, home_page))


def _parse(content: bytes, charset: str | None) -> tuple[_Fields, list[str]]:
    """The parsed document, and each item's own summary."""
    # Memory grows with the number of XML elements or JSON objects, so count before parsing.
    if content.count(b"<") + content.count(b"{") > MAX_ELEMENTS:
        raise SourceError(Fault.TOO_LARGE, limit=f"{MAX_ELEMENTS:,} tags")
    try:
        document = repair_feed(decode_document(content, charset))
        # Given the content, the library makes up missing summaries from it, scripts and all.
        items = fastfeedparser.parse(document, include_content=False)["entries"]
        if len(items) > MAX_ITEMS:
            raise SourceError(Fault.TOO_LARGE, limit=f"{MAX_ITEMS:,} items")
        return fastfeedparser.parse(document), [_string(item, "description") for item in items]
    except (ValueError, TypeError, AttributeError, LookupError, RecursionError):
        # JSON of the wrong shape fails in any of these ways.
        raise SourceError(Fault.NOT_A_FEED) from None


def _entry(item: _Fields, summary: str, base: str, now: datetime) -> Entry:
    return Entry(
        title=title_text(_string(item, "title")),
        text=_fullest_text(item, summary)[:MAX_TEXT_CHARS].rstrip(),
        url=safe_link(_link(item), base),
        published_at=_believable_date(item.get("published") or item.get("updated"), now),
    )


def _fullest_text(item: _Fields, summary: str) -> str:
    texts = [body_text(summary)]
    for content in item.get("content", ()):
        value = _string(content, "value")
        texts.append(clean_text(value) if content["type"] == "text/plain" else body_text(value))
    if not any(texts):
        # A video's description is its text, but beside an article this is a photo's caption.
        texts += (body_text(_string(m, "description")) for m in item.get("media_content", ()))
    return max(texts, key=len)


def _link(item: _Fields) -> str:
    # In Atom a link without `rel` is the article, even when comments or an enclosure come first.
    unlabelled = (link["href"] for link in item.get("links", ()) if not link["rel"])
    has_alternate = any(link["rel"] == "alternate" for link in item.get("links", ()))
    return _string(item, "link") if has_alternate else next(unlabelled, _string(item, "link"))


def _guid(item: _Fields) -> str:
    # fastfeedparser fills a missing guid with the link as written, which may be relative.
    return "" if item.get("id") == item.get("link") else clean_line(_string(item, "id"))


def _believable_date(timestamp: str | None, now: datetime) -> datetime | None:
    if not timestamp:
        return None
    date = datetime.fromisoformat(timestamp)
    if not _EARLIEST_DATE <= date <= now + MAX_CLOCK_SKEW:
        return None
    return min(date, now).astimezone(UTC)


def _string(fields: _Fields, name: str) -> str:
    """JSON Feed's fields arrive unchecked: null, a number or anything else."""
    value = fields.get(name)
    return str(value) if isinstance(value, str | int | float) else ""
