from typing import Any

import sqlalchemy as sa
from pgvector.sqlalchemy import HALFVEC
from sqlalchemy.dialects.postgresql import ARRAY, JSONB, TSVECTOR

from winnow.db.columns import Time, choice, written_by
from winnow.domain.cards import Reason
from winnow.domain.events import Action, Surface
from winnow.domain.experiments import Arm, ExperimentMethod, Variant
from winnow.domain.notifications import Cadence, NotificationSchedule
from winnow.domain.posts import Review
from winnow.domain.sources import SourceKind, Visibility

TEXT_SEARCH = "'russian'"
"""It also stems words in Latin letters, as English."""

# Postgres's own default names, so that migrations need not spell them out.
metadata = sa.MetaData(
    naming_convention={
        "pk": "%(table_name)s_pkey",
        "fk": "%(table_name)s_%(column_0_N_name)s_fkey",
        "uq": "%(table_name)s_%(column_0_N_name)s_key",
        "ix": "%(table_name)s_%(column_0_N_name)s_idx",
    }
)


def _id() -> sa.Column[int]:
    return sa.Column("id", sa.BigInteger, sa.Identity(), primary_key=True)


def _part_of(name: str, table: str, **options: Any) -> sa.Column[int]:
    """A reference whose row is deleted along with the row that it names."""
    options.setdefault("nullable", False)
    return sa.Column(
        name, sa.BigInteger, sa.ForeignKey(f"{table}.id", ondelete="CASCADE"), **options
    )


def _mention(name: str, table: str, **options: Any) -> sa.Column[int]:
    """A reference whose row outlives the row that it names."""
    return sa.Column(
        name, sa.BigInteger, sa.ForeignKey(f"{table}.id", ondelete="SET NULL"), **options
    )


def _flag(name: str) -> sa.Column[bool]:
    return sa.Column(name, sa.Boolean, nullable=False, server_default=sa.false())


def _notification_setting(name: str, kind: Any = sa.Integer) -> sa.Column[Any]:
    return sa.Column(
        name, kind, nullable=False, server_default=str(getattr(NotificationSchedule(), name))
    )


datasets = sa.Table("datasets", metadata, _id(), sa.Column("shift", sa.Interval, nullable=False))

readers = sa.Table(
    "readers",
    metadata,
    _id(),
    sa.Column("telegram_id", sa.BigInteger, unique=True),
    # Imported readers have these two in place of a Telegram id.
    _part_of("dataset_id", "datasets", nullable=True),
    sa.Column("alias", sa.Text),
    sa.Column("name", sa.Text),
    sa.Column("telegram_language", sa.Text),
    sa.Column("chosen_language", sa.Text),
    _flag("is_owner"),
    _flag("has_blocked_bot"),
    _flag("replaces_cards"),
    sa.Column("time_zone", sa.Text),
    _notification_setting("cadence", choice(Cadence)),
    *map(_notification_setting, ("digest_hour", "digest_weekday", "quiet_from", "quiet_until")),
    sa.Column("paused_until", Time),
    sa.Column("digest_due_at", Time, index=True),
    sa.Column("digest_attempts", sa.SmallInteger),
    sa.Column("awaiting", sa.Text),
    sa.Column("joined_at", Time, nullable=False),
    sa.UniqueConstraint("dataset_id", "alias"),
)

bans = sa.Table(
    "bans", metadata, sa.Column("telegram_id", sa.BigInteger, primary_key=True, autoincrement=False)
)

erasures = sa.Table(
    "erasures",
    metadata,
    _id(),
    sa.Column("reader_id", sa.BigInteger, nullable=False),
    sa.Column("time", Time, nullable=False),
    _flag("is_in_models"),
    # It changed only what this reader gets, so the other readers' caches still hold.
    _flag("is_personal"),
    written_by(),
)

revocations = sa.Table(
    "revocations",
    metadata,
    sa.Column("digest", sa.LargeBinary, primary_key=True),
    sa.Column("stands", sa.Boolean, nullable=False),
    sa.Column("time", Time, nullable=False),
)

invites = sa.Table(
    "invites",
    metadata,
    sa.Column("token_digest", sa.LargeBinary, primary_key=True),
    _flag("makes_owner"),
    sa.Column("expires_at", Time, nullable=False),
)

drafts = sa.Table(
    "drafts",
    metadata,
    _id(),
    _part_of("reader_id", "readers", index=True),
    sa.Column("text", sa.Text, nullable=False),
    sa.Column("created_at", Time, nullable=False),
)

sources = sa.Table(
    "sources",
    metadata,
    _id(),
    sa.Column("kind", choice(SourceKind), nullable=False),
    sa.Column("title", sa.Text, nullable=False),
    sa.Column("audience", choice(Visibility), nullable=False),
    # The title is then the host's name, and a reader sees the label that they gave it.
    _flag("is_untitled"),
    written_by(),
)

# Every address that stands for a source. A feed that has moved is polled at another: see `feeds`.
source_addresses = sa.Table(
    "source_addresses",
    metadata,
    sa.Column("address_digest", sa.LargeBinary, primary_key=True),
    _part_of("source_id", "sources", index=True),
)

feeds = sa.Table(
    "feeds",
    metadata,
    _part_of("source_id", "sources", primary_key=True),
    sa.Column("address", sa.Text, nullable=False),
    sa.Column("lands_on_digest", sa.LargeBinary, index=True),
    sa.Column("etag", sa.Text),
    sa.Column("last_modified", sa.Text),
    sa.Column("fetched_at", Time),
    sa.Column("next_poll_at", Time, nullable=False, index=True),
    sa.Column("failures", sa.Integer, nullable=False, server_default="0"),
    sa.Column("failing_since", Time),
    _flag("is_known_dead"),
    sa.Column("fault", sa.Text),
    sa.Column("http_status", sa.Integer),
)

# Readers who wait to hear how the first poll of a feed went.
feed_reports = sa.Table(
    "feed_reports",
    metadata,
    _part_of("reader_id", "readers", primary_key=True),
    _part_of("source_id", "sources", primary_key=True),
    sa.Column("asked_at", Time, nullable=False),
)

channels = sa.Table(
    "channels",
    metadata,
    _part_of("source_id", "sources", primary_key=True),
    sa.Column("chat_id", sa.BigInteger, nullable=False, unique=True),
    sa.Column("owner_telegram_id", sa.BigInteger, nullable=False),
    sa.Column("agreed_at", Time),
)

album_captions = sa.Table(
    "album_captions",
    metadata,
    _part_of("source_id", "sources", primary_key=True),
    sa.Column("album", sa.Text, primary_key=True),
    sa.Column("message_id", sa.BigInteger, primary_key=True),
    sa.Column("text", sa.Text, nullable=False),
    sa.Column("stored_at", Time, nullable=False),
)

greeted_groups = sa.Table(
    "greeted_groups",
    metadata,
    sa.Column("chat_id", sa.BigInteger, primary_key=True, autoincrement=False),
)

posts = sa.Table(
    "posts",
    metadata,
    _id(),
    _part_of("source_id", "sources", index=True),
    _part_of("dataset_id", "datasets", nullable=True),
    sa.Column("title", sa.Text, nullable=False),
    sa.Column("text", sa.Text, nullable=False),
    sa.Column("url", sa.Text),
    sa.Column("content_digest", sa.LargeBinary, nullable=False),
    sa.Column("published_at", Time, nullable=False, index=True),
    sa.Column("stored_at", Time, nullable=False, index=True),
    sa.Column("review", choice(Review)),
    sa.Column(
        "words",
        TSVECTOR,
        sa.Computed(
            f"strip(to_tsvector({TEXT_SEARCH}, translate(title || ' ' || text, 'ёЁ', 'еЕ')))",
            persisted=True,
        ),
    ),
    sa.Index(None, "words", postgresql_using="gin"),
    sa.Index(None, "review", postgresql_where=sa.text("review IS NOT NULL")),
)

# A key whose post is gone is a tombstone: it stops a pruned post from coming back.
post_keys = sa.Table(
    "post_keys",
    metadata,
    _part_of("source_id", "sources", primary_key=True),
    sa.Column("key_digest", sa.LargeBinary, primary_key=True),
    _mention("post_id", "posts", index=True),
)

encoders = sa.Table(
    "encoders", metadata, _id(), sa.Column("name", sa.Text, nullable=False, unique=True)
)

vectors = sa.Table(
    "vectors",
    metadata,
    _part_of("post_id", "posts", primary_key=True),
    _part_of("encoder_id", "encoders", primary_key=True),
    sa.Column("vector", HALFVEC(), nullable=False),
    sa.Column("story", sa.BigInteger, nullable=False),
    sa.Column("language", sa.Text),
    _flag("is_advert"),
    # What was embedded, where stripping the source's boilerplate made it differ from the post.
    sa.Column("own_title", sa.Text),
    sa.Column("own_text", sa.Text),
    written_by(),
)

events = sa.Table(
    "events",
    metadata,
    _id(),
    _part_of("reader_id", "readers"),
    sa.Column("time", Time, nullable=False, index=True),
    sa.Column("action", choice(Action), nullable=False),
    _part_of("post_id", "posts", nullable=True, index=True),
    _part_of("source_id", "sources", nullable=True),
    sa.Column("text", sa.Text),
    sa.Column("request", sa.Text),
    sa.Column("context", choice(Surface), nullable=False),
    written_by(),
    sa.Index(None, "reader_id", "post_id"),
    sa.Index(None, "reader_id", "action", "time"),
    sa.Index(None, "source_id", postgresql_where=sa.text("source_id IS NOT NULL")),
    sa.Index("events_reports_idx", "post_id", postgresql_where=sa.text("action = 'report'")),
)

digests = sa.Table(
    "digests",
    metadata,
    _id(),
    _part_of("reader_id", "readers", index=True),
    sa.Column("made_at", Time, nullable=False),
)

experiments = sa.Table(
    "experiments",
    metadata,
    _id(),
    sa.Column("variant", choice(Variant), nullable=False),
    sa.Column("method", choice(ExperimentMethod), nullable=False),
    sa.Column("percent", sa.Integer, nullable=False),
    sa.Column("started_at", Time, nullable=False),
    sa.Column("ended_at", Time),
    # So that only one can be running.
    sa.Index(
        None,
        "ended_at",
        unique=True,
        postgresql_nulls_not_distinct=True,
        postgresql_where=sa.text("ended_at IS NULL"),
    ),
)

cards = sa.Table(
    "cards",
    metadata,
    _id(),
    _part_of("reader_id", "readers"),
    _part_of("post_id", "posts", index=True),
    sa.Column("motive", choice(Reason), nullable=False),
    sa.Column("interest", sa.Text),
    sa.Column("candidate_source", sa.Text, nullable=False),
    sa.Column("model", sa.Text, nullable=False),
    sa.Column("other_motives", ARRAY(sa.Text), nullable=False),
    _mention("similar_post_id", "posts", index=True),
    sa.Column("also_in", sa.Integer, nullable=False),
    sa.Column("message_id", sa.BigInteger),
    _flag("was_refused"),
    # Inbox ids, which let a replayed update see what it has done already.
    sa.Column("caused_by", sa.BigInteger),
    sa.Column("answered_by", sa.BigInteger),
    sa.Column("context", choice(Surface), nullable=False),
    _part_of("digest_id", "digests", nullable=True, index=True),
    _mention("experiment_id", "experiments"),
    sa.Column("arm", choice(Arm)),
    sa.Index(None, "experiment_id", "reader_id"),
    sa.UniqueConstraint("reader_id", "post_id"),
    sa.Index(None, "reader_id", "message_id"),
    sa.Index(None, "reader_id", "caused_by"),
    sa.Index("cards_refused_idx", "reader_id", postgresql_where=sa.text("was_refused")),
)

networks = sa.Table(
    "networks",
    metadata,
    _id(),
    _part_of("encoder_id", "encoders"),
    sa.Column("created_at", Time, nullable=False),
    sa.Column("admissions", JSONB, nullable=False),
    sa.Column("cut", sa.Double, nullable=False),
    sa.Column("early", sa.LargeBinary),
    sa.Column("final", sa.LargeBinary),
    # False until every post has its vector from the tuned encoder, if there is one.
    _flag("is_ready"),
)

tuned_vectors = sa.Table(
    "tuned_vectors",
    metadata,
    sa.Column("post_id", sa.BigInteger, primary_key=True),
    _part_of("networks_id", "networks", primary_key=True),
    sa.Column("encoder_id", sa.BigInteger, nullable=False),
    sa.Column("vector", HALFVEC(), nullable=False),
    sa.ForeignKeyConstraint(
        ["post_id", "encoder_id"], [vectors.c.post_id, vectors.c.encoder_id], ondelete="CASCADE"
    ),
)

# With these, a bot that has lost its worker still knows what a reader's phrases mean.
phrase_vectors = sa.Table(
    "phrase_vectors",
    metadata,
    _part_of("reader_id", "readers", primary_key=True),
    _part_of("encoder_id", "encoders", primary_key=True),
    sa.Column("phrase", sa.Text, primary_key=True),
    sa.Column("vector", HALFVEC(), nullable=False),
)

models = sa.Table(
    "models",
    metadata,
    _id(),
    _part_of("encoder_id", "encoders"),
    sa.Column("created_at", Time, nullable=False),
    sa.Column("trial", JSONB, nullable=False),
    sa.Column("artefact", sa.LargeBinary),
    _part_of("networks_id", "networks", nullable=True),
    _flag("was_rolled_back"),
    # Where the log ended. Not a time, since imported events are new and yet old.
    sa.Column("last_event_id", sa.BigInteger),
)

job_requests = sa.Table(
    "job_requests",
    metadata,
    _part_of("reader_id", "readers", primary_key=True),
    sa.Column("job", sa.Text, primary_key=True),
)

alerts = sa.Table("alerts", metadata, sa.Column("trouble", sa.Text, primary_key=True))

broadcasts = sa.Table(
    "broadcasts",
    metadata,
    _id(),
    sa.Column("text", sa.Text, nullable=False),
    sa.Column("entities", JSONB, nullable=False),
    sa.Column("recipients", sa.Integer),
    sa.Column("stopped_short_of", ARRAY(sa.BigInteger), nullable=False, server_default="{}"),
)

job_runs = sa.Table(
    "job_runs",
    metadata,
    _id(),
    sa.Column("job", sa.Text, nullable=False),
    sa.Column("started_at", Time, nullable=False),
    sa.Column("ended_at", Time),
    sa.Column("outcome", sa.Text),
    sa.Column("error", sa.Text),
)

inbox = sa.Table(
    "inbox",
    metadata,
    _id(),
    sa.Column("update_digest", sa.LargeBinary, nullable=False, unique=True),
    # These two are erased once the update is handled; the hash recognises a second delivery.
    sa.Column("chat_id", sa.BigInteger),
    sa.Column("payload", sa.Text),
    sa.Column("received_at", Time, nullable=False),
    sa.Column("replays", sa.SmallInteger, nullable=False, server_default="0"),
    sa.Index(None, "chat_id", "id", postgresql_where=sa.text("chat_id IS NOT NULL")),
)

webhooks = sa.Table("webhooks", metadata, sa.Column("url_digest", sa.LargeBinary, primary_key=True))

outbox = sa.Table(
    "outbox",
    metadata,
    _id(),
    _part_of("reader_id", "readers"),
    sa.Column("kind", sa.Text, nullable=False),
    sa.Column("facts", JSONB, nullable=False),
    sa.Column("picture", sa.LargeBinary),
    sa.Column("not_before", Time, nullable=False),
)
