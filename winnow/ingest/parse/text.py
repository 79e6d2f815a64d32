"""Plain text that is safe to store, embed and show."""

import re
import unicodedata

# Controls, surrogates, non-characters, soft hyphens, zero-width spaces and direction overrides.
# Joiners stay: emoji and several scripts need them.
_INVISIBLE = re.compile(
    r"[\x00-\x08\x0e-\x1f\x7f-\x84\x86-\x9f\xad\u200b\u202a-\u202e\u2066-\u2069"
    r"\ud800-\udfff\ufeff\ufffe\uffff]"
)
# Composing whole texts takes quadratic time on a long pile of marks.
_ACCENTED_LETTER = re.compile(r"\w[\u0300-\u036f]{1,4}(?![\u0300-\u036f])")
_BLANK_LINES = re.compile(r"\n{3,}")


def clean_text(text: str) -> str:
    """Drop invisible characters and tidy whitespace, keeping line and paragraph breaks."""
    visible = _INVISIBLE.sub("", text)
    composed = _ACCENTED_LETTER.sub(lambda letter: unicodedata.normalize("NFC", letter[0]), visible)
    lines = (" ".join(line.split()) for line in composed.splitlines())
    return _BLANK_LINES.sub("\n\n", "\n".join(lines)).strip()


def clean_line(text: str) -> str:
    return " ".join(clean_text(text).split())
