"""/readers with its bans, and /reports."""

import pytest

from bot.handlers.admin.callback_data import ReviewPost, SetBanned
from bot.ui.menus import READER_COMMANDS
from tests.support.chatting import ask, feed, is_card, read_feed, replies, tap, title, walk
from winnow.db.accounts import readers
from winnow.domain.clock import system_clock
from winnow.domain.events import Action
from winnow.domain.posts import Review

TITLES = ("Comets return", "Baking bread", "Chess openings")


async def answer_to(user, text):
    """For the banned, whose /help marks no end."""
    await user.send(text)
    return await user.next_message()


async def report(user, card):
    await walk(user, card, "⋯", "Report")


async def cards_by_title(user):
    return {title(card): card for card in await read_feed(user, 9)}


@pytest.fixture
async def harness(empty_bot, web):
    web.serve("/news", feed("News", *TITLES))
    await ask(empty_bot.admin, web.url("/news"))
    await empty_bot.embedded()
    return empty_bot


async def test_a_ban_asks_first_leaves_only_privacy_and_outlasts_forgetting(harness):
    admin, user = harness.admin, await harness.reader()
    card = await ask(user, "/feed")
    screen = await walk(admin, await ask(admin, "/readers"), "⛔")
    assert f"Ban Reader ({user.id})?" in screen.text
    await walk(admin, screen, "Cancel")
    assert is_card(await ask(user, "/feed"))
    await walk(admin, screen, "⛔", "Ban")
    assert "banned" in screen.text

    refusal = (await answer_to(user, "space")).text
    for command in {"start", *READER_COMMANDS} - {"privacy", "export", "forget"}:
        assert (await answer_to(user, f"/{command}")).text == refusal
    assert await (await user.press(card, "👍")).answer() == refusal
    await user.react(card, "👍")
    assert "What I keep" in (await answer_to(user, "/privacy")).text
    assert await harness.answers(user) == []
    assert (await answer_to(user, "/export")).file
    await (await user.press(await answer_to(user, "/forget"), "Erase")).answer()
    assert (await answer_to(user, "/start")).text == refusal
    assert await harness.log_of(user) == []

    await walk(admin, await ask(admin, "/readers"), "↩")
    assert is_card(await ask(user, "/feed"))


async def test_an_admin_cannot_be_banned_but_an_earlier_ban_can_be_lifted(empty_bot):
    admin = empty_bot.admin
    screen = await ask(admin, "/readers")
    assert screen.buttons == []
    row = await empty_bot.row_of(admin)
    forged = SetBanned(reader=row.id, is_banned=True, page=0, confirmed=True)
    await admin.press_data(admin.messages[-1], forged.pack())
    await replies(admin)
    assert not (await empty_bot.row_of(admin)).is_banned

    async with empty_bot.database.transaction() as tx:
        await readers.set_banned(tx, admin.id, True)
    await walk(admin, await ask(admin, "/readers"), "↩")
    assert not (await empty_bot.row_of(admin)).is_banned


async def test_readers_have_pages_and_show_how_much_they_read_but_not_what(harness):
    async with harness.database.transaction() as tx:
        for number in range(1, 11):
            await readers.admit(tx, number, "en", system_clock(), "Twin")
    user = await harness.reader("comets")
    await tap(user, await ask(user, "/feed"), "👍")
    screen = await ask(harness.admin, "/readers")
    assert f"\n1. Reader ({user.id}) · 👍 1 👎 0 · just now\n" in screen.text
    assert "omets" not in screen.text
    assert len(set(screen.buttons)) == 11
    await walk(harness.admin, screen, "▶", "11. Twin", "Ban")
    assert "11. Twin (1) · 👍 0 👎 0 · just now · banned" in screen.text


async def test_a_removed_post_is_gone_for_everybody_at_once_until_that_is_undone(harness):
    admin, reporter, other = harness.admin, await harness.reader(), await harness.reader()
    card = (await cards_by_title(reporter))["Comets return"]
    await walk(reporter, card, "⋯", "Save")
    if "🚩 Report" not in card.buttons:
        await walk(reporter, card, "⋯")
    await walk(reporter, card, "Report")

    async def places():
        screens = await ask(other, "/search comets"), await ask(reporter, "/saved")
        return ["Comets return" in screen.text for screen in screens]

    assert await places() == [True, True]
    queue = await walk(admin, await ask(admin, "/status"), "Reports: 1")
    assert "1 reported post waits" in queue.text
    await walk(admin, queue, "Remove no. 1")
    assert "removed for everybody" in queue.text
    assert await places() == [False, False]
    assert set(await cards_by_title(other)) == set(TITLES[1:])

    await walk(admin, queue, "Undo no. 1")
    assert await places() == [True, True]
    assert title(await ask(other, "/feed")) == "Comets return"


async def test_the_queue_puts_the_most_reported_first_and_a_verdict_stays_in_sight(harness):
    admin, ann, bob = harness.admin, await harness.reader(), await harness.reader()
    for user, names in ((ann, TITLES[:2]), (bob, TITLES[1:2])):
        cards = await cards_by_title(user)
        for name in names:
            await report(user, cards[name])
    queue = await walk(admin, await ask(admin, "/reports"), "Keep no. 1")
    first = queue.text.splitlines()[1]
    assert first.startswith("1. Baking bread")
    assert first.endswith("🚩 2 · kept")
    assert "1. Comets" in (await ask(admin, "/reports")).text

    async with harness.database.transaction() as tx:
        await readers.set_banned(tx, ann.id, True)
    admin.account["language_code"] = "ru"
    assert "Нерассмотренных жалоб нет" in (await ask(admin, "/reports")).text


async def test_a_private_post_is_neither_listed_nor_removable(empty_bot, web):
    admin, user = empty_bot.admin, await empty_bot.subscriber(web, {"Dear diary": None})
    await report(user, await ask(user, "/feed"))
    (event,) = (one for one in await empty_bot.log_of(user) if one.action is Action.REPORT)
    assert (await ask(admin, "/reports")).text == "No reported post waits for you."
    forged = ReviewPost(post=event.post_id, review=Review.REMOVED, page=0)
    await admin.press_data(screen := admin.messages[-1], forged.pack())
    await replies(admin)
    assert "diary" not in screen.text
    assert "Dear diary" in (await ask(user, "/search diary")).text
