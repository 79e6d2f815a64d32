"""Codes, as a reader would write them."""

from babel import Locale

from bot.texts import Say


def language_name(code: str, say: Say) -> str:
    return str(Locale(say.language).languages.get(code, code))


def domain_name(domain: str) -> str:
    try:
        return domain.encode().decode("idna")
    except UnicodeError:
        return domain
