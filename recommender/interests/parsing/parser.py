"""Read interests and exclusions as people type them, in Russian and English.

An encoder does not understand negation: "no politics" left in a phrase attracts politics. So
what is refused is taken out here, before anything is embedded.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

from recommender.interests.parsing.clauses import Mention, mentions
from recommender.interests.parsing.lexicon import EVERYTHING
from winnow.domain.errors import WinnowError
from winnow.domain.phrases import phrase_key

MAX_MESSAGE_CHARS = 2000
MAX_PHRASES = 50
MAX_PHRASE_CHARS = 200


class TooMuchText(WinnowError):  # noqa: N818
    """The message, the number of phrases or one phrase is over its limit."""

    def __init__(self, what: Literal["message", "phrases", "phrase"], limit: int) -> None:
        super().__init__(
            f"A message may name at most {limit} topics"
            if what == "phrases"
            else f"A {what} may be at most {limit} characters long"
        )
        self.what = what
        self.limit = limit


@dataclass(frozen=True, slots=True)
class Ambiguity:
    """An interest and an exclusion that may be one interest, as in "Doctors without Borders"."""

    interest: str
    exclusion: str
    joined: str


@dataclass(frozen=True, slots=True)
class ParsedInterests:
    """The interests and exclusions that were found in a reader's message."""

    interests: tuple[str, ...] = ()
    exclusions: tuple[str, ...] = ()
    everything: bool = False
    """The reader asked for a general feed."""
    doubts: tuple[Ambiguity, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.interests or self.exclusions or self.everything)


def read_interests(text: str) -> ParsedInterests:
    """What the text asks for. A phrase that is both wanted and refused is refused."""
    found = _mentions(text)
    topics = [mention for mention in found if not EVERYTHING.fullmatch(mention.phrase)]
    exclusions = _distinct(topic.phrase for topic in topics if topic.refused)
    named = _distinct(topic.phrase for topic in topics)
    interests = {key: phrase for key, phrase in named.items() if key not in exclusions}
    doubts = (
        Ambiguity(interests[wanted], exclusions[refused], second.joined)
        for first, second in pairwise(topics)
        if second.joined
        and len(second.joined) <= MAX_PHRASE_CHARS
        and (wanted := phrase_key(first.phrase)) in interests
        and (refused := phrase_key(second.phrase)) in exclusions
    )
    return ParsedInterests(
        interests=tuple(interests.values()),
        exclusions=tuple(exclusions.values()),
        everything=any(EVERYTHING.fullmatch(m.phrase) and not m.refused for m in found),
        doubts=tuple(dict.fromkeys(doubts)),
    )


def read_exclusions(text: str) -> tuple[str, ...]:
    """Every item of the text as an exclusion, with or without a "no" in front."""
    phrases: list[str] = []
    for mention in _mentions(text):
        if mention.joined:
            phrases[-1] = mention.joined
        else:
            phrases.append(mention.phrase)
    return tuple(_distinct(p for p in phrases if not EVERYTHING.fullmatch(p)).values())


def _mentions(text: str) -> list[Mention]:
    if len(text) > MAX_MESSAGE_CHARS:
        raise TooMuchText("message", MAX_MESSAGE_CHARS)
    return list(mentions(text))


def _distinct(phrases: Iterable[str]) -> dict[str, str]:
    """The first spelling of each phrase, by key."""
    spellings: dict[str, str] = {}
    for phrase in phrases:
        if len(phrase) > MAX_PHRASE_CHARS:
            raise TooMuchText("phrase", MAX_PHRASE_CHARS)
        spellings.setdefault(phrase_key(phrase), phrase)
    if len(spellings) > MAX_PHRASES:
        raise TooMuchText("phrases", MAX_PHRASES)
    return spellings
