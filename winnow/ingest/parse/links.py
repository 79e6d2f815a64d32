from urllib.parse import urljoin, urlsplit

from winnow.ingest.addresses import normalise_address
from winnow.ingest.errors import SourceError
from winnow.ingest.parse.markup import decode_entities
from winnow.ingest.parse.text import clean_line


def safe_link(reference: str, base: str) -> str | None:
    """An absolute http(s) link without credentials, or None."""
    reference = clean_line(decode_entities(reference))
    if not reference:
        return None
    try:
        joined = urlsplit(urljoin(base, reference))
        link = joined._replace(netloc=joined.netloc.rpartition("@")[2]).geturl()
        normalise_address(link)
    except (ValueError, SourceError):
        return None
    return link.replace(" ", "%20") if joined.scheme in ("http", "https") else None
