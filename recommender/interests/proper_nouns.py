"""Tells a name from a subject by how the posts write it, since readers type both in lower case."""

import re

from recommender.core.arrays import Rows
from recommender.core.words import stems
from recommender.state.catalogue import Catalogue

POSTS_READ = 20
CAPITALISED_SHARE = 0.8

_WORD_INSIDE_A_SENTENCE = re.compile(r"(?<=[\w,] )\w+")


def is_name(phrase: str, catalogue: Catalogue, mentions: Rows) -> bool:
    """An abbreviation such as "AI" is no name. Titles are not read: many capitalise every word."""
    last_stem = stems(phrase)[-1:]
    capitalised = [
        word[0].isupper() and not word.isupper()
        for row in mentions[:: max(1, len(mentions) // POSTS_READ)].tolist()
        for word in _WORD_INSIDE_A_SENTENCE.findall(catalogue.posts[row].text)
        if stems(word) == last_stem
    ]
    return sum(capitalised) > CAPITALISED_SHARE * len(capitalised)
