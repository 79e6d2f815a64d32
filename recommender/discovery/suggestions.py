"""Offers a capsule that no typed interest covers as a new interest."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from recommender.context.context import RankingContext
from recommender.context.typed import ON_SUBJECT
from recommender.core.arrays import Floats, Rows, top_k
from recommender.discovery.nouns import nouns
from recommender.profile.capsules import CAPSULES
from recommender.state.catalogue import Catalogue

FEWEST_LIKES = 3
EVERY_LIKE_UP_TO, THEN_EVERY = 20, 16
"""Naming a group costs more than a card, and a seasoned reader's groups seldom change."""
POSTS_READ = 12
NAME_CANDIDATES = 30


@dataclass(frozen=True)
class Uncovered:
    """A group of likes that no typed interest covers."""

    post_ids: list[int]
    centre: Floats
    names: list[str]
    """The rare words that its posts share."""

    def name(self, context: RankingContext) -> str | None:
        """The nearest in meaning. One that would not find those posts again is no use."""
        search, members = context.user_models.search, context.catalogue.rows(self.post_ids)
        name = self.names[int((search.queries(self.names) @ self.centre).argmax())]
        (found,) = search.relevance([name], context.typed.scope)
        return name if len(members) and np.median(found.score[members]) > ON_SUBJECT else None


def uncovered_group(context: RankingContext, post_id: int) -> Uncovered | None:
    if len(context.profile.liked) > EVERY_LIKE_UP_TO and len(context.reader.seen) % THEN_EVERY:
        return None
    catalogue, liked, capsules = context.catalogue, context.profile.liked, context.profile.capsules
    is_this_post = catalogue.post_ids[liked] == post_id
    if not is_this_post.any():
        return None
    capsule = capsules.owner[is_this_post][0]
    space, centre = catalogue.space, capsules.vectors[capsule]
    is_near = space.vectors[liked] @ centre >= CAPSULES.neighbour_cosine * space.spread
    is_member = (capsules.owner == capsule) & is_near
    members = liked[is_member]
    if len(members) < FEWEST_LIKES or not is_member[is_this_post][0]:
        return None
    typed = context.typed
    if typed.interests and np.median(typed.scores(members).max(axis=0)) > ON_SUBJECT:
        return None
    names = _shared_words(catalogue, members[:POSTS_READ])
    return Uncovered(catalogue.post_ids[members].tolist(), centre, names) if names else None


def _shared_words(catalogue: Catalogue, rows: Rows) -> list[str]:
    posts = (catalogue.posts[row] for row in rows.tolist())
    found = [nouns(f"{post.text} {post.title}") for post in posts]
    spelling = {term: noun for one in found for term, noun in one.items()}
    counts = Counter(term for one in found for term in one)
    shared = [term for term, count in counts.items() if count > 1]
    merit = np.array([(counts[term] - 1) * catalogue.words.rarity(term) for term in shared])
    return [spelling[shared[index]] for index in top_k(merit, NAME_CANDIDATES)]
