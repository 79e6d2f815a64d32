"""Create the first schema"""

import sqlalchemy as sa
from alembic import op
from pgvector.sqlalchemy import HALFVEC
from sqlalchemy.dialects import postgresql
from sqlalchemy.types import UserDefinedType

revision = "0001"
down_revision = None


class Xid8(UserDefinedType[int]):
    cache_ok = True

    def get_col_spec(self, **_: object) -> str:
        return "xid8"


def upgrade() -> None:
    op.create_table(
        "alerts",
        sa.Column("trouble", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("trouble"),
    )
    op.create_table(
        "bans",
        sa.Column("telegram_id", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.PrimaryKeyConstraint("telegram_id"),
    )
    op.create_table(
        "broadcasts",
        sa.Column("id", sa.BigInteger(), sa.Identity(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("entities", postgresql.JSONB(), nullable=False),
        sa.Column("recipients", sa.Integer()),
        sa.Column(
            "stopped_short_of",
            postgresql.ARRAY(sa.BigInteger()),
            server_default="{}",
            nullable=False,
        ),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_table(
        "datasets",
        sa.Column("id", sa.BigInteger(), sa.Identity(), nullable=False),
        sa.Column("shift", sa.Interval(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_table(
        "encoders",
        sa.Column("id", sa.BigInteger(), sa.Identity(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
        sa.UniqueConstraint("name"),
    )
    op.create_table(
        "erasures",
        sa.Column("id", sa.BigInteger(), sa.Identity(), nullable=False),
        sa.Column("reader_id", sa.BigInteger(), nullable=False),
        sa.Column("time", sa.DateTime(timezone=True), nullable=False),
        sa.Column("is_in_models", sa.Boolean(), server_default=sa.false(), nullable=False),
        sa.Column("txid", Xid8(), server_default=sa.text("pg_current_xact_id()"), nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("erasures_txid_idx", "erasures", ["txid"])
    op.create_table(
        "experiments",
        sa.Column("id", sa.BigInteger(), sa.Identity(), nullable=False),
        sa.Column("variant", sa.String(32), nullable=False),
        sa.Column("method", sa.String(32), nullable=False),
        sa.Column("percent", sa.Integer(), nullable=False),
        sa.Column("started_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("ended_at", sa.DateTime(timezone=True)),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index(
        "experiments_ended_at_idx",
        "experiments",
        ["ended_at"],
        unique=True,
        postgresql_nulls_not_distinct=True,
        postgresql_where=sa.text("ended_at IS NULL"),
    )
    op.create_table(
        "greeted_groups",
        sa.Column("chat_id", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.PrimaryKeyConstraint("chat_id"),
    )
    op.create_table(
        "inbox",
        sa.Column("id", sa.BigInteger(), sa.Identity(), nullable=False),
        sa.Column("update_digest", sa.LargeBinary(), nullable=False),
        sa.Column("payload", sa.Text()),
        sa.Column("received_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("id"),
        sa.UniqueConstraint("update_digest"),
    )
    op.create_index(
        "inbox_id_idx", "inbox", ["id"], postgresql_where=sa.text("payload IS NOT NULL")
    )
    op.create_table(
        "invites",
        sa.Column("token_digest", sa.LargeBinary(), nullable=False),
        sa.Column("makes_owner", sa.Boolean(), server_default=sa.false(), nullable=False),
        sa.Column("expires_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("token_digest"),
    )
    op.create_table(
        "job_runs",
        sa.Column("id", sa.BigInteger(), sa.Identity(), nullable=False),
        sa.Column("job", sa.Text(), nullable=False),
        sa.Column("started_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("ended_at", sa.DateTime(timezone=True)),
        sa.Column("outcome", sa.Text()),
        sa.Column("error", sa.Text()),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_table(
        "sources",
        sa.Column("id", sa.BigInteger(), sa.Identity(), nullable=False),
        sa.Column("kind", sa.String(32), nullable=False),
        sa.Column("title", sa.Text(), nullable=False),
        sa.Column("audience", sa.String(32), nullable=False),
        sa.Column("txid", Xid8(), server_default=sa.text("pg_current_xact_id()"), nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("sources_txid_idx", "sources", ["txid"])
    op.create_table(
        "album_captions",
        sa.Column("source_id", sa.BigInteger(), nullable=False),
        sa.Column("album", sa.Text(), nullable=False),
        sa.Column("message_id", sa.BigInteger(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("stored_at", sa.DateTime(timezone=True), nullable=False),
        sa.ForeignKeyConstraint(["source_id"], ["sources.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("source_id", "album", "message_id"),
    )
    op.create_table(
        "channels",
        sa.Column("source_id", sa.BigInteger(), nullable=False),
        sa.Column("chat_id", sa.BigInteger(), nullable=False),
        sa.Column("owner_telegram_id", sa.BigInteger(), nullable=False),
        sa.Column("agreed_at", sa.DateTime(timezone=True)),
        sa.ForeignKeyConstraint(["source_id"], ["sources.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("source_id"),
        sa.UniqueConstraint("chat_id"),
    )
    op.create_table(
        "feeds",
        sa.Column("source_id", sa.BigInteger(), nullable=False),
        sa.Column("address", sa.Text(), nullable=False),
        sa.Column("lands_on_digest", sa.LargeBinary()),
        sa.Column("etag", sa.Text()),
        sa.Column("last_modified", sa.Text()),
        sa.Column("fetched_at", sa.DateTime(timezone=True)),
        sa.Column("next_poll_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("failures", sa.Integer(), server_default="0", nullable=False),
        sa.Column("failing_since", sa.DateTime(timezone=True)),
        sa.Column("is_known_dead", sa.Boolean(), server_default=sa.false(), nullable=False),
        sa.Column("fault", sa.Text()),
        sa.Column("http_status", sa.Integer()),
        sa.ForeignKeyConstraint(["source_id"], ["sources.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("source_id"),
    )
    op.create_index("feeds_lands_on_digest_idx", "feeds", ["lands_on_digest"])
    op.create_index("feeds_next_poll_at_idx", "feeds", ["next_poll_at"])
    op.create_table(
        "networks",
        sa.Column("id", sa.BigInteger(), sa.Identity(), nullable=False),
        sa.Column("encoder_id", sa.BigInteger(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("admissions", postgresql.JSONB(), nullable=False),
        sa.Column("cut", sa.Double(), nullable=False),
        sa.Column("early", sa.LargeBinary()),
        sa.Column("final", sa.LargeBinary()),
        sa.Column("is_ready", sa.Boolean(), server_default=sa.false(), nullable=False),
        sa.ForeignKeyConstraint(["encoder_id"], ["encoders.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_table(
        "posts",
        sa.Column("id", sa.BigInteger(), sa.Identity(), nullable=False),
        sa.Column("source_id", sa.BigInteger(), nullable=False),
        sa.Column("dataset_id", sa.BigInteger()),
        sa.Column("title", sa.Text(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("url", sa.Text()),
        sa.Column("content_digest", sa.LargeBinary(), nullable=False),
        sa.Column("published_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("stored_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("review", sa.String(32)),
        sa.Column(
            "words",
            postgresql.TSVECTOR(),
            sa.Computed(
                "strip(to_tsvector('russian', "
                "translate(title || ' ' || left(text, 1000), 'ёЁ', 'еЕ')))",
                persisted=True,
            ),
        ),
        sa.ForeignKeyConstraint(["dataset_id"], ["datasets.id"], ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["source_id"], ["sources.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("posts_published_at_idx", "posts", ["published_at"])
    op.create_index(
        "posts_review_idx", "posts", ["review"], postgresql_where=sa.text("review IS NOT NULL")
    )
    op.create_index("posts_source_id_idx", "posts", ["source_id"])
    op.create_index("posts_stored_at_idx", "posts", ["stored_at"])
    op.create_index("posts_words_idx", "posts", ["words"], postgresql_using="gin")
    op.create_table(
        "readers",
        sa.Column("id", sa.BigInteger(), sa.Identity(), nullable=False),
        sa.Column("telegram_id", sa.BigInteger()),
        sa.Column("dataset_id", sa.BigInteger()),
        sa.Column("alias", sa.Text()),
        sa.Column("name", sa.Text()),
        sa.Column("telegram_language", sa.Text()),
        sa.Column("chosen_language", sa.Text()),
        sa.Column("is_owner", sa.Boolean(), server_default=sa.false(), nullable=False),
        sa.Column("has_blocked_bot", sa.Boolean(), server_default=sa.false(), nullable=False),
        sa.Column("replaces_cards", sa.Boolean(), server_default=sa.false(), nullable=False),
        sa.Column("time_zone", sa.Text()),
        sa.Column("cadence", sa.String(32), server_default="off", nullable=False),
        sa.Column("digest_hour", sa.Integer(), server_default="9", nullable=False),
        sa.Column("digest_weekday", sa.Integer(), server_default="0", nullable=False),
        sa.Column("quiet_from", sa.Integer(), server_default="0", nullable=False),
        sa.Column("quiet_until", sa.Integer(), server_default="0", nullable=False),
        sa.Column("paused_until", sa.DateTime(timezone=True)),
        sa.Column("digest_due_at", sa.DateTime(timezone=True)),
        sa.Column("awaiting", sa.Text()),
        sa.Column("joined_at", sa.DateTime(timezone=True), nullable=False),
        sa.ForeignKeyConstraint(["dataset_id"], ["datasets.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id"),
        sa.UniqueConstraint("dataset_id", "alias"),
        sa.UniqueConstraint("telegram_id"),
    )
    op.create_index("readers_digest_due_at_idx", "readers", ["digest_due_at"])
    op.create_table(
        "source_addresses",
        sa.Column("address_digest", sa.LargeBinary(), nullable=False),
        sa.Column("source_id", sa.BigInteger(), nullable=False),
        sa.ForeignKeyConstraint(["source_id"], ["sources.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("address_digest"),
    )
    op.create_index("source_addresses_source_id_idx", "source_addresses", ["source_id"])
    op.create_table(
        "digests",
        sa.Column("id", sa.BigInteger(), sa.Identity(), nullable=False),
        sa.Column("reader_id", sa.BigInteger(), nullable=False),
        sa.Column("made_at", sa.DateTime(timezone=True), nullable=False),
        sa.ForeignKeyConstraint(["reader_id"], ["readers.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("digests_reader_id_idx", "digests", ["reader_id"])
    op.create_table(
        "drafts",
        sa.Column("id", sa.BigInteger(), sa.Identity(), nullable=False),
        sa.Column("reader_id", sa.BigInteger(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.ForeignKeyConstraint(["reader_id"], ["readers.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("drafts_reader_id_idx", "drafts", ["reader_id"])
    op.create_table(
        "events",
        sa.Column("id", sa.BigInteger(), sa.Identity(), nullable=False),
        sa.Column("reader_id", sa.BigInteger(), nullable=False),
        sa.Column("time", sa.DateTime(timezone=True), nullable=False),
        sa.Column("action", sa.String(32), nullable=False),
        sa.Column("post_id", sa.BigInteger()),
        sa.Column("source_id", sa.BigInteger()),
        sa.Column("text", sa.Text()),
        sa.Column("request", sa.Text()),
        sa.Column("context", sa.String(32), nullable=False),
        sa.Column("txid", Xid8(), server_default=sa.text("pg_current_xact_id()"), nullable=False),
        sa.ForeignKeyConstraint(["post_id"], ["posts.id"], ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["reader_id"], ["readers.id"], ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["source_id"], ["sources.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("events_post_id_idx", "events", ["post_id"])
    op.create_index("events_reader_id_action_time_idx", "events", ["reader_id", "action", "time"])
    op.create_index("events_reader_id_post_id_idx", "events", ["reader_id", "post_id"])
    op.create_index(
        "events_reports_idx", "events", ["post_id"], postgresql_where=sa.text("action = 'report'")
    )
    op.create_index(
        "events_source_id_idx",
        "events",
        ["source_id"],
        postgresql_where=sa.text("source_id IS NOT NULL"),
    )
    op.create_index("events_time_idx", "events", ["time"])
    op.create_index("events_txid_idx", "events", ["txid"])
    op.create_table(
        "feed_reports",
        sa.Column("reader_id", sa.BigInteger(), nullable=False),
        sa.Column("source_id", sa.BigInteger(), nullable=False),
        sa.Column("asked_at", sa.DateTime(timezone=True), nullable=False),
        sa.ForeignKeyConstraint(["reader_id"], ["readers.id"], ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["source_id"], ["sources.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("reader_id", "source_id"),
    )
    op.create_table(
        "job_requests",
        sa.Column("reader_id", sa.BigInteger(), nullable=False),
        sa.Column("job", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["reader_id"], ["readers.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("reader_id", "job"),
    )
    op.create_table(
        "models",
        sa.Column("id", sa.BigInteger(), sa.Identity(), nullable=False),
        sa.Column("encoder_id", sa.BigInteger(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("trial", postgresql.JSONB(), nullable=False),
        sa.Column("artefact", sa.LargeBinary()),
        sa.Column("networks_id", sa.BigInteger()),
        sa.Column("was_rolled_back", sa.Boolean(), server_default=sa.false(), nullable=False),
        sa.Column("last_event_id", sa.BigInteger()),
        sa.ForeignKeyConstraint(["encoder_id"], ["encoders.id"], ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["networks_id"], ["networks.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_table(
        "outbox",
        sa.Column("id", sa.BigInteger(), sa.Identity(), nullable=False),
        sa.Column("reader_id", sa.BigInteger(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("facts", postgresql.JSONB(), nullable=False),
        sa.Column("picture", sa.LargeBinary()),
        sa.Column("not_before", sa.DateTime(timezone=True), nullable=False),
        sa.ForeignKeyConstraint(["reader_id"], ["readers.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_table(
        "post_keys",
        sa.Column("source_id", sa.BigInteger(), nullable=False),
        sa.Column("key_digest", sa.LargeBinary(), nullable=False),
        sa.Column("post_id", sa.BigInteger()),
        sa.ForeignKeyConstraint(["post_id"], ["posts.id"], ondelete="SET NULL"),
        sa.ForeignKeyConstraint(["source_id"], ["sources.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("source_id", "key_digest"),
    )
    op.create_index("post_keys_post_id_idx", "post_keys", ["post_id"])
    op.create_table(
        "vectors",
        sa.Column("post_id", sa.BigInteger(), nullable=False),
        sa.Column("encoder_id", sa.BigInteger(), nullable=False),
        sa.Column("vector", HALFVEC(), nullable=False),
        sa.Column("story", sa.BigInteger(), nullable=False),
        sa.Column("language", sa.Text()),
        sa.Column("is_advert", sa.Boolean(), server_default=sa.false(), nullable=False),
        sa.Column("own_title", sa.Text()),
        sa.Column("own_text", sa.Text()),
        sa.Column("txid", Xid8(), server_default=sa.text("pg_current_xact_id()"), nullable=False),
        sa.ForeignKeyConstraint(["encoder_id"], ["encoders.id"], ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["post_id"], ["posts.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("post_id", "encoder_id"),
    )
    op.create_index("vectors_txid_idx", "vectors", ["txid"])
    op.create_table(
        "cards",
        sa.Column("id", sa.BigInteger(), sa.Identity(), nullable=False),
        sa.Column("reader_id", sa.BigInteger(), nullable=False),
        sa.Column("post_id", sa.BigInteger(), nullable=False),
        sa.Column("motive", sa.String(32), nullable=False),
        sa.Column("interest", sa.Text()),
        sa.Column("candidate_source", sa.Text(), nullable=False),
        sa.Column("model", sa.Text(), nullable=False),
        sa.Column("other_motives", postgresql.ARRAY(sa.Text()), nullable=False),
        sa.Column("similar_post_id", sa.BigInteger()),
        sa.Column("also_in", sa.Integer(), nullable=False),
        sa.Column("message_id", sa.BigInteger()),
        sa.Column("was_refused", sa.Boolean(), server_default=sa.false(), nullable=False),
        sa.Column("caused_by", sa.BigInteger()),
        sa.Column("answered_by", sa.BigInteger()),
        sa.Column("context", sa.String(32), nullable=False),
        sa.Column("digest_id", sa.BigInteger()),
        sa.Column("experiment_id", sa.BigInteger()),
        sa.Column("arm", sa.String(32)),
        sa.ForeignKeyConstraint(["digest_id"], ["digests.id"], ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["experiment_id"], ["experiments.id"], ondelete="SET NULL"),
        sa.ForeignKeyConstraint(["post_id"], ["posts.id"], ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["reader_id"], ["readers.id"], ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["similar_post_id"], ["posts.id"], ondelete="SET NULL"),
        sa.PrimaryKeyConstraint("id"),
        sa.UniqueConstraint("reader_id", "post_id"),
    )
    op.create_index("cards_digest_id_idx", "cards", ["digest_id"])
    op.create_index("cards_experiment_id_reader_id_idx", "cards", ["experiment_id", "reader_id"])
    op.create_index("cards_post_id_idx", "cards", ["post_id"])
    op.create_index("cards_reader_id_caused_by_idx", "cards", ["reader_id", "caused_by"])
    op.create_index("cards_reader_id_message_id_idx", "cards", ["reader_id", "message_id"])
    op.create_index("cards_similar_post_id_idx", "cards", ["similar_post_id"])
    op.create_table(
        "tuned_vectors",
        sa.Column("post_id", sa.BigInteger(), nullable=False),
        sa.Column("networks_id", sa.BigInteger(), nullable=False),
        sa.Column("encoder_id", sa.BigInteger(), nullable=False),
        sa.Column("vector", HALFVEC(), nullable=False),
        sa.ForeignKeyConstraint(["networks_id"], ["networks.id"], ondelete="CASCADE"),
        sa.ForeignKeyConstraint(
            ["post_id", "encoder_id"], ["vectors.post_id", "vectors.encoder_id"], ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("post_id", "networks_id"),
    )
