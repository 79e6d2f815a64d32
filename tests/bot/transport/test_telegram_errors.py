import asyncio

import pytest
from tenacity import wait_exponential

from bot.transport import retry
from tests.support.bot_in_process import stops_with
from tests.support.chatting import (
    TIMEOUT_SECONDS,
    ask,
    feed,
    is_card,
    listed,
    opml,
    replies,
    reply,
    tap,
    title,
)
from winnow.db.accounts import readers


def attempts(bot, user):
    """The texts of the cards that the bot tried to send."""
    return [
        params["text"]
        for method, params in bot.telegram.calls
        if method == "sendMessage" and params["chat_id"] == user.id and "entities" in params
    ]


async def test_the_next_card_follows_one_that_telegram_rejects(bot):
    user = await bot.reader()
    bot.telegram.fail("sendMessage", 400, chat_id=user.id)
    card = await ask(user, "/feed")
    rejected, accepted = attempts(bot, user)
    assert card.text == accepted != rejected


async def test_a_short_hold_is_waited_out_with_no_loss_and_no_repeat(bot):
    user = await bot.reader()
    bot.telegram.fail("sendMessage", 429, retry_after=3, chat_id=user.id)
    card = await ask(user, "/feed")
    assert attempts(bot, user) == [card.text] * 2


async def test_a_long_hold_on_one_chat_spares_the_others_and_is_reported(bot):
    held = await bot.reader()
    bot.telegram.fail("sendMessage", 429, retry_after=43_837, chat_id=held.id)
    await held.send("/feed")
    notice = await bot.admin.next_message(TIMEOUT_SECONDS)
    assert f"chat {held.id} for 731 min" in notice.text
    assert is_card(await ask(await bot.reader(), "/feed"))
    assert len(attempts(bot, held)) == 1


async def test_a_card_held_for_long_is_sent_when_the_hold_ends(empty_bot, web, monkeypatch):
    monkeypatch.setattr("bot.transport.rate_limit.LONGEST_WAIT_SECONDS", 0)
    user = await empty_bot.reader()
    web.serve("/a", feed("Notes", "Comets", "Bread", "Chess"))
    await ask(user, web.url("/a"))
    empty_bot.telegram.fail("sendMessage", 429, retry_after=1, chat_id=user.id)
    card = await ask(user, "/feed")
    assert attempts(empty_bot, user) == [card.text] * 2


async def test_a_tap_is_stored_although_it_is_too_old_to_answer(bot):
    user = await bot.reader()
    card = await ask(user, "/feed")
    bot.telegram.fail("answerCallbackQuery", 400, "Bad Request: query is too old")
    await user.press(card, "👍")
    assert is_card(await reply(user))
    assert len(await bot.answers(user)) == 1


async def test_a_403_stops_notices_and_start_resumes_with_the_profile(empty_bot, web):
    user = await empty_bot.reader("space")
    web.serve("/a", feed("Notes", "Comets"))
    await user.send_document("my.opml", opml([("A", web.url("/a"))]))
    user.bot_status = "kicked"  # With no update to say so: the bot learns it from the 403.
    await empty_bot.handled(user)
    async with empty_bot.database.transaction() as tx:
        assert (await readers.find(tx, user.id)).has_blocked_bot

    user.bot_status = "member"
    await user.send("/start")
    texts = [(await user.next_message(TIMEOUT_SECONDS)).text for _ in range(2)]
    assert [text[:12] for text in sorted(texts)] == ["The new feed", "Welcome back"]
    assert listed(await ask(user, "/interests")) == ["space"]
    assert title(await ask(user, "/feed")) == "Comets"


async def test_blocking_and_coming_back_brings_no_flood(bot):
    user = await bot.reader("cooking")
    await user.block()
    await bot.handled(user)
    await user.unblock()
    (card,) = await tap(user, await ask(user, "/start"), "Show my feed")
    assert "🎯 cooking" in card.text


async def test_a_card_that_met_a_403_is_the_next_to_be_sent(empty_bot, web):
    user = await empty_bot.subscriber(web, {"Comets": None, "Bread": None})
    empty_bot.telegram.fail("sendMessage", 403, chat_id=user.id)
    await user.send("/feed")
    card = await ask(user, "/feed")
    assert attempts(empty_bot, user) == [card.text] * 2
    assert title(await ask(user, "/feed")) != title(card)


@pytest.mark.parametrize("muted", ["comets", "sky.example.com"])
async def test_a_refused_card_is_not_sent_after_a_mute(empty_bot, web, muted):
    user = await empty_bot.subscriber(web, {"Comets": "https://sky.example.com/1"})
    empty_bot.telegram.fail("sendMessage", 403, chat_id=user.id)
    await user.send("/feed")
    await ask(user, f"/mute {muted}")
    assert [text[:6] for text in attempts(empty_bot, user)][:1] == ["Comets"]
    assert not is_card(await ask(user, "/feed"))


async def test_an_earlier_mute_does_not_cost_a_refused_card(empty_bot, web):
    user = await empty_bot.subscriber(web, {"Comets": None})
    await ask(user, "/mute example.com")
    empty_bot.telegram.fail("sendMessage", 403, chat_id=user.id)
    await user.send("/feed")
    assert title(await ask(user, "/feed")) == "Comets"


async def test_an_update_that_cannot_be_decoded_is_skipped(empty_bot):
    user = await empty_bot.reader()
    await user.send("/feed", date="never")
    assert await replies(user) == []
    await empty_bot.handled(user)


async def test_polling_survives_passing_errors(empty_bot):
    user = await empty_bot.reader()
    for code, garbage in ((502, b"<html>"), (409, None)):
        empty_bot.telegram.fail("getUpdates", code, garbage=garbage)
        assert await replies(user) == []
        assert await replies(user) == []


@pytest.mark.parametrize(("code", "advice"), [(401, "@BotFather"), (409, "Another program")])
async def test_a_lasting_refusal_stops_the_bot_with_advice(own_bot, monkeypatch, code, advice):
    monkeypatch.setattr(retry, "BACKOFF", wait_exponential(0.01, 0.02, 1.1))
    async with own_bot() as (bot, serving):
        bot.telegram.fail("getUpdates", code, times=100)
        await bot.telegram.user().send("/start")
        with stops_with(advice):
            await asyncio.wait_for(serving, TIMEOUT_SECONDS)
