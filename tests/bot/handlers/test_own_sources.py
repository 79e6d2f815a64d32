"""What a reader has made of a source stays theirs, and nobody else's."""

import pytest

from tests.support.chatting import (
    TIMEOUT_SECONDS,
    ask,
    eventually,
    feed,
    is_card,
    listed,
    opml,
    read_feed,
    replies,
    tap,
    title,
    walk,
)
from tests.support.rows import ask as query
from tests.support.web_server import rss


@pytest.fixture
async def bot(empty_bot):
    await empty_bot.admin.send("/start")
    await replies(empty_bot.admin)
    return empty_bot


async def poll(bot):
    await query(bot.database.url, "UPDATE feeds SET next_poll_at = now()")
    await bot.services.poller.run()
    await eventually(lambda: query(bot.database.url, "SELECT min(next_poll_at) > now() FROM feeds"))
    await bot.embedded()


@pytest.mark.parametrize("is_shared", [False, True])
async def test_a_feed_that_moves_keeps_what_was_saved_shown_and_followed(bot, web, is_shared):
    web.serve("/old", feed("Notes", "Comets"))
    user = await bot.reader()
    await ask(bot.admin if is_shared else user, web.url("/old"))
    await walk(user, await ask(user, "/feed"), "⋯", "Save", "Follow")
    web.redirect("/old", "/blog/new")
    web.serve("/blog/new", feed("Notes", "Comets", "Bread"))
    await poll(bot)
    await poll(bot)
    assert listed(await ask(user, "/saved")) == ["Comets"]
    assert "⭐" in (await ask(user, "/sources")).text
    assert list(map(title, await read_feed(user, 9))) == ["Bread"]


async def test_a_saved_post_outlasts_the_removal_of_its_source(bot, web):
    web.serve("/feed", feed("Notes", "Comets"))
    added, user = await ask(bot.admin, web.url("/feed")), await bot.reader()
    await walk(user, await ask(user, "/feed"), "⋯", "Save")
    await walk(bot.admin, added, "Remove", "Remove")
    assert listed(saved := await ask(user, "/saved")) == ["Comets"]
    assert [title(card) for card in await tap(user, saved, "1")] == ["Comets"]
    assert "found nothing" in (await ask(await bot.reader(), "/search comets")).text


@pytest.mark.parametrize("works", [False, True])
async def test_a_label_is_shown_only_to_the_reader_who_gave_it(bot, web, works):
    if works:
        web.serve("/feed", rss("", [{"title": "Comets"}]))
    ann, bob = await bot.reader(), await bot.reader()
    for user, label in ((ann, "My diagnosis"), (bob, "Reading")):
        await user.send_document("my.opml", opml([(label, web.url("/feed"))]))
        for _ in ("queued", "report"):
            await user.next_message(TIMEOUT_SECONDS)
        assert label in (await ask(user, "/sources")).text
    if works:
        assert "Reading" in (await ask(bob, "/feed")).text
    export = (await ask(bob, "/export")).file.decode()
    assert "diagnosis" not in f"{[message.text for message in bob.messages]} {export}"


async def test_an_admins_feed_with_a_key_is_private_until_one_tap_shares_it(bot, web):
    web.serve("/paid", rss("Paid", [{"title": "Comets", "link": "https://a.test/1?token=k"}]))
    added, user = await ask(bot.admin, web.url("/paid?token=k")), await bot.reader()
    assert "for you alone" in added.text
    assert title(await ask(bot.admin, "/feed")) == "Comets"
    assert not is_card(await ask(user, "/feed"))
    await walk(bot.admin, added, "Share with every reader")
    assert is_card(await ask(user, "/feed"))


async def test_any_addition_is_made_private_with_one_tap_by_an_admin_only(bot, web):
    web.serve("/feed", feed("Notes", "Comets"))
    added, user = await ask(bot.admin, web.url("/feed")), await bot.reader()
    screen = await walk(user, await ask(user, "/sources"), "Notes")
    await user.press_data(screen, added.keyboard[-1][0]["callback_data"])
    assert listed(await ask(user, "/sources")) == ["Notes"]
    await walk(bot.admin, added, "Make private")
    assert "already have" in (await ask(bot.admin, web.url("/feed"))).text
    assert not is_card(await ask(user, "/feed"))
    assert title(await ask(bot.admin, "/feed")) == "Comets"


async def test_an_admins_file_keeps_its_addresses_with_keys_private(bot, web):
    outlines = [("Open", web.url("/open")), ("Paid", web.url("/paid?key=k"))]
    await bot.admin.send_document("my.opml", opml(outlines))
    assert "hold a key: 1" in (await bot.admin.next_message(TIMEOUT_SECONDS)).text
    listing = (await ask(await bot.reader(), "/sources")).text
    assert ("Open" in listing, "Paid" in listing) == (True, False)


async def test_thousands_of_bad_addresses_bring_one_message(bot):
    user = await bot.reader()
    await user.send_document("my.opml", opml([(n, f"ftp://a.test/{n}") for n in range(2000)]))
    (message,) = await replies(user)
    assert message.text.endswith("and 1,985 more.")
