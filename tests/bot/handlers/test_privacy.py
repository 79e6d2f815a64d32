import json
from dataclasses import fields

import pytest

from tests.support.chatting import ask, data_of, feed, is_card, listed, replies, tap, walk
from tests.support.factories.full_account import live_a_little
from tests.support.traces import rows_of_reader, tables_holding
from winnow.db.accounts import erasure, readers
from winnow.domain.events import Action
from winnow.domain.notifications import NotificationSchedule


async def forget(bot, user):
    """Without `replies`, whose /help would bring the reader back."""
    question = await ask(user, "/forget")
    queries = [await user.press(question, "Erase everything") for _ in range(2)]
    await queries[-1].answer()
    await bot.handled(user)
    assert question.text == "I have forgotten you."


@pytest.mark.parametrize(("language", "none"), [("en", "keep nothing"), ("ru", "ничего о вас")])
async def test_asking_about_ones_data_stores_none(bot, language, none):
    user = bot.telegram.user(language=language)
    for command, words in (("/privacy", "/forget"), ("/export", none), ("/forget", none)):
        await user.send(command)
        assert words in (await user.next_message()).text
    assert await bot.row_of(user) is None


async def test_an_export_has_everything_about_the_reader_and_nothing_of_another(topical_bot, web):
    user = await live_a_little(topical_bot, web, "axolotl")
    other = await live_a_little(topical_bot, web, "quokka")
    file = (await ask(user, "/export")).file.decode()
    exported = json.loads(file)
    stored = await rows_of_reader(topical_bot.database, (await topical_bot.row_of(user)).id)
    (profile,) = exported["reader"]
    assert stored.pop("readers")[0]["telegram_id"] == profile["telegram_id"] == user.id
    assert profile.keys() >= {one.name for one in fields(NotificationSchedule)} - {
        "time_zone",
        "paused_until",
    }
    assert {name: len(exported[name]) for name in stored} == {
        name: len(rows) for name, rows in stored.items()
    }
    assert [one["address"] for one in exported["added_sources"]] == [web.url("/axolotl")]
    assert [one["title"] for one in exported["examples"]] == ["An example about axolotl"]
    for part, key in (("posts", "post_id"), ("sources", "source_id")):
        named = {event[key] for event in exported["events"] if key in event}
        assert named <= {one["id"] for one in exported[part]}
    assert "quokka" not in file
    assert str(other.id) not in file


async def test_forgetting_leaves_no_trace_and_takes_nothing_from_others(topical_bot, web):
    bot, database = topical_bot, topical_bot.database
    user = await live_a_little(bot, web, "axolotl")
    other = await live_a_little(bot, web, "quokka")
    web.serve("/both", feed("Shared by two", "Comets"))
    for reader in (user, other):
        await ask(reader, web.url("/both"))
    old_card = await ask(user, "/feed")
    reader_id, other_id = (await bot.row_of(user)).id, (await bot.row_of(other)).id
    others_rows = await rows_of_reader(database, other_id)
    await walk(user, await ask(user, "/forget"), "Cancel")
    assert {"readers", "events", "posts", "feeds"} <= await tables_holding(database, "axolotl")

    await forget(bot, user)
    assert "/start" in await (await user.press(old_card, "👍")).answer()
    await user.react(old_card, "👍")
    await user.block()
    await bot.handled(user)

    # The erasure's own record holds only a number that no longer leads to anybody.
    assert (await rows_of_reader(database, reader_id)).keys() == {"erasures"}
    for trace in ("axolotl", f": {user.id}"):
        assert await tables_holding(database, trace) == set()
    state = bot.services.recommender.active.models.sync.state
    assert "axolotl" not in str([state.readers, state.sources, state.catalogue.posts]).lower()
    assert not any(cached.seen for key, cached in state.readers.items() if key == reader_id)
    async with database.transaction() as tx:
        assert await erasure.pending_retrain(tx)

    assert await rows_of_reader(database, other_id) == others_rows
    assert listed(await ask(other, "/search comets"))[0] == "Comets"
    assert is_card(await ask(other, "/feed"))


async def test_somebody_who_comes_back_starts_afresh_and_is_safe_from_old_buttons(bot):
    user = await bot.reader("space")
    card, question = await ask(user, "/feed"), await ask(user, "/forget")
    old_button = data_of(question, "Erase everything")
    await forget(bot, user)
    assert "What do you like" in (await ask(user, "/start")).text
    await ask(user, "cooking")
    await user.press_data(question, old_button)
    assert await tap(user, card, "👍") == []
    assert [(event.action, event.text) for event in await bot.log_of(user)] == [
        (Action.ADD_INTEREST, "cooking")
    ]


async def test_a_banned_reader_can_export_and_be_forgotten_and_stays_banned(empty_bot):
    user = await empty_bot.reader("space")
    question = await ask(user, "/forget")
    assert await replies(user) == []
    async with empty_bot.database.transaction() as tx:
        await readers.set_banned(tx, user.id, True)
    await user.send("/export")
    assert json.loads((await user.next_message()).file)["reader"][0]["is_banned"]
    await (await user.press(question, "Erase everything")).answer()
    assert await empty_bot.row_of(user) is None
    await user.send("/start")
    assert "closed this bot to you" in (await user.next_message()).text
