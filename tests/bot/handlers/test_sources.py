import asyncio

import pytest
from aiohttp.web import Response

from tests.support.chatting import (
    TIMEOUT_SECONDS,
    ask,
    double_tap,
    feed,
    is_card,
    listed,
    opml,
    read_feed,
    replies,
    reply,
    tap,
    ticked,
    title,
    walk,
)
from winnow.ingest.parse.opml import Outline
from winnow.ingest.starter_packs import StarterPack


async def confirmation_and_report(user):
    found = [await user.next_message(TIMEOUT_SECONDS) for _ in range(2)]
    assert await replies(user) == []
    return [message.text for message in found]


@pytest.mark.parametrize("wording", ["{}", "please add {}!", "/sources {}", "/interests {}"])
async def test_an_address_adds_a_source_and_no_interest(empty_bot, web, wording):
    user = await empty_bot.reader("space")
    web.serve("/a", feed("Notes", "Comets"))
    assert "Added Notes" in (await ask(user, wording.format(web.url("/a")))).text
    assert listed(await ask(user, "/sources")) == ["Notes"]
    assert listed(await ask(user, "/interests")) == ["space"]


async def test_interests_beside_an_address_are_offered(empty_bot, web):
    user = await empty_bot.reader()
    web.serve("/a", feed("Notes", "Comets"))
    await user.send(f"space, {web.url('/a')}")
    _, question = await replies(user)
    await tap(user, question, "Add")
    assert listed(question) == ["space"]


async def test_two_hundred_items_on_the_first_poll_are_one_confirmation(empty_bot, web):
    user = await empty_bot.reader()
    web.serve("/a", feed("Notes", *(f"Note {number}" for number in range(200))))
    assert "Added Notes" in (await ask(user, web.url("/a"))).text
    await empty_bot.embedded()
    assert await replies(user) == []


async def test_an_address_and_its_redirect_are_one_source(bot, web):
    user = await bot.reader()
    web.serve("/b", feed("Notes", "Comets"))
    web.redirect("/a", web.url("/b"))
    added = await ask(user, web.url("/a"))
    assert "already have Notes" in (await ask(user, web.url("/b"))).text
    assert listed(await ask(user, "/sources")).count("Notes") == 1
    await walk(user, added, "Remove", "Remove")
    assert "Notes" not in listed(await ask(user, "/sources"))


@pytest.mark.parametrize(
    ("path", "answer", "kept"),
    [
        ("/empty", "is empty", ["Notes"]),
        ("/site", "Added Notes", ["Notes"]),
        ("/page", "not a feed", []),
        ("/gone", "error 404", []),
    ],
)
async def test_the_reader_hears_what_is_at_an_address(empty_bot, web, path, answer, kept):
    user = await empty_bot.reader()
    web.serve("/empty", feed("Notes"))
    web.serve("/a", feed("Notes", "Comets"))
    link = '<link rel="alternate" type="application/rss+xml" href="/a">'
    web.serve("/site", f"<html><head>{link}</head></html>", "text/html")
    web.serve("/page", "<html><body>Hello</body></html>", "text/html")
    message = await ask(user, web.url(path))
    assert answer in message.text
    assert message.preview_url is None
    assert listed(await ask(user, "/sources")) == kept


async def test_a_private_host_that_is_not_allowed_is_refused(own_bot, web):
    async with own_bot(private_hosts=()) as (bot, _):
        answer = await ask(await bot.reader(), web.url("/a"))
    assert "private network" in answer.text
    assert not web.requests


async def test_an_opml_file_gets_one_report_of_its_failures(bot, web):
    user = await bot.reader()
    web.serve("/a", feed("Notes", "Comets"))
    await user.send_document("my.opml", opml([("A", web.url("/a")), ("Gone", web.url("/b"))]))
    confirmation, report = await confirmation_and_report(user)
    assert "Added 2 feeds" in confirmation
    assert report.splitlines()[1:] == ["⚠️ Gone: the server answered with error 404"]


@pytest.mark.parametrize(
    ("content", "answer"),
    [(b"%PDF-1.7", "not an OPML file"), (opml([]), "no feeds"), (b" " * 6 * 2**20, "up to 5 MB")],
    ids=["other", "empty", "large"],
)
async def test_an_unusable_file_is_explained(bot, content, answer):
    user = await bot.reader()
    await user.send_document("file", content)
    assert answer in (await reply(user)).text


async def test_a_gif_is_not_taken_for_an_opml_file(bot):
    user, file = await bot.reader(), bot.telegram.store(b"GIF89a")
    await user.send(None, document=file, animation=file | {"width": 1, "height": 1, "duration": 1})
    assert "no topic" in (await reply(user)).text


async def test_a_hundred_and_fifty_sources_have_pages(empty_bot, web):
    user, names = await empty_bot.reader(), [f"Feed {number:03}" for number in range(150)]
    for number, name in enumerate(names):
        web.serve(f"/{number}", feed(name))
    await user.send_document(
        "my.opml", opml((name, web.url(f"/{n}")) for n, name in enumerate(names))
    )
    _, report = await confirmation_and_report(user)
    assert "work (150)" in report
    screen = await ask(user, "/sources")
    seen = listed(screen)
    while any(label.endswith("▶") for label in screen.buttons):
        await tap(user, screen, "▶")
        seen += listed(screen)
    assert seen == names


async def test_a_private_source_reaches_no_other_reader(empty_bot, web):
    web.serve("/shared", feed("Shared", "Bread rises", "Chess openings", "Rain today"))
    web.serve("/secret", feed("Diary", "Axolotl tank", "Axolotl food"))
    owner, other, admin = await empty_bot.reader(), await empty_bot.reader(), empty_bot.admin
    assert "to the catalogue" in (await ask(admin, web.url("/shared"))).text
    await ask(owner, web.url("/secret?key=hunter2"))
    await empty_bot.embedded()

    assert "axolotl — 2 matching" in (await ask(owner, "axolotl")).text
    assert "Axolotl" in title(await ask(owner, "/feed"))
    for user in (other, admin):
        assert "axolotl — no close matches" in (await ask(user, "axolotl")).text
        assert len(await read_feed(user, 9)) == 3
        await ask(user, "/sources")
        assert not any("Diary" in message.text for message in user.messages)
    assert not any("hunter2" in message.text for message in owner.messages)


async def test_an_admin_removes_a_source_from_the_catalogue_after_a_question(empty_bot, web):
    web.serve("/a", feed("Notes", "Comets", "Bread"))
    user, admin = await empty_bot.reader(), empty_bot.admin
    await ask(admin, web.url("/a"))
    assert is_card(await ask(user, "/feed"))
    screen = await walk(admin, await ask(admin, "/sources"), "Notes", "Remove", "Cancel")
    assert listed(screen) == ["Notes"]
    await walk(admin, screen, "Notes", "Remove")
    assert "for every reader?" in screen.text
    assert listed(await walk(admin, screen, "Remove")) == []
    assert "no sources" in (await ask(user, "/feed")).text


async def test_a_starter_pack_is_fetched_only_after_a_tap(own_bot, web):
    web.serve("/a", feed("Notes", "Comets"))
    feeds = (Outline(web.url("/a"), "Notes"), Outline(web.url("/b"), "Gone"))
    async with own_bot(packs=[StarterPack("science", "en", "Science", feeds)]) as (bot, _):
        await bot.admin.send("/start")
        offer, _ = await replies(bot.admin)
        user = await bot.reader()
        assert "Science · EN" in (await walk(user, await ask(user, "/sources"), "packs")).buttons
        assert not web.requests

        await bot.admin.press(offer, "Science")
        _, report = await confirmation_and_report(bot.admin)
        assert "Gone: the server answered with error 404" in report
        (again,) = await tap(bot.admin, offer, "Science")
        assert "No new feeds" in again.text
        assert title(await ask(user, "/feed")) == "Comets"


async def test_a_slow_reader_holds_up_nobody(bot, web):
    asked, released = asyncio.Event(), asyncio.Event()

    async def answer_late(_):
        asked.set()
        await released.wait()
        return Response(body=feed("Notes", "Comets"))

    web.handle("/a", answer_late)
    slow = await bot.reader()
    await slow.send(web.url("/a"))
    await asyncio.wait_for(asked.wait(), TIMEOUT_SECONDS)
    try:
        assert is_card(await ask(await bot.reader(), "/feed"))
        assert not slow.unread
    finally:
        released.set()
    assert "Added Notes" in (await reply(slow)).text


async def test_a_source_is_followed_and_muted_from_the_list_which_shows_its_like_rate(empty_bot):
    await empty_bot.publish("Almanac", ["Comets", "Bread", "Chess", "Rain", "Tides"])
    user, other = await empty_bot.reader(), await empty_bot.reader()
    for card, label in zip(await read_feed(user, 4), "👍👍👎", strict=False):
        await walk(user, card, label)
    await empty_bot.publish("Zine", ["Axolotls"])
    assert "• Almanac · 👍 67% (2/3)" in (await ask(user, "/sources")).text
    assert "👍" not in (await ask(other, "/sources")).text

    screen = await walk(user, await ask(user, "/sources"), "Zine")
    assert "Remove" not in screen.buttons
    await double_tap(user, screen, "Follow")
    assert "\n• Zine ⭐\n• Almanac" in (await walk(user, screen, "Back")).text
    assert ticked(await walk(user, screen, "Zine", "Follow")) == []
    assert "• Zine 🔇" in (await walk(user, screen, "Mute", "Back")).text
    assert "Axolotls" not in map(title, await read_feed(user, 9))
    await walk(user, screen, "Zine", "Mute")
    assert title(await ask(user, "/feed")) == "Axolotls"


async def test_several_addresses_go_out_as_opml_and_in_again_without_the_catalogue(empty_bot, web):
    names = {"/a": "vector<int> & co", "/b": "«Ёж»"}
    for path, name in (names | {"/paid": "Paid"}).items():
        web.serve(path, feed(name, f"Post of {path}"))
    await ask(empty_bot.admin, web.url("/paid"))
    user, friend = await empty_bot.reader(), await empty_bot.reader()
    screen = await ask(user, "/sources")
    assert "no feeds of your own" in await (await user.press(screen, "OPML")).answer()

    await user.send(f"{web.url('/a?x=1&y=2')}\n{web.url('/b')}")
    assert "Added 2 feeds" in (await confirmation_and_report(user))[0]
    (exported,) = await tap(user, screen, "OPML")
    assert b"paid" not in exported.file
    await friend.send_document("winnow.opml", exported.file)
    assert "Added 2 feeds" in (await friend.next_message(TIMEOUT_SECONDS)).text
    await friend.send("/sources")
    while not listed(screen := await friend.next_message(TIMEOUT_SECONDS)):
        pass
    assert sorted(listed(screen)) == sorted([*names.values(), "Paid"])
