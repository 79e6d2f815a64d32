import os
import signal

import asyncpg
import pytest

from tests.support.databases import database_factory
from tests.support.rows import ask, connected
from winnow.db.pgserver import programs
from winnow.db.pgserver.download import packages
from winnow.db.pgserver.programs import programs_folder
from winnow.domain.errors import WinnowError

find_afresh = programs_folder.__wrapped__


@pytest.fixture
def bare_machine(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setattr(programs, "_PACKAGED", ())


def install(folder, version, *, has_pgvector):
    (folder / "extension").mkdir(parents=True)
    if has_pgvector:
        (folder / "extension" / "vector.control").touch()
    for name in ("pg_ctl", "pg_config"):
        (folder / name).write_text(f"#!/bin/sh\necho 'PostgreSQL {version}'; echo {folder}")
        (folder / name).chmod(0o700)
    return str(folder)


def test_only_an_installed_18_with_pgvector_is_used(bare_machine, tmp_path, monkeypatch):
    places = [
        install(tmp_path / "older", "17.5", has_pgvector=True),
        install(tmp_path / "plain", "18.1", has_pgvector=False),
        install(tmp_path / "right", "18.1 (Debian)", has_pgvector=True),
    ]
    monkeypatch.setattr(programs, "_PACKAGED", places)
    assert find_afresh() == tmp_path / "right"
    assert not (tmp_path / "cache").exists()


def test_another_processor_is_told_what_to_install(bare_machine, monkeypatch):
    monkeypatch.setattr("platform.machine", lambda: "riscv64")
    with pytest.raises(WinnowError, match=r"only for x86-64 and ARM64.*install PostgreSQL 18"):
        find_afresh()


def test_a_failed_download_names_the_fix_and_is_not_taken_for_whole(bare_machine, monkeypatch):
    for name in ("https_proxy", "HTTPS_PROXY"):
        monkeypatch.setenv(name, "http://127.0.0.1:1")
    for _ in range(2):
        with pytest.raises(WinnowError, match=r"(?s)Cannot download Postgres.*WINNOW_PROXY"):
            find_afresh()


def test_every_package_for_x86_is_pinned_by_its_hash(monkeypatch):
    monkeypatch.setattr("platform.machine", lambda: "x86_64")
    assert {len(spec.partition("#sha256:")[2]) for spec in packages()["specs"]} == {64}


async def test_a_server_that_one_test_crashes_serves_the_next(tmp_path):
    async with database_factory(tmp_path / "postgres") as new_database_url:
        async with connected(await new_database_url()) as doomed:
            os.kill(doomed.get_server_pid(), signal.SIGILL)
            with pytest.raises((asyncpg.PostgresError, asyncpg.InterfaceError, OSError)):
                await doomed.execute("SELECT pg_sleep(60)")
        assert await ask(await new_database_url(), "SELECT 1") == 1
