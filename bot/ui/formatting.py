"""Codes, as a reader would write them."""

from babel import Locale

from bot.ui.translator import Translator


def language_name(code: str, t: Translator) -> str:
    return str(Locale(t.language).languages.get(code, code))


def domain_name(domain: str) -> str:
    try:
        return domain.encode().decode("idna")
    except UnicodeError:
        return domain
