from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from recommender.enrichment.advertising import is_marked_advert
from recommender.enrichment.boilerplate import Boilerplate
from recommender.enrichment.language import detect_language
from winnow.domain.posts import OPENING_CHARS, Post

LEARN_FROM = 50
"""How many of a source's latest posts show what it repeats."""


def ready_to_embed(posts: Sequence[Post], latest: Iterable[Post]) -> list[Post]:
    """Each post's own opening words, with its language and whether it is a marked advert."""
    by_source = defaultdict(list)
    for post in latest:
        by_source[post.source_id].append(post)
    sources = {post.source_id for post in posts}
    boilerplate = {source: Boilerplate.learn(by_source[source]) for source in sources}
    ready = []
    for post in posts:
        own = boilerplate[post.source_id].strip(post)
        language = detect_language(own.title, own.text)
        # From the whole post: a mark that a source repeats would pass for boilerplate.
        is_advert = is_marked_advert(post.title, post.text, post.url)
        opening = own.text[:OPENING_CHARS]
        ready.append(replace(own, text=opening, language=language, is_advert=is_advert))
    return ready
