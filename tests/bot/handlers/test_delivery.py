"""A post is used up only if it has probably arrived, and a mute holds wherever posts come from."""

from dataclasses import replace
from datetime import timedelta

import pytest

from jobs.scheduler import Job
from tests.support.chatting import (
    TIMEOUT_SECONDS,
    ask,
    eventually,
    is_card,
    listed,
    read_feed,
    replies,
    title,
    walk,
)
from tests.support.factories.world import unrelated_texts
from tests.support.rows import ask as query
from tests.support.web_server import rss
from winnow.db.accounts import readers
from winnow.domain.clock import system_clock
from winnow.domain.events import Action
from winnow.domain.explanations import DropReason

TITLES = unrelated_texts(8)
FILLER = " ".join(unrelated_texts(60, "filler"))


@pytest.fixture(autouse=True)
def quick_retries(monkeypatch):
    monkeypatch.setattr("bot.transport.errors.REFUSAL_SECONDS", 0)
    monkeypatch.setattr("bot.transport.update_processor.RETRY_SECONDS", (0, 0))


@pytest.fixture
async def bot(empty_bot):
    await empty_bot.publish("News", TITLES)
    return empty_bot


@pytest.mark.parametrize(
    "fault", [{"code": 500}, {"code": 502, "garbage": b"<html>Bad Gateway</html>"}, {"code": 503}]
)
async def test_a_card_waits_out_telegrams_failures(bot, fault):
    user = await bot.reader()
    bot.telegram.fail("sendMessage", **fault, times=12)
    assert sorted(map(title, await read_feed(user, 20))) == TITLES


async def test_cards_that_time_out_again_and_again_come_later(bot, caplog):
    user = await bot.reader()
    bot.telegram.fail("sendMessage", 504, times=100)
    for _ in range(2):
        await user.send("/feed")
    await bot.handled(user)
    bot.telegram.recover()
    assert sorted(map(title, await read_feed(user, 20))) == TITLES
    caplog.clear()  # It gave up on the two updates, and said so.


async def test_short_holds_without_end_do_not_use_up_an_updates_tries(bot, monkeypatch):
    monkeypatch.setattr("bot.transport.rate_limit.LONGEST_WAIT_SECONDS", 1)
    monkeypatch.setattr("bot.transport.update_processor.HANG_SECONDS", 1.9)
    user = await bot.reader()
    await bot.services.recommender.next((await bot.row_of(user)).id)
    bot.telegram.fail("sendMessage", 429, retry_after=1, chat_id=user.id, times=7)
    assert is_card(await ask(user, "/feed"))
    assert [event.action for event in await bot.log_of(user)] == [Action.SHOWN]


async def test_a_digest_waits_out_a_502(bot):
    user = await bot.reader()
    bot.telegram.fail("sendMessage", 502, chat_id=user.id, after=3, times=2)
    assert len(listed(await bot.digest(user))) == 7
    assert not any(script.times for script in bot.telegram._scripts)


async def test_a_card_that_a_mute_overtook_comes_once_the_mute_is_lifted(empty_bot, web):
    user = await empty_bot.subscriber(web, {"Comets": None})
    empty_bot.telegram.fail("sendMessage", 403, chat_id=user.id)
    await user.send("/feed")
    mutes = await ask(user, "/mute comets")
    assert not is_card(await ask(user, "/feed"))
    await walk(user, mutes, "✖ comets")
    assert title(await ask(user, "/feed")) == "Comets"


@pytest.mark.parametrize("link", ["http://localhost:4000/a", "https://undefined/b"])
async def test_a_link_that_telegram_refuses_costs_no_card_digest_or_search(empty_bot, web, link):
    user = await empty_bot.subscriber(web, {f"news {one}": f"{link}{one[:5]}" for one in TITLES})
    await empty_bot.embedded()
    assert len(listed(await ask(user, "/search news"))) == len(TITLES)
    assert is_card(await ask(user, "/feed"))
    assert len(listed(await empty_bot.digest(user))) == 7


async def test_a_message_goes_without_its_links_if_telegram_refuses_one(empty_bot, web):
    user = await empty_bot.subscriber(web, {"Comets": "https://odd.test/1"})
    empty_bot.telegram.fail("sendMessage", 400, "Bad Request: Wrong HTTP URL", chat_id=user.id)
    assert title(await ask(user, "/feed")) == "Comets"


async def test_a_queued_digest_obeys_a_later_mute_and_uses_up_nothing(bot):
    user, now = await bot.reader(), system_clock()
    await walk(user, await ask(user, "/digest"), "Daily")
    reader = await bot.row_of(user)
    bot.telegram.fail("sendMessage", 403, chat_id=user.id)
    async with bot.database.transaction() as tx:
        schedule = replace(reader.notifications, digest_hour=now.hour)
        await readers.set_notifications(tx, reader.id, schedule, now - timedelta(hours=2))
    bot.services.schedule.wake(Job.DIGEST)
    await eventually(lambda: query(bot.database.url, "SELECT has_blocked_bot FROM readers"))
    queued = await query(bot.database.url, "SELECT title FROM cards JOIN posts p ON p.id = post_id")
    await query(bot.database.url, "UPDATE outbox SET not_before = now() + interval '1 hour'")
    await ask(user, f"/mute {queued.split()[0]}")
    await query(bot.database.url, "UPDATE outbox SET not_before = now()")
    await eventually(
        lambda: query(bot.database.url, "SELECT count(*) = 0 FROM digests WHERE id = 1")
    )
    bot.services.schedule.wake(Job.DIGEST)
    digest = await user.next_message(TIMEOUT_SECONDS)
    assert sorted(listed(digest)) == [one for one in TITLES if one != queued]


async def test_a_word_deep_in_a_text_is_found_and_muted_but_not_in_a_footer(empty_bot, web):
    texts = {one: f"{FILLER} {one}.\nFollow us on Mastodon." for one in TITLES}
    texts[TITLES[0]] = f"{FILLER} New vaccines against it.\nFollow us on Mastodon."
    web.serve("/feed", rss("Notes", [{"title": t, "description": d} for t, d in texts.items()]))
    user = await empty_bot.reader(web.url("/feed"))
    await empty_bot.embedded()
    assert TITLES[0] in listed(await ask(user, "/search vaccine"))
    await ask(user, "/mute vaccine, mastodon")
    hidden = await empty_bot.services.recommender.hidden((await empty_bot.row_of(user)).id, 9)
    by_word = [(one.post_id, one.cause) for one in hidden if one.reason is DropReason.MUTED_WORD]
    assert by_word == [(1, "vaccine")]


async def test_a_search_obeys_a_mute_unless_it_names_the_muted_word(empty_bot):
    await empty_bot.publish("News", ["health and vaccines", "health and running", *TITLES])
    user = await empty_bot.reader()
    await ask(user, "/mute vaccine")
    assert listed(await ask(user, "/search health")) == ["health and running"]
    assert "health and vaccines" in listed(await ask(user, "/search vaccines"))
    assert await replies(user) == []
