from dataclasses import dataclass, field
from enum import StrEnum
from typing import TypeVar

from winnow.domain.events import Action, Event
from winnow.domain.phrases import phrase_key

T = TypeVar("T")


class InterfaceLanguage(StrEnum):
    """A language that the bot speaks, with texts in bot/locales. The first is the default."""

    EN = "en"
    RU = "ru"


@dataclass(slots=True)
class Preferences:
    """What a reader has explicitly asked for, built by applying their events in order."""

    interests: dict[str, str] = field(default_factory=dict)
    """Phrases as typed, by their key, oldest first."""
    exclusions: dict[str, str] = field(default_factory=dict)
    subscribed: set[int] = field(default_factory=set)
    followed: set[int] = field(default_factory=set)
    muted_sources: set[int] = field(default_factory=set)
    muted_domains: set[str] = field(default_factory=set)
    languages: set[str] = field(default_factory=set)
    """Those that the reader reads. Empty for all."""

    def apply(self, event: Event) -> bool:
        """Returns whether the event made a difference."""
        if event.source_id is not None:
            return self._about_source(event.action, event.source_id)
        return event.text is not None and self._about_text(event.action, event.text)

    def _about_source(self, action: Action, source: int) -> bool:
        match action:
            case Action.SUBSCRIBE | Action.UNSUBSCRIBE:
                return _set(self.subscribed, source, action is Action.SUBSCRIBE)
            case Action.FOLLOW:
                self.muted_sources.discard(source)
                return _set(self.followed, source, True)
            case Action.MUTE:
                self.followed.discard(source)
                return _set(self.muted_sources, source, True)
            case Action.UNFOLLOW:
                return _set(self.followed, source, False)
            case Action.UNMUTE:
                return _set(self.muted_sources, source, False)
        return False

    def _about_text(self, action: Action, text: str) -> bool:
        match action:
            case Action.ADD_INTEREST:
                _drop(self.exclusions, text)
                return _add(self.interests, text)
            case Action.ADD_EXCLUSION:
                _drop(self.interests, text)
                return _add(self.exclusions, text)
            case Action.DROP_INTEREST:
                return _drop(self.interests, text)
            case Action.DROP_EXCLUSION:
                return _drop(self.exclusions, text)
            case Action.MUTE_DOMAIN | Action.UNMUTE_DOMAIN:
                return _set(self.muted_domains, text, action is Action.MUTE_DOMAIN)
            case Action.ADD_LANGUAGE | Action.DROP_LANGUAGE:
                return _set(self.languages, text, action is Action.ADD_LANGUAGE)
        return False


def _set(members: set[T], one: T, is_member: bool) -> bool:
    was_member = one in members
    (members.add if is_member else members.discard)(one)
    return was_member != is_member


def _add(phrases: dict[str, str], phrase: str) -> bool:
    is_new = phrase_key(phrase) not in phrases
    phrases.setdefault(phrase_key(phrase), phrase)
    return is_new


def _drop(phrases: dict[str, str], phrase: str) -> bool:
    return phrases.pop(phrase_key(phrase), None) is not None
