"""Mends the faults of real feeds on which the XML parser would silently lose text.

Every pattern runs over a whole untrusted document and must stay linear.
"""

import re

_DECLARATION = re.compile(r"<\?xml\s[^<>]*>")
_FORBIDDEN_CHARACTER = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_VERBATIM = r"(?P<verbatim><!\[CDATA\[.*?(?:\]\]>|\Z)|<!--.*?(?:-->|\Z))"
_UNESCAPED_MARKUP = re.compile(
    rf"""{_VERBATIM}
    | (?P<start><(?P<name>title|description|summary|content:encoded)(?:\s[^<>]*+)?(?<!/)>)
      (?P<markup>[^<]*+(?=<[a-zA-Z])(?:[^<]++|<(?!/?(?P=name)\b|!\[CDATA\[))*+)
      (?=</(?P=name)>)
    """,
    re.DOTALL | re.VERBOSE,
)
# Only XML's own five entities survive. The rest become text, which makes entity bombs inert and
# leaves `&nbsp;` for the HTML step to decode.
_STRAY_CHARACTER = re.compile(
    rf"{_VERBATIM}|&(?!(?:amp|lt|gt|quot|apos|#[0-9]+|#x[0-9a-fA-F]+);)|<(?![a-zA-Z_/!?])",
    re.DOTALL,
)
_OPAQUE_GUID = re.compile(
    r"<guid(?:\s[^<>]*+)?(?<!/)>\s*+(?:<!\[CDATA\[\s*+)?+(?!https?://|<|\]\]>)"
)


def repair_feed(document: str) -> bytes:
    """The document as UTF-8 for fastfeedparser, which would fetch a `str` that is an address."""
    document = _FORBIDDEN_CHARACTER.sub("", document).lstrip("\ufeff \t\r\n")
    if not document.startswith("{"):
        document = _DECLARATION.sub('<?xml version="1.0"?>', document, count=1)
        document = _UNESCAPED_MARKUP.sub(_quote_markup, document)
        document = _STRAY_CHARACTER.sub(_escape_character, document)
        # fastfeedparser would date an undated item by its guid, reading `12` as the 12th.
        document = _OPAQUE_GUID.sub(r"\g<0>guid:", document)
    return document.encode()


def _quote_markup(match: re.Match[str]) -> str:
    return match["verbatim"] or f"{match['start']}<![CDATA[{match['markup']}]]>"


def _escape_character(match: re.Match[str]) -> str:
    return match["verbatim"] or ("&amp;" if match[0] == "&" else "&lt;")
