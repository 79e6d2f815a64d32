from dataclasses import dataclass, field

from domain.events import Action, Event
from domain.phrases import phrase_key


@dataclass(slots=True)
class Preferences:
    """What a reader has asked for in so many words, folded from their events."""

    interests: dict[str, str] = field(default_factory=dict)
    """Phrases as typed, by their key, oldest first."""
    exclusions: dict[str, str] = field(default_factory=dict)
    followed: set[int] = field(default_factory=set)

    def apply(self, event: Event) -> bool:
        """Returns whether the event made a difference."""
        match event:
            case Event(action=Action.ADD_INTEREST, text=str(phrase)):
                _drop(self.exclusions, phrase)
                return _add(self.interests, phrase)
            case Event(action=Action.ADD_EXCLUSION, text=str(phrase)):
                _drop(self.interests, phrase)
                return _add(self.exclusions, phrase)
            case Event(action=Action.DROP_INTEREST, text=str(phrase)):
                return _drop(self.interests, phrase)
            case Event(action=Action.DROP_EXCLUSION, text=str(phrase)):
                return _drop(self.exclusions, phrase)
            case Event(action=Action.FOLLOW, source_id=int(source)) if source not in self.followed:
                self.followed.add(source)
                return True
            case Event(action=Action.UNFOLLOW, source_id=int(source)) if source in self.followed:
                self.followed.remove(source)
                return True
        return False


def _add(phrases: dict[str, str], phrase: str) -> bool:
    is_new = phrase_key(phrase) not in phrases
    phrases.setdefault(phrase_key(phrase), phrase)
    return is_new


def _drop(phrases: dict[str, str], phrase: str) -> bool:
    return phrases.pop(phrase_key(phrase), None) is not None
