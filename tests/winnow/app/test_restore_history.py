"""What has happened since a backup is not undone by restoring it."""

import os
from datetime import timedelta

import pytest

from tests.support.bot_in_process import bot_in_process
from tests.support.chatting import BotHarness, ask, is_card, replies, walk
from tests.support.factories.world import unrelated_texts
from tests.support.telegram.fake import FakeTelegram
from tests.support.topic_encoder import TopicEncoder
from winnow.app.backups import LIFETIME, delete_expired
from winnow.app.commands import backup as commands
from winnow.app.settings import Settings
from winnow.db import tables
from winnow.db.accounts import invites
from winnow.db.accounts.revocations import FILE_NAME
from winnow.db.database import connect
from winnow.domain.clock import system_clock

ENCODER = TopicEncoder()


async def answer_to(user, text):
    await user.send(text)
    return (await user.next_message(60)).text


async def ban(bot, user):
    screen = await ask(bot.admin, "/readers")
    await walk(
        bot.admin, screen, next(b for b in screen.buttons if user.account["first_name"] in b)
    )
    if "Ban " in screen.text:
        await walk(bot.admin, screen, "Ban")


@pytest.mark.parametrize("lost", ["the database", "the data folder"])
async def test_a_restore_keeps_erasures_bans_used_invites_and_cards_apart(
    new_database_url, tmp_path, lost
):
    url, file = await new_database_url(), tmp_path / "backup"
    async with FakeTelegram() as telegram:
        admin = telegram.user()
        chosen = {"admin_ids": {admin.id}, "data_dir": tmp_path}
        leaver, banned, pardoned, late = (
            telegram.user(name=one) for one in ["Ann", "Bob", "Cat", "Dan"]
        )
        async with (
            connect(url) as database,
            bot_in_process(telegram, database, ENCODER, **chosen) as (
                services,
                _,
            ),
        ):
            bot = BotHarness(telegram, database, admin, ENCODER.name, services)
            await bot.publish("News", unrelated_texts(9))
            for user in (admin, leaver, banned, pardoned):
                await ask(user, "/start")
            await ask(leaver, "my secret hobby")
            await ban(bot, pardoned)
            tokens = [
                (await ask(admin, "/invite")).text.split("start=")[1].split()[0] for _ in "ab"
            ]
            await commands.backup(Settings(database_url=url), file)

            await leaver.press(await ask(leaver, "/forget"), "Erase everything")
            await ask(late, "/start")
            async with database.transaction() as tx:
                used = tx, tokens[0], system_clock(), services.accounts.revocations
                assert await invites.redeem(*used, owner_only=False)
            for user in (banned, pardoned, late):
                await ban(bot, user)
            stale_card = await ask(admin, "/feed")

        if lost == "the database":
            url = await new_database_url()
        else:
            (tmp_path / FILE_NAME).unlink()
        await commands.restore(Settings(database_url=url, data_dir=tmp_path), file, replace=True)

        async with connect(url) as database, bot_in_process(telegram, database, ENCODER, **chosen):
            bot = BotHarness(telegram, database, admin, ENCODER.name)
            assert await bot.row_of(leaver) is None
            refusal = await answer_to(banned, "/feed")
            assert await answer_to(late, "/start") == refusal
            assert is_card(await ask(pardoned, "/feed"))
            assert is_card(await ask(admin, "/feed"))
            await admin.press(stale_card, "👍")
            assert await replies(admin) == await bot.answers(admin) == []
            async with database.transaction() as tx:
                assert len((await tx.execute(tables.invites.select())).all()) == 1
    logged = "".join(path.read_text() for path in tmp_path.glob(FILE_NAME))
    assert not any(str(user.id) in logged for user in (leaver, banned, late))


def test_only_the_backups_that_winnow_made_by_itself_expire(tmp_path):
    (folder := tmp_path / "backups").mkdir()
    now = system_clock()
    ages = {"before-upgrade-1": 1, "before-restore-1": 1, "winnow-1": 1, "before-restore-2": -1}
    for name, days in ages.items():
        (path := folder / f"{name}.dump").touch()
        os.utime(path, (0, (now - LIFETIME - timedelta(days)).timestamp()))
    delete_expired(tmp_path, now)
    assert sorted(path.stem for path in folder.iterdir()) == ["before-restore-2", "winnow-1"]
