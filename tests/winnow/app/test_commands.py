import asyncio
import json
import os
import sys
from subprocess import PIPE

import pytest

from tests.support.paths import ROOT
from tests.support.rows import ask, connected
from tests.support.topic_encoder import TopicEncoder
from tests.support.web_server import WebServer, rss
from winnow.app.commands import train, transfer
from winnow.app.commands.demo import demo
from winnow.app.commands.run import run
from winnow.app.settings import Settings, as_environment
from winnow.app.wiring import ranking
from winnow.app.wiring.database import open_database
from winnow.db.database import Lock
from winnow.db.pgserver.shared import embedded_postgres
from winnow.domain.errors import WinnowError
from winnow.ingest.dataset import read_dataset

FEED = rss("Новости", [{"title": "vector<int> & ёж", "link": "https://a.test/1"}] * 2)


async def winnow(*arguments, stdout=PIPE, **settings):
    env = os.environ | {f"WINNOW_{name.upper()}": value for name, value in settings.items()}
    env |= {"PYTHONPATH": str(ROOT), "LC_ALL": "C"}
    process = await asyncio.create_subprocess_exec(
        sys.executable, "-m", "winnow", *arguments, env=env, stdout=stdout, stderr=PIPE
    )
    output, errors = await process.communicate()
    return process.returncode, (output or b"").decode(), errors.decode()


async def test_run_without_a_token_says_how_to_get_one():
    code, _, errors = await winnow("run")
    assert code == 1
    assert "@BotFather" in errors


async def test_a_malformed_token_is_not_sent_or_shown():
    async with WebServer() as telegram:
        with pytest.raises(WinnowError, match="WINNOW_BOT_TOKEN should look like") as failure:
            await run(Settings(telegram_api_url=telegram.url(), bot_token="hunter2"))
    assert telegram.requests == []
    assert "hunter2" not in str(failure.value)


async def test_inspect_prints_a_feed_and_stores_nothing(tmp_path):
    async with WebServer() as web:
        web.serve("/feed", FEED)
        own = {"allowed_private_hosts": "127.0.0.1", "data_dir": str(tmp_path / "data")}
        code, output, _ = await winnow("inspect", web.url("/feed"), **own)
    records = [json.loads(line) for line in output.splitlines()]
    assert code == 0
    assert [(one["source"], one["title"]) for one in records] == [
        ("Новости", "vector<int> & ёж")
    ] * 2
    assert not (tmp_path / "data").exists()


@pytest.mark.parametrize("command", ["inspect", "export"])
async def test_a_closed_pipe_ends_a_command_quietly(tmp_path, new_database_url, command):
    (tmp_path / "inspect").write_bytes(FEED)
    reading, writing = os.pipe()
    os.close(reading)
    url = await new_database_url()
    _, _, errors = await winnow(command, tmp_path / command, stdout=writing, database_url=url)
    os.close(writing)
    assert errors == ""


async def test_backup_and_restore_from_the_shell_leave_only_private_files(tmp_path):
    tmp_path.chmod(0o755)
    async with open_database(Settings(data_dir=tmp_path)) as database:
        await ask(database.url, "INSERT INTO bans VALUES (7)")
        _, path, _ = await winnow("backup", data_dir=str(tmp_path))
    code, _, errors = await winnow("restore", path.strip(), data_dir=str(tmp_path))
    assert (code, errors.count("\n")) == (1, 1)
    code, output, _ = await winnow("restore", path.strip(), "--replace", data_dir=str(tmp_path))
    assert code == 0
    assert "before-restore" in output
    assert not any(path.stat().st_mode & 0o077 for path in (tmp_path, *tmp_path.glob("backups/*")))


async def test_an_outage_ends_a_command_with_one_line(new_database_url, tmp_path):
    url = await new_database_url()
    end_the_waiting = "SELECT pg_terminate_backend(pid) FROM pg_locks WHERE NOT granted"
    async with connected(url) as connection, connection.transaction():
        await connection.execute("LOCK posts")
        export = asyncio.create_task(winnow("export", tmp_path / "set", database_url=url))
        while not (export.done() or await connection.fetchval(end_the_waiting)):  # noqa: ASYNC110
            await asyncio.sleep(0.05)
    code, _, errors = await export
    assert (code, errors.count("\n")) == (1, 1)
    assert errors.startswith("Postgres has failed: ")


async def test_the_doctor_of_a_bot_with_a_worker_needs_no_torch(database, monkeypatch):
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")
    async with WebServer() as web:
        remote = {"worker_url": web.url("/"), "worker_secret": "x" * 16}
        _, output, imports = await winnow("doctor", database_url=database.url, **remote)
    assert "worker: Something other than a worker answered 404" in output
    assert "aiogram" in imports.split()
    assert "torch" not in imports.split()


async def test_import_reports_a_bad_path_and_takes_the_rest(
    tmp_path, new_database_url, monkeypatch, capsys
):
    loads = []

    def load_encoder(name, device):
        loads.append(name)
        return TopicEncoder()

    monkeypatch.setattr(ranking, "load_encoder", load_encoder)
    settings = Settings(database_url=await new_database_url(), encoder="test")
    feed, opml, missing = tmp_path / "feed.xml", tmp_path / "list.opml", tmp_path / "missing.xml"
    feed.write_bytes(FEED)
    opml.write_text('<opml><outline xmlUrl="https://a.test/"/><outline xmlUrl="ftp://b"/></opml>')

    with pytest.raises(WinnowError, match="1 of 3 paths"):
        await transfer.import_paths(settings, [missing, feed, opml], shift_to_now=False)
    output, errors = capsys.readouterr()
    assert "1 posts, 1 new" in output
    assert "2 feeds, 1 new" in output
    assert f"Cannot read {missing}" in errors

    await transfer.import_paths(settings, [feed, opml], shift_to_now=False)
    assert capsys.readouterr().out.count(", 0 new") == 2
    assert loads == ["test"]

    await transfer.export(settings, tmp_path / "set")
    assert [post.title for post in read_dataset(tmp_path / "set").posts] == ["vector<int> & ёж"]


async def test_the_demo_is_not_reset_under_another_process(tmp_path):
    with (
        embedded_postgres(tmp_path / "demo" / "postgres"),
        pytest.raises(WinnowError, match="Another Winnow is using"),
    ):
        await demo(Settings(data_dir=tmp_path), "en", reset=True)


async def test_train_runs_alone_and_says_how_it_ended(database, monkeypatch, capsys):
    monkeypatch.setattr(train, "load_encoder", lambda *_: TopicEncoder())
    settings = Settings(database_url=database.url)
    async with database.claim(Lock.TRAINING):
        with pytest.raises(WinnowError, match="already training"):
            await train.train(settings, keep_networks=False)
    await train.train(settings, keep_networks=False)
    assert "Too little data" in capsys.readouterr().out


def test_settings_pass_to_another_process_unchanged(monkeypatch):
    settings = Settings(
        admin_ids={1, 2}, llm_url="http://127.0.0.1:1/v1", llm_key="hunter2", train_hours=0.5
    )
    for name, value in as_environment(settings).items():
        monkeypatch.setenv(name, value)
    assert Settings() == settings
