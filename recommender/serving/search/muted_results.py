"""Keeps a reader's mutes in search results, which may lie outside the live window."""

from collections.abc import Sequence

from recommender.core.words import stems
from recommender.serving.resources import Executors
from recommender.serving.search.whole_texts import mentioning
from winnow.db.database import Transaction
from winnow.db.interactions import events
from winnow.domain.links import covering_domains, domain_of
from winnow.domain.posts import Post
from winnow.domain.preferences import Preferences


def muted_phrases(preferences: Preferences, query: str) -> list[str]:
    """Less those that the query names: whoever searches for a muted word wants it this once."""
    asked = set(stems(query))
    return [phrase for phrase in preferences.exclusions.values() if not set(stems(phrase)) <= asked]


async def muted_posts(
    tx: Transaction, executors: Executors, reader_id: int, query: str, posts: Sequence[Post]
) -> set[int]:
    """By source, site or word."""
    preferences = await events.preferences(tx, reader_id)
    muted = {
        post.id
        for post in posts
        if post.source_id in preferences.muted_sources
        or covering_domains(preferences.muted_domains, domain_of(post.url or ""))
    }
    for phrase in muted_phrases(preferences, query):
        muted |= await mentioning(tx, executors, phrase, [post.id for post in posts])
    return muted
