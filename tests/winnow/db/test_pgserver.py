import asyncio
import fcntl
import os
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import parse_qs, urlsplit

import asyncpg
import pytest

from tests.support.paths import ROOT
from tests.support.rows import ask, connected, eventually
from winnow.app.settings import Settings
from winnow.app.wiring.database import open_database
from winnow.db.pgserver import server_log, shared
from winnow.db.pgserver.server import STAND_IN_FOR_ROOT
from winnow.db.pgserver.shared import embedded_postgres, erase_embedded_postgres, kept_running
from winnow.domain.errors import WinnowError

needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can act as another user")

HOLD_THE_SERVER = """
import pathlib, sys
from winnow.db.pgserver.shared import embedded_postgres
with embedded_postgres(pathlib.Path(sys.argv[1])):
    print("ready", flush=True)
    sys.stdin.read()
"""


@contextmanager
def other_process(folder):
    command = [sys.executable, "-c", HOLD_THE_SERVER, folder]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, cwd=ROOT, stdin=pipe, stdout=pipe, text=True) as process:
        assert process.stdout.readline() == "ready\n"
        yield process


def program_of_the_servers_user():
    user = STAND_IN_FOR_ROOT if os.geteuid() == 0 else None
    return subprocess.Popen(["cat"], stdin=subprocess.PIPE, user=user)


def pid_file(folder):
    return folder / "cluster" / "postmaster.pid"


def server_pid(folder):
    return int(pid_file(folder).read_text().split()[0])


def orphan_the_server(folder):
    with other_process(folder) as process:
        process.kill()
    return server_pid(folder)


def crash_the_server(folder):
    os.kill(orphan_the_server(folder), signal.SIGKILL)
    with (folder / "server.lock").open() as held_by_its_processes:
        fcntl.flock(held_by_its_processes, fcntl.LOCK_EX)


def host_of(url):
    return Path(parse_qs(urlsplit(url).query)["host"][0])


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """One cluster for the tests that can share it, since making one is the slow part."""
    return tmp_path_factory.mktemp("data") / "postgres"


@pytest.fixture(autouse=True)
def quick_watch(monkeypatch):
    monkeypatch.setattr(shared, "WATCH_SECONDS", 0.05)


async def test_any_path_and_locale_work_and_no_parent_changes(tmp_path, monkeypatch):
    monkeypatch.setenv("LC_ALL", "C")
    monkeypatch.setenv("LANG", "xx_YY.UTF-8")
    parent = tmp_path / "closed"
    parent.mkdir(mode=0o700)
    with embedded_postgres(parent / 'it\'s "my", $HOME `id` 100% данные' / ("x" * 200)) as url:
        assert await ask(url, "SELECT lower('ПОЛИТИКЕ Ё')") == "политике ё"
        stems = "SELECT tsvector_to_array(to_tsvector('russian', '«ПОЛИТИКЕ» — кошки'))"
        assert await ask(url, stems) == ["кошк", "политик"]
    assert parent.stat().st_mode & 0o777 == 0o700
    assert not host_of(url).parent.exists()


async def test_there_is_no_tcp_port_and_the_folder_is_closed(folder):
    folder.mkdir(exist_ok=True)
    folder.chmod(0o777)
    with embedded_postgres(folder) as url:
        assert await ask(url, "SHOW listen_addresses") == ""
        assert folder.stat().st_mode & 0o777 == 0o700


@needs_root
@pytest.mark.parametrize("name", ["short", "needs a link"])
def test_no_other_user_can_connect_or_read(name):
    def can_open(user, path):
        return not subprocess.run(["test", "-e", path], user=user, group=user).returncode

    # Not tmp_path, which is closed to others already.
    with TemporaryDirectory(dir="/tmp") as public:
        Path(public).chmod(0o755)
        folder = Path(public, name)
        with embedded_postgres(folder) as url:
            private = [host_of(url) / ".s.PGSQL.5432", pid_file(folder)]
            private.append(Path(f"/proc/{server_pid(folder)}/cwd/PG_VERSION"))
            assert all(can_open(0, path) for path in private[:2])
            for user in (STAND_IN_FOR_ROOT, 12345):
                assert can_open(user, public)
                assert not any(can_open(user, path) for path in private)


async def test_processes_share_the_server_and_the_last_stops_it(folder):
    with other_process(folder) as first:
        pid = server_pid(folder)
        with embedded_postgres(folder) as url:
            first.communicate()
            assert await ask(url, "SELECT 1") == 1
            assert server_pid(folder) == pid
    assert not pid_file(folder).exists()


def test_an_orphaned_server_is_taken_over(folder):
    pid = orphan_the_server(folder)
    with embedded_postgres(folder):
        assert server_pid(folder) == pid
    assert not pid_file(folder).exists()


async def test_an_orphan_that_refuses_connections_is_restarted(folder):
    """A server refuses in the same way while it starts, recovers, or waits for a client to go."""
    orphan_the_server(folder)
    host = folder / "cluster"
    lingering = await asyncpg.connect(host=str(host), user="winnow", database="postgres")
    os.kill(server_pid(folder), signal.SIGTERM)
    with embedded_postgres(folder) as url:
        assert await ask(url, "SELECT 1") == 1
    lingering.terminate()
    assert not pid_file(folder).exists()


async def test_data_survives_a_crash_whose_pid_now_belongs_to_another_program(folder):
    with embedded_postgres(folder) as url:
        await ask(url, "CREATE TABLE kept AS SELECT 7 AS value")
    crash_the_server(folder)
    with program_of_the_servers_user() as bystander:
        for lock in (pid_file(folder), folder / "cluster" / ".s.PGSQL.5432.lock"):
            lock.write_text(f"{bystander.pid}\n{lock.read_text().split(maxsplit=1)[1]}")
        with embedded_postgres(folder) as url:
            assert await ask(url, "SELECT value FROM kept") == 7
        assert bystander.poll() is None


async def test_a_deleted_socket_comes_back_for_everybody(folder):
    with embedded_postgres(folder) as url:
        (host_of(url) / ".s.PGSQL.5432").unlink()
        with embedded_postgres(folder):
            pass
        assert await ask(url, "SELECT 1") == 1
    assert not pid_file(folder).exists()


def test_the_server_stops_although_its_short_path_was_deleted(tmp_path):
    folder = tmp_path / "needs a link"
    with embedded_postgres(folder) as url:
        shutil.rmtree(host_of(url).parent)
    assert not pid_file(folder).exists()


async def test_erasing_is_refused_while_in_use_and_stops_an_orphan(folder):
    with embedded_postgres(folder) as url:
        await ask(url, "CREATE TABLE doomed ()")
        with pytest.raises(WinnowError, match="Another Winnow is using"):
            erase_embedded_postgres(folder)
    orphan_the_server(folder)
    erase_embedded_postgres(folder)
    with embedded_postgres(folder) as url:
        assert await ask(url, "SELECT to_regclass('doomed')") is None


def test_a_failure_to_start_quotes_the_server(tmp_path):
    (tmp_path / "cluster").mkdir()
    with pytest.raises(WinnowError, match="not a database cluster"), embedded_postgres(tmp_path):
        pass


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGQUIT, signal.SIGINT])
async def test_a_server_that_dies_under_a_command_comes_back_whole(folder, number, caplog):
    async with open_database(Settings(data_dir=folder.parent)) as database:
        await ask(database.url, f"INSERT INTO bans VALUES ({number})")
        async with connected(database.url) as doomed:
            os.kill(server_pid(folder), number)
            with pytest.raises((asyncpg.PostgresError, asyncpg.InterfaceError, OSError)):
                await doomed.execute("SELECT pg_sleep(60)")
        assert await eventually(database.url, f"SELECT true FROM bans WHERE telegram_id = {number}")
    assert caplog.text.count("The embedded Postgres stopped") == 1
    assert not pid_file(folder).exists()


async def test_a_busy_backend_does_not_hold_up_the_restart(folder):
    endless = "DO $$ BEGIN RAISE NOTICE 'busy'; LOOP END LOOP; END $$"
    with embedded_postgres(folder) as url, kept_running(folder), kept_running(folder):
        async with connected(url) as connection:
            is_busy = asyncio.Event()
            connection.add_log_listener(lambda *_: is_busy.set())
            work = asyncio.create_task(connection.execute(endless))
            await is_busy.wait()
            os.kill(server_pid(folder), signal.SIGKILL)
            with pytest.raises(asyncpg.ConnectionDoesNotExistError):
                await asyncio.wait_for(work, 60)
        assert await eventually(url, "SELECT 1") == 1


async def test_the_servers_log_is_bounded_and_quotes_no_data(folder, monkeypatch):
    monkeypatch.setattr(server_log, "MOST_BYTES", 2000)
    log = folder / "server.log"
    with embedded_postgres(folder) as url:
        with pytest.raises(asyncpg.DataError, match="my diagnosis"):
            await ask(url, "SELECT 'my diagnosis'::int")
        assert "diagnosis" not in log.read_text()
        await ask(url, "DO $$ BEGIN FOR n IN 1..200 LOOP RAISE LOG 'line %', n; END LOOP; END $$")
        assert log.stat().st_size > 2000
        with kept_running(folder):
            async with asyncio.timeout(60):
                while log.stat().st_size > 2000:  # noqa: ASYNC110
                    await asyncio.sleep(0.01)
        assert log.read_text().endswith("line 200\n")


@needs_root
def test_another_users_folder_is_left_to_that_user(tmp_path):
    os.chown(tmp_path, 12345, 12345)
    with pytest.raises(WinnowError, match="user with id 12345"), embedded_postgres(tmp_path):
        pass
    assert not any(tmp_path.iterdir())


@needs_root
def test_a_full_disk_is_named_loses_nothing_and_is_outlived(tmp_path):
    on_small_disk = ["unshare", "--mount", "sh", "-c", 'mount -t tmpfs -o size=100m x "$0" && "$@"']
    if subprocess.run([*on_small_disk, tmp_path, "true"]).returncode:
        pytest.skip("mounting is not allowed here")
    trial = [*on_small_disk, tmp_path, sys.executable, "-m", "tests.support.full_disk", tmp_path]
    done = subprocess.run(trial, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "The embedded Postgres failed to start. The disk is full" in done.stderr
