import asyncio

import pytest

from tests.support.rows import ask, cells, filled
from winnow.app.backups import UPGRADE_BACKUPS_KEPT
from winnow.app.settings import Settings
from winnow.app.wiring.database import open_database
from winnow.db.accounts.revocations import of_ban
from winnow.db.backup import backup_file
from winnow.db.schema import revisions
from winnow.domain.errors import WinnowError

FIRST = revisions()[0]


@pytest.fixture
async def old(new_database_url):
    return await filled(await new_database_url("template0"), FIRST)


async def start(url, data_dir):
    """Returns the revision that the program finds."""
    async with open_database(Settings(database_url=url, data_dir=data_dir)):
        return await ask(url, "TABLE alembic_version")


async def test_the_first_schema_opens_whole_after_one_backup_however_many_start(old, tmp_path):
    before = await cells(old)
    assert set(await asyncio.gather(*(start(old, tmp_path) for _ in range(3)))) == {revisions()[-1]}
    assert await cells(old) >= before
    (backup,) = (tmp_path / "backups").iterdir()
    assert backup_file.verify(backup) == FIRST


async def test_there_is_no_upgrade_without_a_backup(old, tmp_path):
    (tmp_path / "backups").touch()
    with pytest.raises(WinnowError, match="since its backup failed"):
        await start(old, tmp_path)
    assert await ask(old, "TABLE alembic_version") == FIRST


async def test_only_the_oldest_backups_of_upgrades_are_deleted(old, tmp_path):
    (folder := tmp_path / "backups").mkdir()
    upgrades = [folder / f"before-upgrade-{year}.dump" for year in range(2001, 2006)]
    others = [folder / "winnow-2000.dump", folder / "before-restore-2000.dump"]
    for path in upgrades + others:
        path.touch()
    await start(old, tmp_path)
    kept = [path for path in upgrades + others if path.exists()]
    assert kept == upgrades[1 - UPGRADE_BACKUPS_KEPT :] + others


async def test_a_new_or_current_database_is_not_backed_up(new_database_url, tmp_path):
    url = await new_database_url("template0")
    assert await start(url, tmp_path) == await start(url, tmp_path) == revisions()[-1]
    assert not (tmp_path / "backups").exists()


async def test_an_upgrade_gives_a_label_to_its_reader_and_indexes_whole_texts(
    new_database_url, tmp_path
):
    url = await filled(await new_database_url("template0"), "0002")
    for statement in (
        "UPDATE sources SET audience = 'subscribers', title = 'My diagnosis'",
        "UPDATE feeds SET fetched_at = NULL, address = 'https://clinic.test/rss?key=1'",
        "UPDATE events SET action = 'subscribe'",
        "UPDATE posts SET text = repeat('word ', 400) || 'vaccines'",
    ):
        await ask(url, statement)
    await start(url, tmp_path)
    assert await ask(url, "SELECT title FROM sources") == "clinic.test"
    assert await ask(url, "SELECT text FROM events") == "My diagnosis"
    assert await ask(url, "SELECT words @@ to_tsquery('russian', 'vaccine') FROM posts")
    assert await ask(url, "SELECT digest FROM revocations") == of_ban(1)
