"""Narrower directions within a broad interest, named by words from its posts' titles."""

from collections import defaultdict

import numpy as np

from recommender.context.context import RankingContext
from recommender.core.arrays import Rows, l2_normalize, top_k
from recommender.core.words import stem, stems, words
from recommender.discovery.nouns import as_noun

BROAD_FROM = 80  # matches
POSTS_READ = 500
FEWEST_TITLES = 4
CANDIDATES = 24
DIRECTIONS = 6
# Cosines, in units of the catalogue's spread.
LEAST_FIT = 2.0
MOST_OVERLAP = 4.0


def narrower(context: RankingContext, phrase: str) -> list[str]:
    search, space = context.user_models.search, context.catalogue.space
    (found,) = search.relevance([phrase], context.typed.scope)
    if (count := int(found.matches.sum())) < BROAD_FROM:
        return []
    rows = top_k(found.score, min(2 * count, POSTS_READ), context.typed.scope.allowed)
    if not (holders := _holders(context, phrase, rows)):
        return []
    # Less what all the posts share, which is the broad interest itself.
    within = l2_normalize(space.vectors[rows] - space.vectors[rows].mean(axis=0))
    sums = np.array([within[places].sum(axis=0) for places in holders.values()])
    sizes = np.array(list(map(len, holders.values())))
    # The length that n unrelated posts sum to is √n. A word of one subject goes beyond it.
    candidates = top_k((sums**2).sum(axis=1) / sizes, CANDIDATES)
    names, centres = [list(holders)[one] for one in candidates], l2_normalize(sums[candidates])
    # A name must say both what sets its posts apart, and what they are about.
    totals = [space.vectors[rows[holders[name]]].sum(axis=0) for name in names]
    about = l2_normalize(np.array(totals))
    fits = np.minimum(*((search.queries(names) * one).sum(axis=1) for one in (centres, about)))
    overlaps = centres @ centres.T / space.spread

    chosen: list[int] = []
    for one in top_k(fits, CANDIDATES, fits > LEAST_FIT * space.spread).tolist():
        if len(chosen) < DIRECTIONS and not (overlaps[one, chosen] > MOST_OVERLAP).any():
            chosen.append(one)
    return [names[one] for one in chosen]


def _holders(context: RankingContext, phrase: str, rows: Rows) -> dict[str, list[int]]:
    """For each noun that the reader has not typed, the places of the posts that are titled so."""
    preferences = context.reader.preferences
    typed = {term for one in (phrase, *preferences.interests) for term in stems(one)}
    holders, spelling = defaultdict(list), {}
    for place, row in enumerate(rows.tolist()):
        for term, word in {stem(w): w for w in words(context.catalogue.posts[row].title)}.items():
            holders[term].append(place)
            spelling[term] = word
    # Parsing is slow, so it is kept for the few words that are common enough.
    common = (term for term in holders if len(holders[term]) >= FEWEST_TITLES and term not in typed)
    return {noun: holders[term] for term in common if (noun := as_noun(spelling[term]))}
