from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime

import sqlalchemy as sa

from winnow.db.columns import among, hash_key
from winnow.db.database import Query, Transaction
from winnow.db.tables import post_keys, posts, sources, vectors
from winnow.domain.posts import Entry, Post, Review

POST_COLUMNS = list(posts.c["id", "source_id", "title", "text", "url", "published_at"])


@dataclass(frozen=True, slots=True)
class StoredPosts:
    """The result of storing a source's entries."""

    post_ids: list[int | None]
    """One for each entry; None where the post was pruned."""
    new: int


@dataclass(eq=False, slots=True)
class _Identity:
    """One post, and the first entry of this batch that is it."""

    post_id: int | None = None
    content_digest: bytes | None = None
    entry: Entry | None = None
    new_keys: list[bytes] = field(default_factory=list)


async def store(
    tx: Transaction,
    source_id: int,
    entries: Sequence[Entry],
    now: datetime,
    dataset_id: int | None = None,
) -> StoredPosts:
    """Adds the entries that are new to this source, and applies edits to the rest."""
    lock = sa.select(sources.c.id).where(sources.c.id == source_id).with_for_update(key_share=True)
    await tx.execute(lock)
    keys = [[hash_key(key) for key in entry.keys] for entry in entries]
    by_key = await _known(tx, source_id, [key for entry_keys in keys for key in entry_keys])

    identities: list[_Identity] = []
    fresh: list[tuple[_Identity, Entry]] = []
    for entry, entry_keys in zip(entries, keys, strict=True):
        identity = next((by_key[key] for key in entry_keys if key in by_key), None)
        if identity is None:
            identity = _Identity()
            fresh.append((identity, entry))
        identity.entry = identity.entry or entry
        for key in entry_keys:
            if key not in by_key:
                by_key[key] = identity
                identity.new_keys.append(key)
        identities.append(identity)

    distinct = list(dict.fromkeys(identities))
    await _apply_edits(tx, distinct)
    if fresh:
        rows = [
            _content(entry)
            | {"source_id": source_id, "dataset_id": dataset_id, "stored_at": now}
            | {"published_at": entry.published_at or now}
            for _, entry in fresh
        ]
        statement = posts.insert().returning(posts.c.id, sort_by_parameter_order=True)
        for (identity, _), post_id in zip(fresh, await tx.scalars(statement, rows), strict=True):
            identity.post_id = post_id
    new_keys = [
        {"source_id": source_id, "key_digest": key, "post_id": identity.post_id}
        for identity in distinct
        for key in identity.new_keys
    ]
    if new_keys:
        await tx.execute(post_keys.insert(), new_keys)
    return StoredPosts([identity.post_id for identity in identities], len(fresh))


async def whole(tx: Transaction, post_ids: Sequence[int]) -> list[Post]:
    query: Query = sa.select(*POST_COLUMNS).where(among(posts.c.id, post_ids))
    return [Post(*row) for row in await tx.execute(query)]


async def withdraw(tx: Transaction, source_id: int, key: str) -> None:
    """Wipes a post's words and stops showing it. The row stays, since events hang on it."""
    forgotten = post_keys.delete().filter_by(source_id=source_id, key_digest=hash_key(key))
    if post_id := await tx.scalar(forgotten.returning(post_keys.c.post_id)):
        blank = {"title": "", "text": "", "review": Review.REMOVED}
        await tx.execute(posts.update().filter_by(id=post_id).values(blank))
        await tx.execute(vectors.delete().filter_by(post_id=post_id))


async def _known(tx: Transaction, source_id: int, keys: list[bytes]) -> dict[bytes, _Identity]:
    query = (
        sa.select(post_keys.c.key_digest, posts.c.id, posts.c.content_digest)
        .select_from(post_keys.outerjoin(posts))
        .where(post_keys.c.source_id == source_id, among(post_keys.c.key_digest, keys))
    )
    by_post: dict[int | None, _Identity] = {}
    return {
        key: by_post.setdefault(post_id, _Identity(post_id, content_digest))
        for key, post_id, content_digest in await tx.execute(query)
    }


async def _apply_edits(tx: Transaction, identities: list[_Identity]) -> None:
    edits = [
        content | {"post_id": identity.post_id}
        for identity in identities
        if identity.post_id and identity.entry
        if (content := _content(identity.entry))["content_digest"] != identity.content_digest
    ]
    if edits:
        await tx.execute(posts.update().where(posts.c.id == sa.bindparam("post_id")), edits)
        # A post without a vector is embedded again.
        edited = [edit["post_id"] for edit in edits]
        await tx.execute(vectors.delete().where(among(vectors.c.post_id, edited)))


def _content(entry: Entry) -> dict[str, object]:
    return {
        "title": entry.title,
        "text": entry.text,
        "url": entry.url,
        "content_digest": hash_key(entry.title, entry.text, entry.url or ""),
    }
