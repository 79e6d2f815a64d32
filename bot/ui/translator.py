from importlib.resources import files

from fluent.runtime import FluentBundle, FluentResource

from winnow.domain.preferences import InterfaceLanguage

LANGUAGES = tuple(map(str, InterfaceLanguage))


def language_of(telegram_code: str | None) -> str:
    language = (telegram_code or "").partition("-")[0].lower()
    return language if language in LANGUAGES else LANGUAGES[0]


class Translator:
    """The bot's words in one language."""

    def __init__(self, language: str) -> None:
        self.language = language
        # Isolation marks would end up inside commands and links.
        self._bundle = FluentBundle([language], use_isolating=False)
        for file in (files("bot") / "locales" / language).iterdir():
            self._bundle.add_resource(FluentResource(file.read_text(encoding="utf-8")))

    def __call__(self, key: str, /, **params: str | float) -> str:
        pattern = self._bundle.get_message(key).value
        assert pattern is not None
        text, errors = self._bundle.format_pattern(pattern, params)
        if errors:
            raise errors[0]
        return str(text)


Translations = dict[str, Translator]


def load_texts() -> Translations:
    return {language: Translator(language) for language in LANGUAGES}
