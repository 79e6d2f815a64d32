"""Web addresses as people type them."""

import re
from typing import NamedTuple
from urllib.parse import urlsplit

import httpx

from winnow.ingest.errors import Fault, SourceError

MAX_ADDRESS_CHARS = 2_000

_TELEGRAM_DOMAINS = (".t.me", ".telegram.me", ".telegram.org", ".telegram.dog")

# A bare name is a site only under one of these endings. The full list of top-level domains would
# also take main.py, README.md and lib.rs, which readers type as interests.
_SITE_ENDINGS = (
    "com|org|net|edu|gov|info|biz|io|dev|app|ai|co|me|tv|fm|xyz|pro|news|blog|media|press|online"
    "|site|tech|space|social|club|ru|su|ua|by|kz|uz|kg|am|ge|lv|lt|ee|eu|uk|us|ca|au|nz|de|fr|es"
    "|it|nl|ch|at|cz|se|fi|dk|il|jp|cn|br"
)
_TECHNOLOGY = re.compile(
    r"(?:(?i:(?:asp|ado|vb|ml|akka|json|dot|quartz|rx|paint)\.net|(?:socket|engine)\.io)|\w+\.NET)"
    r"(?:/|$)"
)
_REST = r"""(?:(?![,;]https?://)[^\s<>"«»“”`])"""
_ADDRESS = re.compile(
    rf"""
      (?<![a-z0-9]) (?:(?:feed:)?https?://|feed://) {_REST}+
    | (?<![\w@.+-])
      (?: www(?:\.[\w-]++){{2,}}+
        | (?:[a-z0-9][a-z0-9-]*+\.)+(?:{_SITE_ENDINGS})
        | (?:[\w-]++\.)+рф
      )
      (?![\w@+-]|\.\w)
      (?::\d{{2,5}})? (?:[/?]{_REST}*)?
    """,
    re.IGNORECASE | re.VERBOSE,
)
_TRAILING_PUNCTUATION = ".,;:!?…'’*"
_OPENING_BRACKETS = {")": "(", "]": "[", "}": "{"}

_FEED_SCHEME = re.compile(r"^feed:(?://|(?=https?://))", re.IGNORECASE)
_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*:(?!\d+(?:[/?#]|$))", re.IGNORECASE)
_HOST = re.compile(r"[\w-]{1,63}(?:\.[\w-]{1,63})*|[0-9a-f.]*:[0-9a-f:.]+")


class Host(NamedTuple):
    name: str
    port: int


def find_addresses(text: str) -> list[str]:
    """The web addresses in a chat message, each exactly as it stands there."""
    found = (_without_trailing_punctuation(match[0]) for match in _ADDRESS.finditer(text))
    return [address for address in found if not _TECHNOLOGY.match(address)]


def normalise_address(text: str) -> str:
    """The one spelling under which an address is stored and fetched."""
    address = _FEED_SCHEME.sub("", text.strip())
    scheme = _SCHEME.match(address)
    if scheme:
        address = scheme[0].lower() + address[scheme.end() :]
    else:
        address = "https://" + address.removeprefix("//")
    try:
        url = httpx.URL(address)
        host = url.raw_host.decode("ascii").lower().removesuffix(".")
        url = url.copy_with(host=host, raw_path=url.raw_path, fragment=None)
        # Reading `url.host` also proves that an internationalised name decodes.
        valid = url.scheme in ("http", "https") and url.host and _HOST.fullmatch(host)
    except (httpx.InvalidURL, ValueError):
        raise SourceError(Fault.INVALID_ADDRESS) from None
    if not valid or (url.port is not None and not 0 < url.port < 2**16):
        raise SourceError(Fault.INVALID_ADDRESS)
    if len(str(url)) > MAX_ADDRESS_CHARS:
        raise SourceError(Fault.INVALID_ADDRESS, limit=f"{MAX_ADDRESS_CHARS:,} characters")
    return str(url)


def host_of(normalised_address: str) -> Host:
    url = urlsplit(normalised_address)
    return Host(url.hostname or "", url.port or (443 if url.scheme == "https" else 80))


def is_telegram(address: str) -> bool:
    try:
        host = httpx.URL(normalise_address(address)).host
    except SourceError:
        return False
    return f".{host}".endswith(_TELEGRAM_DOMAINS)


def _without_trailing_punctuation(address: str) -> str:
    while True:
        address = address.rstrip(_TRAILING_PUNCTUATION)
        last = address[-1]
        opening = _OPENING_BRACKETS.get(last)
        if opening is None or address.count(opening) >= address.count(last):
            return address
        address = address[:-1]
