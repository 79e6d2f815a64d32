"""Offers a capsule that no typed interest covers as a new interest."""

from collections import Counter

import numpy as np

from recommender.arrays import Floats, Rows, best
from recommender.interests.nouns import nouns
from recommender.models.capsules import NEIGHBOUR_COSINE
from recommender.ranking.request import ON_SUBJECT, Request
from recommender.state.catalogue import Catalogue

FEWEST_LIKES = 3
NAME_CANDIDATES = 30


def suggest_interest(request: Request, post_id: int) -> str | None:
    catalogue, liked, capsules = request.catalogue, request.liked, request.capsules
    is_this_post = catalogue.post_ids[liked] == post_id
    if not is_this_post.any():
        return None
    capsule = capsules.owner[is_this_post][0]
    centre = capsules.vectors[capsule]
    is_near = catalogue.space.vectors[liked] @ centre >= NEIGHBOUR_COSINE * catalogue.space.spread
    is_member = (capsules.owner == capsule) & is_near
    members = liked[is_member]
    if len(members) < FEWEST_LIKES or not is_member[is_this_post][0]:
        return None
    if request.interests and np.median(request.interest_scores(members).max(axis=0)) > ON_SUBJECT:
        return None
    return _name(request, members, centre)


def _name(request: Request, members: Rows, centre: Floats) -> str | None:
    """Of the rare words that the posts share, the nearest in meaning to the capsule. A name that
    would not find those posts again is no use as an interest."""
    candidates = _shared_words(request.catalogue, members)
    if not candidates:
        return None
    search = request.understanding.search
    name = candidates[int((search.queries(candidates) @ centre).argmax())]
    (found,) = search.relevance([name], request.scope)
    return name if np.median(found.score[members]) > ON_SUBJECT else None


def _shared_words(catalogue: Catalogue, rows: Rows) -> list[str]:
    found = [
        nouns(f"{catalogue.posts[row].text} {catalogue.posts[row].title}") for row in rows.tolist()
    ]
    spelling = {term: noun for one in found for term, noun in one.items()}
    counts = Counter(term for one in found for term in one)
    shared = [term for term, count in counts.items() if count > 1]
    merit = np.array([(counts[term] - 1) * catalogue.words.rarity(term) for term in shared])
    return [spelling[shared[index]] for index in best(merit, NAME_CANDIDATES)]
