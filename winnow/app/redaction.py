"""Keeps secrets out of what is logged and shown."""

import re
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING
from urllib.parse import quote, unquote, unquote_plus

if TYPE_CHECKING:
    from winnow.app.settings import Settings

MASK = "<secret>"
SHORTEST_UNIQUE = 12  # A shorter secret may well be a part of an innocent word.

# The token is part of every Bot API address, and network errors quote addresses.
_BOT_TOKEN = r"(?<=bot)\d+(?::|%3A)[\w-]+"
# Not the placeholder in our own examples.
_PASSWORD = re.compile(r"(://[^\s:/@]*:)(?!password@)[^\s/]+(?=@)|(\b(?:ssl)?password=)[^\s&]+")
_PASSWORDS_OF_SETTING = re.compile(r"^(?:[^:]+://)?[^:]*:(?!//)(.+)@|password=([^\s&]+)")


class Redactor:
    """Hides the given values in their usual spellings, and whatever has the shape of a secret."""

    def __init__(self, secrets: Iterable[str] = ()) -> None:
        spellings = {one for secret in secrets for one in _spellings(secret) if one.strip()}
        values = map(_pattern, sorted(spellings, key=len, reverse=True))
        self._secret = re.compile("|".join([_BOT_TOKEN, *values]))

    def __call__(self, text: str) -> str:
        return _PASSWORD.sub(rf"\1\2{MASK}", self._secret.sub(MASK, text))


def redactor(settings: "Settings") -> Redactor:
    return Redactor(_secrets(settings))


def _secrets(settings: "Settings") -> Iterator[str]:
    for name, setting in settings:
        if hasattr(setting, "get_secret_value"):
            value = setting.get_secret_value().strip()
            yield value
            if name == "bot_token":
                yield value.partition(":")[2]
        else:
            value = str(setting) if name.endswith("_url") else ""
        for found in _PASSWORDS_OF_SETTING.finditer(value):
            yield found[1] or found[2]


def _spellings(secret: str) -> set[str]:
    plain = {secret, unquote(secret), unquote_plus(secret)}
    return plain | {quote(one, safe="") for one in plain} | {repr(one)[1:-1] for one in plain}


def _pattern(secret: str) -> str:
    exact = re.escape(secret)
    return exact if len(secret) >= SHORTEST_UNIQUE else rf"(?<!\w){exact}(?!\w)"
