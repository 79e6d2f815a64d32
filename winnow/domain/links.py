import re
from collections.abc import Iterable
from contextlib import suppress
from urllib.parse import parse_qsl, quote, unquote_to_bytes, urlencode, urlsplit

_TRACKING_PARAMETER = re.compile(
    r"utm_\w*|at_(?:medium|campaign)|mc_[ce]id|_hs(?:enc|mi)|_openstat|_ga|mkt_tok|ref_src"
    r"|(?:fb|g|d|y|ys|ms|tt|tw)clid|[gw]braid|igshid",
    re.IGNORECASE,
)


def canonical_link(url: str) -> str:
    """The identity of an article's link: equal for spellings of one page. Not an address."""
    try:
        parts = urlsplit(url.strip())
        port = "" if parts.port in (None, 80, 443) else f":{parts.port}"
    except ValueError:
        return url
    host = (parts.hostname or "").removeprefix("www.").rstrip(".")
    path = quote(unquote_to_bytes(parts.path)).rstrip("/")
    query = urlencode(sorted(_meaningful_parameters(parts.query)), errors="surrogateescape")
    # Some sites put their tracking parameters in the fragment.
    fragment = parts.fragment if _meaningful_parameters(parts.fragment) else ""
    return host + port + path + (query and f"?{query}") + (fragment and f"#{fragment}")


def _meaningful_parameters(query: str) -> list[tuple[str, str]]:
    # Old sites escape windows-1251 bytes, which must stay distinct although they are not UTF-8.
    pairs = parse_qsl(query, keep_blank_values=True, errors="surrogateescape")
    return [(name, value) for name, value in pairs if not _TRACKING_PARAMETER.fullmatch(name)]


def domain_of(url: str) -> str:
    """The site that a link leads to, as a reader would mute it. Empty if there is none."""
    with suppress(ValueError):
        return (
            (urlsplit(url).hostname or "").removeprefix("www.").rstrip(".").encode("idna").decode()
        )
    return ""


def covering_domains(muted: Iterable[str], domain: str) -> list[str]:
    """The muted domains that are this one or above it, widest first."""
    return sorted((one for one in muted if f".{domain}".endswith(f".{one}")), key=len)
