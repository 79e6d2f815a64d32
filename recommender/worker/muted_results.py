"""Keeps a reader's mutes in search results, which may lie outside the live window."""

from collections.abc import Sequence

from domain.links import domain_of
from domain.posts import Post
from domain.preferences import Preferences
from recommender.ranking.filters import covering
from recommender.words import stems
from recommender.worker.whole_texts import mentioning
from recommender.worker.workshop import Threads
from storage import events
from storage.database import Transaction


def muted_phrases(preferences: Preferences, query: str) -> list[str]:
    """Less those that the query names: whoever searches for a muted word wants it this once."""
    asked = set(stems(query))
    return [phrase for phrase in preferences.exclusions.values() if not set(stems(phrase)) <= asked]


async def muted_posts(
    tx: Transaction, threads: Threads, reader_id: int, query: str, posts: Sequence[Post]
) -> set[int]:
    """By source, site or word."""
    preferences = await events.preferences(tx, reader_id)
    muted = {
        post.id
        for post in posts
        if post.source_id in preferences.muted_sources
        or covering(preferences.muted_domains, domain_of(post.url or ""))
    }
    for phrase in muted_phrases(preferences, query):
        muted |= await mentioning(tx, threads, phrase, [post.id for post in posts])
    return muted
