"""Where a site's feed may be, given one of its pages."""

from contextlib import suppress

import httpx

from winnow.ingest.errors import SourceError
from winnow.ingest.http.redirects import FetchedPage, follow
from winnow.ingest.parse.decoding import decode_document
from winnow.ingest.parse.html_events import Start, html_events

_FEED_TYPES = (
    "application/rss+xml",
    "application/atom+xml",
    "application/rdf+xml",
    "application/feed+json",
)
_MAX_ADVERTISED = 3
_MAX_PAGE_BYTES = 2**20
_SECTION_PATHS = ("/feed", "/rss")
_SITE_PATHS = ("/feed", "/rss", "/feed.xml", "/rss.xml", "/atom.xml", "/index.xml")


def feed_candidates(page: FetchedPage) -> list[str]:
    """The feeds that the page advertises, then the usual places, best first."""
    section = httpx.URL(page.lands_on).raw_path.decode().partition("?")[0].rstrip("/")
    references = [
        *_advertised(page)[:_MAX_ADVERTISED],
        *(section + path for path in _SECTION_PATHS),
        *_SITE_PATHS,
    ]
    candidates = []
    for reference in references:
        with suppress(SourceError):
            candidates.append(follow(page.lands_on, reference))
    return [address for address in dict.fromkeys(candidates) if address != page.lands_on]


def _advertised(page: FetchedPage) -> list[str]:
    document = decode_document(page.reply.body[:_MAX_PAGE_BYTES], page.reply.charset)
    links = (
        event.attributes
        for event in html_events(document)
        if isinstance(event, Start) and event.tag == "link"
    )
    references = [
        link.get("href", "")
        for link in links
        if "alternate" in link.get("rel", "").lower().split()
        and link.get("type", "").strip().lower().startswith(_FEED_TYPES)
    ]
    return sorted(references, key=lambda reference: "comments" in reference.lower())
