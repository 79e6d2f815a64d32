"""Finds a muted phrase in the parts of posts that only Postgres has."""

from collections import defaultdict
from collections.abc import Sequence

from recommender.core.words import stems
from recommender.enrichment.boilerplate import Boilerplate
from recommender.enrichment.preprocess import LEARN_FROM
from recommender.interests.word_forms import word_forms
from recommender.serving.resources import Executors
from winnow.db.content import search, vectors
from winnow.db.database import Transaction
from winnow.domain.posts import Post


async def mentioning(
    tx: Transaction, executors: Executors, phrase: str, post_ids: Sequence[int]
) -> set[int]:
    """Those of the posts that hold the phrase in any inflection, outside their source's footer."""
    forms = word_forms(phrase)
    if not (post_ids and (candidates := await search.holding_words(tx, post_ids, forms))):
        return set()
    latest = await vectors.latest_of_sources(tx, {one.source_id for one in candidates}, LEARN_FROM)
    return await executors.foreground(lambda: _confirmed(forms, candidates, latest))


def _confirmed(
    forms: Sequence[str], candidates: Sequence[Post], latest: Sequence[Post]
) -> set[int]:
    by_source = defaultdict(list)
    for post in latest:
        by_source[post.source_id].append(post)
    boilerplate = {source: Boilerplate.learn(posts) for source, posts in by_source.items()}
    needles = [_spelt(form) for form in forms if stems(form)]
    own_words = (boilerplate[post.source_id].strip(post) for post in candidates)
    texts = ((post.id, f"{_spelt(post.title)}\n{_spelt(post.text)}") for post in own_words)
    return {post_id for post_id, text in texts if any(needle in text for needle in needles)}


def _spelt(text: str) -> str:
    return f" {' '.join(stems(text))} "
