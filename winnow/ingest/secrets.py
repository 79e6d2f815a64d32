"""Whether a feed's address looks as if it holds a key, as those of paid and personal feeds do."""

import re
from urllib.parse import parse_qsl, unquote, urlsplit

_SECRET_NAME = re.compile(
    r"token|secret|passw|passkey|credential|signature|session|licen[cs]e|private"
    r"|(?:^|[\W_])(?:(?:api|auth|access|rss|feed|user)?key|auth|sig|pass|pwd|jwt|code|hash)(?:$|[\W_])",
    re.IGNORECASE,
)
_SECRET_FOLDER = re.compile(r"/(?:private|premium|members?|subscribers?|secret|tokens?)[/.]", re.I)
# YouTube's ids look random, and are public.
_PUBLIC_IDS = frozenset({"channel_id", "playlist_id"})
_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)
_LONG_RUN = re.compile(r"[A-Za-z0-9]{16,}")
_TURN = re.compile(r"(?=\d[A-Za-z]|[A-Za-z]\d)")
FEWEST_TURNS = 3
"""Between letters and digits. A name such as Top10Stories has two."""


def holds_secret(address: str) -> bool:
    """It errs towards yes, since sharing a feed takes one tap and unsharing a key is impossible."""
    parts = urlsplit(address)
    parameters = [
        (name, value)
        for name, value in parse_qsl(parts.query, keep_blank_values=True)
        if name not in _PUBLIC_IDS
    ]
    texts = [unquote(parts.path), *(text for pair in parameters for text in pair)]
    return bool(
        parts.username is not None
        or _SECRET_FOLDER.search(parts.path)
        or any(value and _SECRET_NAME.search(name) for name, value in parameters)
        or any(map(_is_random, texts))
    )


def _is_random(text: str) -> bool:
    runs = _LONG_RUN.findall(text.replace("_", ""))
    return bool(_UUID.search(text)) or any(len(_TURN.findall(run)) >= FEWEST_TURNS for run in runs)
