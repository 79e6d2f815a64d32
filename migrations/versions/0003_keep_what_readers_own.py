"""Keep what readers own"""

import hashlib
from urllib.parse import urlsplit

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects.postgresql import TSVECTOR

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    _index_whole_texts()
    _move_labels_to_readers()
    _add_revocations()
    op.add_column(
        "erasures", sa.Column("is_personal", sa.Boolean(), nullable=False, server_default="false")
    )


def _index_whole_texts() -> None:
    words = "strip(to_tsvector('russian', translate(title || ' ' || text, 'ёЁ', 'еЕ')))"
    op.drop_column("posts", "words")
    op.add_column("posts", sa.Column("words", TSVECTOR(), sa.Computed(words, persisted=True)))
    op.create_index("posts_words_idx", "posts", ["words"], postgresql_using="gin")


def _move_labels_to_readers() -> None:
    """Until its first poll, a private feed bore the label of the first reader who added it."""
    op.add_column(
        "sources", sa.Column("is_untitled", sa.Boolean(), nullable=False, server_default="false")
    )
    labelled = sa.text(
        "SELECT id, title, address FROM sources JOIN feeds ON source_id = id "
        "WHERE audience = 'subscribers' AND fetched_at IS NULL"
    )
    to_reader = sa.text(
        "UPDATE events SET text = :label WHERE id = "
        "(SELECT min(id) FROM events WHERE source_id = :id AND action = 'subscribe')"
    )
    to_host = sa.text("UPDATE sources SET title = :host, is_untitled = true WHERE id = :id")
    connection = op.get_bind()
    for source_id, label, address in connection.execute(labelled).all():
        connection.execute(to_reader, {"id": source_id, "label": label})
        connection.execute(to_host, {"id": source_id, "host": urlsplit(address).hostname or ""})


def _add_revocations() -> None:
    revocations = op.create_table(
        "revocations",
        sa.Column("digest", sa.LargeBinary(), primary_key=True),
        sa.Column("stands", sa.Boolean(), nullable=False),
        sa.Column("time", sa.DateTime(timezone=True), nullable=False),
    )
    connection = op.get_bind()
    for telegram_id in connection.scalars(sa.text("SELECT telegram_id FROM bans")).all():
        digest = hashlib.blake2b(f"ban\0{telegram_id}".encode(), digest_size=16).digest()
        # At the dawn of time, so that any later ban or pardon outranks it.
        row = {"digest": digest, "stands": True, "time": sa.func.to_timestamp(0)}
        connection.execute(revocations.insert().values(row))
