"""Posts with their vectors. Each vector records its encoder, and is only read by that encoder."""

from collections.abc import Iterable, Sequence

import numpy as np
import sqlalchemy as sa
from numpy.typing import NDArray
from pgvector import HalfVector
from sqlalchemy.dialects.postgresql import insert

from winnow.db.columns import among
from winnow.db.content.posts import POST_COLUMNS
from winnow.db.database import Query, Transaction
from winnow.db.tables import encoders, posts, sources, vectors
from winnow.domain.posts import OPENING_CHARS, EmbeddedPosts, Post, Review
from winnow.domain.sources import SourceKind, Visibility

_HALFVEC_HEADER = 2  # In float16 places: the dimension, and a reserved field.


async def encoder_id(tx: Transaction, name: str) -> int:
    await tx.execute(insert(encoders).values(name=name).on_conflict_do_nothing())
    return int((await tx.execute(sa.select(encoders.c.id).filter_by(name=name))).scalar_one())


async def encoder_ahead_of(tx: Transaction, name: str) -> str | None:
    """The encoder that has embedded the most posts, if that is more than the named one has."""
    if await tx.scalar(sa.select(sa.func.count()).where(encoders.c.name != name)) == 0:
        return None
    query = sa.select(encoders.c.name).join(vectors).group_by(encoders.c.name)
    fullest = await tx.scalar(query.order_by(sa.func.count().desc(), encoders.c.name != name))
    return None if fullest == name else fullest


def _lacks_vector(encoder: int) -> sa.ColumnElement[bool]:
    return ~sa.exists().where(vectors.c.post_id == posts.c.id, vectors.c.encoder_id == encoder)


async def backlog(tx: Transaction, encoder: int) -> int:
    """Counting both tables is several times quicker than matching their rows."""
    stored, embedded = (
        sa.select(sa.func.count()).select_from(posts).scalar_subquery(),
        sa.select(sa.func.count()).where(vectors.c.encoder_id == encoder).scalar_subquery(),
    )
    return int((await tx.execute(sa.select(stored - embedded))).scalar_one())


async def claim_unembedded(tx: Transaction, encoder: int, limit: int) -> list[Post]:
    """The newest posts without a vector, locked so that no edit or other embedder crosses us.
    Shared ones come first, or a reader's feeds could keep them waiting for ever."""
    if not await backlog(tx, encoder):  # Finding nothing would mean reading the whole archive.
        return []
    query: Query = (
        sa.select(*POST_COLUMNS)
        .where(_lacks_vector(encoder))
        .order_by(posts.c.published_at.desc())
        .limit(limit)
        .with_for_update(key_share=True, skip_locked=True, of=posts)
    )
    shared = (await tx.execute(query.where(_is_for(Visibility.EVERYONE)))).all()
    return [Post(*row) for row in shared or await tx.execute(query)]


async def latest_of_sources(tx: Transaction, source_ids: Iterable[int], count: int) -> list[Post]:
    """Each source's newest posts, whole."""
    latest = (
        sa.select(*POST_COLUMNS)
        .where(posts.c.source_id == sources.c.id)
        .order_by(posts.c.published_at.desc())
        .limit(count)
        .lateral()
    )
    query: Query = sa.select(latest).select_from(sources.join(latest, sa.true()))
    return [Post(*row) for row in await tx.execute(query.where(among(sources.c.id, source_ids)))]


async def store(
    tx: Transaction, encoder: int, originals: Sequence[Post], embedded: EmbeddedPosts
) -> None:
    rows = [
        {
            "post_id": post.id,
            "encoder_id": encoder,
            "vector": HalfVector(vector),
            "story": story,
            "language": post.language,
            "is_advert": post.is_advert,
            "own_title": None if post.title == original.title else post.title,
            "own_text": None if post.text == original.text[:OPENING_CHARS] else post.text,
        }
        for original, post, vector, story in zip(
            originals, embedded.posts, embedded.vectors, embedded.stories, strict=True
        )
    ]
    await tx.execute(insert(vectors).on_conflict_do_nothing(), rows)


async def newest(tx: Transaction, encoder: int, limit: int) -> EmbeddedPosts:
    """`limit` shared posts, whatever readers have added. Private ones fill the room that is left,
    or come on top up to half as many; their sources take turns, so that none crowds out another."""
    embedded = sa.select(posts.c.id).where(~_lacks_vector(encoder))
    newest_first = posts.c.published_at.desc()
    shared = embedded.where(_is_for(Visibility.EVERYONE)).order_by(newest_first).limit(limit)
    ids = list(await tx.scalars(shared))
    turn = sa.func.row_number().over(partition_by=posts.c.source_id, order_by=newest_first)
    private = embedded.where(_is_for(Visibility.SUBSCRIBERS)).order_by(turn, newest_first)
    ids += await tx.scalars(private.limit(max(limit - len(ids), limit // 2)))
    query = select_embedded(encoder).where(among(posts.c.id, ids))
    return await read(tx, query.order_by(newest_first, posts.c.id))


def _is_for(audience: Visibility) -> sa.ColumnElement[bool]:
    return posts.c.source_id.in_(sa.select(sources.c.id).filter_by(audience=audience))


async def oldest_first(tx: Transaction, encoder: int) -> EmbeddedPosts:
    """Less what readers have forwarded, which no shared model may learn from."""
    query = select_embedded(encoder).join(sources).where(sources.c.kind != SourceKind.EXAMPLES)
    return await read(tx, query.order_by(posts.c.published_at, posts.c.id))


async def of_posts(tx: Transaction, encoder: int, post_ids: Sequence[int]) -> EmbeddedPosts:
    return await read(tx, select_embedded(encoder).where(among(posts.c.id, post_ids)))


def select_embedded(encoder: int) -> Query:
    return (
        sa.select(
            *posts.c["id", "source_id"],
            sa.func.coalesce(vectors.c.own_title, posts.c.title),
            sa.func.coalesce(vectors.c.own_text, sa.func.left(posts.c.text, OPENING_CHARS)),
            *posts.c["url", "published_at"],
            *vectors.c["language", "is_advert"],
            posts.c.review.is_not_distinct_from(Review.REMOVED),
            vectors.c.story,
            # The binary form is read a dozen times faster than the text that the type parses.
            sa.func.halfvec_send(vectors.c.vector),
        )
        .join_from(posts, vectors)
        .where(vectors.c.encoder_id == encoder)
    )


async def read(tx: Transaction, query: Query) -> EmbeddedPosts:
    rows = (await tx.execute(query)).all()
    matrix = as_matrix([row[-1] for row in rows])
    return EmbeddedPosts([Post(*row[:-2]) for row in rows], matrix, [row[-2] for row in rows])


def as_matrix(sent: Sequence[bytes]) -> NDArray[np.float32]:
    """From the results of `halfvec_send`."""
    flat = np.frombuffer(b"".join(sent), dtype=">f2")
    return flat.reshape(len(sent), -1 if sent else 0)[:, _HALFVEC_HEADER:].astype(np.float32)
