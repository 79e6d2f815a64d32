import asyncio
import subprocess
from datetime import timedelta
from unittest.mock import AsyncMock

import numpy as np
import pytest

from jobs.digest import DigestJob
from tests.support.factories import logs
from tests.support.rows import AWKWARD_TEXT, ask, cells, connected, definitions, filled
from winnow.app.commands import backup as commands
from winnow.app.settings import Settings
from winnow.app.wiring.database import open_database
from winnow.db.accounts import readers
from winnow.db.backup import backup_file, restore
from winnow.db.backup.pg_dump import split_password
from winnow.db.content import vector_index
from winnow.db.database import connect
from winnow.db.interactions import digests
from winnow.db.operations import outbox
from winnow.db.operations.outbox import Notice, NoticeKind
from winnow.db.pgserver.programs import program
from winnow.db.schema import revisions
from winnow.domain.clock import system_clock
from winnow.domain.errors import WinnowError
from winnow.domain.notifications import Cadence, NotificationSchedule

INDICES = "SELECT count(*) FROM pg_indexes WHERE indexdef LIKE '%hnsw%'"


@pytest.fixture(scope="module")
async def original(new_database_url):
    return await with_nothing_to_repeat(await filled(await new_database_url()))


@pytest.fixture(scope="module")
async def saved(original, tmp_path_factory):
    return await back_up(original, tmp_path_factory.mktemp("saved") / "my backup")


@pytest.fixture
async def occupied(new_database_url):
    url = await new_database_url()
    await ask(url, "INSERT INTO bans VALUES (7)")
    return url


@pytest.fixture
def put_back(tmp_path):
    def run(path, url, *, replace=False):
        return commands.restore(
            Settings(database_url=url, data_dir=tmp_path), path, replace=replace
        )

    return run


async def with_nothing_to_repeat(url):
    await ask(url, f"UPDATE outbox SET kind = '{NoticeKind.CHANNEL_REQUEST}'")
    await ask(url, "UPDATE readers SET digest_due_at = '8000-01-01'")
    return url


async def back_up(url, path):
    await commands.backup(Settings(database_url=url), path)
    return path


async def test_every_table_survives_the_way_to_the_embedded_server_and_back(
    original, saved, new_database_url, put_back, tmp_path
):
    embedded = Settings(data_dir=tmp_path)
    await commands.restore(embedded, saved, replace=False)
    await commands.backup(embedded, None)
    (second,) = (tmp_path / "backups").iterdir()
    await put_back(second, url := await new_database_url("template0"))

    assert ("posts", "text", AWKWARD_TEXT) in await cells(url)
    assert await cells(url) == await cells(original)
    assert await definitions(url) == await definitions(original)
    assert await ask(url, "INSERT INTO encoders (name) VALUES ('next') RETURNING id") == 2
    assert saved.stat().st_mode & 0o777 == second.stat().st_mode & 0o777 == 0o600


async def test_a_restored_bot_ranks_with_the_same_model(
    database, new_database_url, put_back, tmp_path, monkeypatch
):
    async def feed(database):
        async with logs.started(database) as recommender:
            return await recommender.page(1, 10, None)

    monkeypatch.setattr(backup_file, "BATCH_BYTES", 5000)
    await logs.store(database, logs.interactions(logs.likes_old_posts))
    async with logs.running(database):
        await logs.retrain(database)
        await back_up(database.url, tmp_path / "file")
    await put_back(tmp_path / "file", url := await new_database_url())
    async with connect(url) as restored:
        picks = await feed(restored)
    assert [pick.model for pick in picks] == ["model 1"] * 10
    assert picks == await feed(database)


async def test_what_may_have_been_sent_since_the_backup_is_not_sent_again(
    database, new_database_url, put_back, tmp_path
):
    now = system_clock()
    async with database.transaction() as tx:
        reader = await readers.admit(tx, 1, "en", now)
        schedule = NotificationSchedule(cadence=Cadence.DAILY, digest_hour=now.hour)
        await readers.set_notifications(tx, reader.id, schedule, now - timedelta(hours=2))
        for kind in NoticeKind:
            await outbox.put(tx, Notice(reader.id, kind, {}), now)
    await put_back(await back_up(database.url, tmp_path / "file"), url := await new_database_url())

    recommender = AsyncMock()
    async with connect(url) as restored:
        await DigestJob(restored, recommender, lambda: now).run()
        async with restored.transaction() as tx:
            (next_one,) = await digests.due(tx, now + timedelta(days=1))
    recommender.page.assert_not_called()
    assert next_one.since == schedule.next_digest(now)
    assert await ask(url, "SELECT array_agg(kind) FROM outbox") == [NoticeKind.CHANNEL_REQUEST]


async def test_another_servers_transaction_ids_and_search_index_stay_behind(
    new_database_url, put_back, tmp_path
):
    source = await filled(await new_database_url())
    tables = ("sources", "vectors", "events", "erasures")
    for table in tables:
        await ask(source, f"UPDATE {table} SET txid = '9000000000'")
    await ask(source, f"CREATE INDEX {vector_index.INDEX_PREFIX}1 ON vectors (story)")
    await put_back(await back_up(source, tmp_path / "file"), url := await new_database_url())
    for table in tables:
        is_past = f"SELECT pg_visible_in_snapshot(txid, pg_current_snapshot()) FROM {table}"
        assert await ask(url, is_past)
    assert await ask(url, INDICES) == 0


async def test_a_backup_neither_waits_for_a_writer_nor_holds_its_work(occupied, tmp_path):
    async with connected(occupied) as writer, writer.transaction():
        await writer.execute("INSERT INTO bans VALUES (8)")
        await back_up(occupied, tmp_path / "file")
    (bans,) = backup_file.contents(tmp_path / "file", "--table=bans")
    assert bans.data == b"7\n"


async def test_an_ordinary_role_restores_into_its_own_schema_and_backs_up(
    original, saved, new_database_url, put_back, tmp_path
):
    admin = await new_database_url("template0")
    for statement in ("EXTENSION vector", "ROLE tenant LOGIN", "SCHEMA AUTHORIZATION tenant"):
        await ask(admin, f"CREATE {statement}")
    url = admin.replace("//winnow@", "//tenant:p%40ss@")
    await put_back(saved, url)
    await put_back(await back_up(url, tmp_path / "file"), url, replace=True)
    assert await cells(url) == await cells(original)


async def test_data_is_replaced_only_on_request_and_can_be_had_back(
    original, saved, occupied, put_back, tmp_path
):
    before = await cells(occupied)
    with pytest.raises(WinnowError, match="add --replace"):
        await put_back(saved, occupied)
    assert await cells(occupied) == before

    await put_back(saved, occupied, replace=True)
    assert await cells(occupied) == await cells(original)
    (safety,) = (tmp_path / "backups").glob("before-restore-*")
    await put_back(safety, occupied, replace=True)
    assert {one for one in await cells(occupied) if one[0] != "revocations"} == before


async def test_nothing_is_replaced_if_it_cannot_be_saved_first(saved, occupied, put_back, tmp_path):
    (tmp_path / "backups").touch()
    with pytest.raises(WinnowError, match="WINNOW_DATA_DIR"):
        await put_back(saved, occupied, replace=True)
    assert {one for one in await cells(occupied) if one[0] != "revocations"} == {
        ("bans", "telegram_id", "7")
    }


async def test_a_restore_that_is_cut_short_changes_nothing(saved, occupied, put_back, monkeypatch):
    async def lose_the_connection(tx):
        await tx.exec_driver_sql("SELECT pg_terminate_backend(pg_backend_pid())")

    monkeypatch.setattr(restore, "_adopt_rows", lose_the_connection)
    with pytest.raises(WinnowError, match="Postgres has failed"):
        await put_back(saved, occupied, replace=True)
    assert {one for one in await cells(occupied) if one[0] != "revocations"} == {
        ("bans", "telegram_id", "7")
    }


async def test_a_database_in_use_is_not_restored(saved, occupied, put_back, monkeypatch):
    monkeypatch.setattr(restore, "GRACE_TENTHS", 2)
    async with open_database(Settings(database_url=occupied)):
        with pytest.raises(WinnowError, match="in use"):
            await put_back(saved, occupied, replace=True)
    assert {one for one in await cells(occupied) if one[0] != "revocations"} == {
        ("bans", "telegram_id", "7")
    }


async def test_a_backup_with_any_byte_changed_or_missing_is_refused(
    saved, occupied, put_back, tmp_path
):
    whole = saved.read_bytes()
    for place in np.random.default_rng(0).integers(5, len(whole), 5):
        changed = whole[:place] + bytes([whole[place] ^ 1]) + whole[place + 1 :]
        for damaged in (changed, whole[:place]):
            (tmp_path / "file").write_bytes(damaged)
            with pytest.raises(WinnowError, match="damaged or cut short"):
                await put_back(tmp_path / "file", occupied, replace=True)


async def test_what_is_no_backup_is_refused(occupied, put_back, tmp_path):
    (tmp_path / "empty").touch()
    (tmp_path / "notes").write_text("DROP TABLE bans;")
    dump = [program("pg_dump"), "--format=custom", f"--file={tmp_path / 'foreign'}", occupied]
    await asyncio.to_thread(subprocess.run, dump, check=True)
    for name, said in [
        ("missing", "No such file"),
        ("empty", "not a backup"),
        ("notes", "not a backup"),
        (".", "not a backup"),
        ("foreign", "did not make it"),
    ]:
        with pytest.raises(WinnowError, match=said):
            await put_back(tmp_path / name, occupied, replace=True)


async def test_a_newer_backup_is_refused_but_a_newer_database_can_be_taken_back(
    original, saved, occupied, put_back, tmp_path
):
    await ask(occupied, "UPDATE alembic_version SET version_num = '9999'")
    await ask(occupied, "CREATE TABLE future (reader_id bigint REFERENCES readers)")
    await put_back(saved, occupied, replace=True)
    assert await definitions(occupied) == await definitions(original)
    (newer,) = (tmp_path / "backups").iterdir()
    with pytest.raises(WinnowError, match=r"newer Winnow \(schema 9999\)"):
        await put_back(newer, occupied, replace=True)


async def test_an_older_backup_is_migrated(original, new_database_url, put_back, tmp_path):
    old = await filled(await new_database_url("template0"), revisions()[0])
    await with_nothing_to_repeat(old)
    await put_back(await back_up(old, tmp_path / "file"), url := await new_database_url())
    assert await cells(url) >= await cells(old)
    assert await definitions(url) == await definitions(original)


async def test_an_operators_own_table_does_not_spoil_a_backup(
    occupied, new_database_url, put_back, tmp_path, caplog
):
    await ask(occupied, "CREATE TABLE notes AS SELECT 1 AS id")
    await ask(occupied, "ALTER TABLE notes ADD serial serial")
    await put_back(await back_up(occupied, tmp_path / "file"), url := await new_database_url())
    assert await cells(url) == {("bans", "telegram_id", "7")}
    assert "Leaving out rows of notes" in caplog.text


async def test_only_a_backup_is_overwritten_and_only_by_a_whole_one(
    occupied, new_database_url, tmp_path
):
    (tmp_path / "notes").write_text("mine")
    with pytest.raises(WinnowError, match="exists and is not a backup"):
        await back_up(occupied, tmp_path / "notes")
    with pytest.raises(WinnowError, match="No such file"):
        await back_up(occupied, tmp_path / "no" / "folder")
    with pytest.raises(WinnowError, match="nothing to back up"):
        await back_up(await new_database_url("template0"), tmp_path / "file")

    await back_up(occupied, tmp_path / "file")
    good = (await back_up(occupied, tmp_path / "file")).read_bytes()
    await ask(occupied, "CREATE ROLE guest LOGIN")
    await ask(occupied, "GRANT SELECT ON alembic_version TO guest")
    with pytest.raises(WinnowError, match="permission denied") as failure:
        await back_up(occupied.replace("//winnow@", "//guest:hunter2@"), tmp_path / "file")
    assert "hunter2" not in str(failure.value)
    assert (tmp_path / "file").read_bytes() == good
    assert {path.name for path in tmp_path.iterdir()} == {"file", "notes"}


async def test_a_newer_server_needs_the_systems_pg_dump_which_gets_the_password_unseen(
    occupied, tmp_path, monkeypatch
):
    url = occupied.replace("@", ":hunter2@")
    monkeypatch.setattr("winnow.db.backup.pg_dump.MAJOR_VERSION", 17)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(WinnowError, match="Install the client programs of PostgreSQL 18"):
        await back_up(url, tmp_path / "file")
    (tmp_path / "pg_dump").write_text('#!/bin/sh\necho "$PGPASSWORD; $*" >&2; exit 1')
    (tmp_path / "pg_dump").chmod(0o700)
    with pytest.raises(WinnowError, match=r"^hunter2; (?!.*hunter2).*sslmode=disable"):
        await back_up(url, tmp_path / "file")


@pytest.mark.parametrize(
    ("url", "bare", "password"),
    [
        ("postgres://ann:a%40b:c@h:1,i:2/db", "postgresql://ann@h:1,i:2/db?", "a@b:c"),
        ("postgresql://h/db?password=a%26b&user=ann", "postgresql://h/db?user=ann", "a&b"),
        ("postgresql:///db?host=/a b&jit=off", "postgresql:///db?host=%2Fa%20b", None),
    ],
)
def test_no_password_is_left_for_the_command_line(url, bare, password):
    assert split_password(url) == (bare, password)
