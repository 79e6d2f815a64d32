import re

import webencodings

# A declaration that can be read as ASCII is wrong if it claims UTF-16.
_DECLARED_ENCODING = re.compile(rb"""<\?xml[^<>]*?encoding\s*=\s*["'](?!(?i:utf-16))([\w.:-]+)""")
_PROLOGUE_BYTES = 1024


def decode_document(content: bytes, charset: str | None = None) -> str:
    """Decode by the byte order mark, else the XML declaration, else `charset`, else as UTF-8.

    The declaration outranks the HTTP charset, which is often just the web server's default.
    """
    declared = _DECLARED_ENCODING.search(content, 0, _PROLOGUE_BYTES)
    label = declared[1].decode() if declared else charset
    text, _ = webencodings.decode(content, webencodings.lookup(label or "") or "utf-8")
    return text
