"""The forms of a Russian noun that Snowball stems apart, so that a mute catches them all.

Snowball takes "сериал" and "кредит" for verbs and the end of "хоккей" for a case ending, and it
knows neither the vowel that appears in "ставок" nor that "футбольный" comes from "футбол".
"""

import re

from recommender.core.words import stem, words

SHORTEST_ROOT = 3
SHORTEST_ROOT_OF_ADJECTIVE = 5  # "Главный" is not about "глава", nor "ценный" about "цена".

_RUSSIAN = re.compile("[а-я]+")
_ENDING = re.compile("(?:ами|ями|ов|[аеийоуыьюя])$")
_Rules = dict[str, tuple[str, ...]]
_OTHER_CASES: _Rules = {
    "([аеоу])$": (r"\1й", r"\1я"),
    "([жчш])к$": (r"\1ка", r"\1ек"),
    "([^аеиоуыэюяь])к$": (r"\1ка", r"\1ок"),
    "(..[^аеиоуыэюя])[ео]к$": (r"\1ка",),
    "$": ("", "а", "ы"),
}
_ADJECTIVES: _Rules = {
    "ик$": ("ический",),
    "([гкх])$": (r"\1овый",),
    "([аеоу])$": (r"\1йный",),
    "л$": ("льный",),
    "$": ("ный",),
}


def word_forms(phrase: str) -> list[str]:
    """The phrase, then the same with its last word in each form that has another stem."""
    *others, last = words(phrase) or [""]
    root = _ENDING.sub("", last)
    if len(root) < SHORTEST_ROOT or not _RUSSIAN.fullmatch(root):
        return [phrase]
    forms = _by_first_rule(_OTHER_CASES, root)
    if len(root) >= SHORTEST_ROOT_OF_ADJECTIVE:
        forms += _by_first_rule(_ADJECTIVES, root)
    distinct = {stem(form): form for form in forms if stem(form) != stem(last)}
    return [phrase, *(" ".join([*others, form]) for form in distinct.values())]


def _by_first_rule(rules: _Rules, root: str) -> list[str]:
    pattern = next(pattern for pattern in rules if re.search(pattern, root))
    return [re.sub(pattern, ending, root) for ending in rules[pattern]]
