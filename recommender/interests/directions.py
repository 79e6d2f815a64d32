"""Narrower directions within a broad interest, named by words from its posts."""

from collections import Counter, defaultdict

import numpy as np

from recommender.arrays import Mask, Rows, best, unit
from recommender.models.capsules import hard_routing
from recommender.ranking.request import Request
from recommender.state.catalogue import Catalogue
from recommender.words import stem, stems, words

BROAD_FROM = 60  # matches
POSTS_READ = 800
GROUPS = 10
DIRECTIONS = 6
NAME_CANDIDATES = 3
FEWEST_TITLES = 3


def narrower(request: Request, phrase: str) -> list[str]:
    search, catalogue = request.understanding.search, request.catalogue
    (found,) = search.relevance([phrase], request.scope)
    if found.matches.sum() < BROAD_FROM:
        return []
    rows = best(found.score, POSTS_READ, found.matches)
    vectors = catalogue.space.vectors[rows]
    # Less what they all share, which is the broad interest itself.
    within = unit(vectors - vectors.mean(axis=0))
    owner = hard_routing(within, within[:: -(-len(rows) // GROUPS)]).owner
    taken = {term for one in (phrase, *request.reader.preferences.interests) for term in stems(one)}
    groups = [owner == group for group in np.argsort(-np.bincount(owner))]
    titles = [_title_words(catalogue, rows[group]) for group in groups]
    overall = Counter[str]()
    for spellings in titles:
        overall.update({term: spelled.total() for term, spelled in spellings.items()})

    named: list[tuple[Mask, list[str]]] = []
    for group, spellings in zip(groups, titles, strict=True):
        merit = {
            term: spelled.total() ** 2 / overall[term] * catalogue.words.rarity(term)
            for term, spelled in spellings.items()
            if spelled.total() >= FEWEST_TITLES and term not in taken and len(term) > 1
        }
        terms = sorted(merit, key=merit.__getitem__, reverse=True)[:NAME_CANDIDATES]
        taken.update(terms)
        if terms and len(named) < DIRECTIONS:
            # The shortest spelling is most often the dictionary form.
            named.append((group, [min(spellings[term], key=len) for term in terms]))
    search.prepare([name for _, names in named for name in names])
    return [
        names[int((search.queries(names) @ vectors[group].mean(axis=0)).argmax())]
        for group, names in named
    ]


def _title_words(catalogue: Catalogue, rows: Rows) -> dict[str, Counter[str]]:
    spellings: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for row in rows.tolist():
        for word in set(words(catalogue.posts[row].title)):
            if not word.isdigit():
                spellings[stem(word)][word] += 1
    return spellings
