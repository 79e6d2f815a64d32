"""Prepare for several processes"""

import sqlalchemy as sa
from alembic import op
from pgvector.sqlalchemy import HALFVEC

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "phrase_vectors",
        sa.Column("reader_id", sa.BigInteger(), nullable=False),
        sa.Column("encoder_id", sa.BigInteger(), nullable=False),
        sa.Column("phrase", sa.Text(), nullable=False),
        sa.Column("vector", HALFVEC(), nullable=False),
        sa.ForeignKeyConstraint(["reader_id"], ["readers.id"], ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["encoder_id"], ["encoders.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("reader_id", "encoder_id", "phrase"),
    )
    op.create_table("webhooks", sa.Column("url_digest", sa.LargeBinary(), primary_key=True))
    op.add_column("readers", sa.Column("digest_attempts", sa.SmallInteger()))

    op.add_column("inbox", sa.Column("chat_id", sa.BigInteger()))
    op.add_column(
        "inbox", sa.Column("replays", sa.SmallInteger(), nullable=False, server_default="0")
    )
    # What is still waiting goes into the lane of updates that name no chat.
    op.execute("UPDATE inbox SET chat_id = 0 WHERE payload IS NOT NULL")
    op.drop_index("inbox_id_idx", "inbox")
    op.create_index(
        "inbox_chat_id_id_idx",
        "inbox",
        ["chat_id", "id"],
        postgresql_where=sa.text("chat_id IS NOT NULL"),
    )
    op.create_index(
        "cards_refused_idx", "cards", ["reader_id"], postgresql_where=sa.text("was_refused")
    )
