import asyncio

import pytest
from aiogram import Bot, exceptions, types
from aiogram.client.session.aiohttp import AiohttpSession
from aiogram.client.telegram import TelegramAPIServer

from tests.support.telegram.fake import FakeTelegram


def connect(telegram, token):
    return Bot(token, AiohttpSession(api=TelegramAPIServer.from_base(telegram.url))).context()


def keyboard(data):
    button = types.InlineKeyboardButton(text="👍 Like", callback_data=data)
    return types.InlineKeyboardMarkup(inline_keyboard=[[button]])


def bold(offset, length):
    return types.MessageEntity(type="bold", offset=offset, length=length)


def link(url):
    return types.MessageEntity(type="text_link", offset=0, length=1, url=url)


@pytest.fixture
async def telegram():
    async with FakeTelegram() as telegram:
        yield telegram


@pytest.fixture
async def bot(telegram):
    async with connect(telegram, telegram.token) as bot:
        yield bot


@pytest.fixture
async def user(telegram):
    user = telegram.user()
    await user.send("/start")
    telegram.unconfirmed.clear()
    return user


async def test_a_wrong_token_or_method_is_refused(telegram, bot):
    assert (await bot.get_me()).username == telegram.username
    with pytest.raises(exceptions.TelegramNotFound):
        await bot.get_my_name()
    async with connect(telegram, "1:wrong") as stranger:
        with pytest.raises(exceptions.TelegramUnauthorizedError):
            await stranger.get_me()


async def test_an_update_is_repeated_until_a_later_offset_confirms_it(telegram, bot, user):
    poll = asyncio.create_task(bot.get_updates(timeout=20))
    await telegram.until(lambda: telegram.calls)
    await user.send("/add 🎬 https://example.org/feed")
    (update,) = await poll
    found = [entity.extract_from(update.message.text) for entity in update.message.entities]
    assert found == ["/add", "https://example.org/feed"]
    assert len(await bot.get_updates()) == 1
    assert await bot.get_updates(offset=update.update_id + 1) == telegram.unconfirmed == []

    telegram.redeliver(telegram.updates[-1])
    (again,) = await bot.get_updates(offset=update.update_id + 1)
    assert again.update_id == update.update_id
    assert await bot.get_updates(offset=update.update_id + 1) == []


async def test_a_second_poller_or_a_webhook_is_a_conflict(telegram, bot):
    older = asyncio.create_task(bot.get_updates(timeout=20))
    await telegram.until(lambda: telegram.calls)
    await bot.get_updates()
    with pytest.raises(exceptions.TelegramConflictError, match="other getUpdates"):
        await older
    telegram.webhook_url = "https://example.org/hook"
    with pytest.raises(exceptions.TelegramConflictError, match="webhook"):
        await bot.get_updates()
    await bot.delete_webhook()
    assert await bot.get_updates() == []


async def test_reactions_arrive_only_once_asked_for(bot, user):
    await bot.send_message(user.id, "card")
    card = await user.next_message()
    await user.react(card, "👍")
    assert await bot.get_updates() == []
    await bot.get_updates(allowed_updates=["message_reaction"])
    await user.react(card, "👎")
    (update,) = await bot.get_updates()
    assert update.message_reaction.old_reaction[0].emoji == "👍"


@pytest.mark.parametrize(
    ("message", "description"),
    [
        ({"text": " \n"}, "text is empty"),
        ({"text": "я" * 4097}, "too long"),
        ({"text": "a", "parse_mode": "HTML"}, "parse_mode"),
        ({"text": "a", "entities": [bold(0, 2)]}, "after the end"),
        ({"text": "🎬", "entities": [bold(0, 1)]}, "middle of a UTF-16"),
        ({"text": "a", "entities": [bold(0, 1)] * 101}, "ENTITIES_TOO_LONG"),
        ({"text": "a", "entities": [link("https://a.test/" + "a" * 9500)]}, "ENTITIES_TOO_LONG"),
        ({"text": "a", "reply_markup": keyboard("я" * 33)}, "BUTTON_DATA_INVALID"),
    ],
)
async def test_a_broken_rule_is_refused_and_recorded(telegram, bot, user, message, description):
    with pytest.raises(exceptions.TelegramBadRequest, match=description):
        await bot.send_message(user.id, **message)
    assert len(telegram.violations) == 1
    assert user.messages == []


async def test_a_message_shows_its_edits(bot, user):
    await bot.send_message(user.id, "1", reply_markup=keyboard("like"))
    card = await user.next_message()
    where = {"chat_id": user.id, "message_id": card.id}
    assert (card.text, card.buttons) == ("1", ["👍 Like"])
    await bot.edit_message_text("2", entities=[link("https://a.test/")], **where)
    assert (card.text, card.buttons, card.links) == ("2", [], ["https://a.test/"])
    with pytest.raises(exceptions.TelegramBadRequest, match="not modified"):
        await bot.edit_message_reply_markup(**where)
    await bot.delete_message(**where)
    assert card.deleted
    with pytest.raises(exceptions.TelegramBadRequest, match="to edit not found"):
        await bot.edit_message_text("3", **where)


@pytest.mark.parametrize("too_old", [False, True])
async def test_a_press_is_answered_once(bot, user, too_old):
    await bot.send_message(user.id, "card", reply_markup=keyboard("like"))
    press = await user.press(await user.next_message(), "Like", too_old=too_old)
    query = (await bot.get_updates())[0].callback_query
    assert query.data == "like"
    assert isinstance(query.message, types.InaccessibleMessage) == too_old
    with pytest.raises(exceptions.TelegramBadRequest, match="TOO_LONG"):
        await query.answer("a" * 201)
    await query.answer("Saved")
    assert await press.answer() == "Saved"
    with pytest.raises(exceptions.TelegramBadRequest, match="too old"):
        await query.answer()


async def test_files_travel_both_ways(bot, user):
    await user.send_document("feeds.opml", b"<opml/>")
    await user.send_sticker()
    document, sticker = await bot.get_updates()
    assert (await bot.download(document.message.document)).read() == b"<opml/>"
    assert sticker.message.content_type == "sticker"
    await bot.send_document(user.id, types.BufferedInputFile(b"{}", "data.json"), caption="Yours")
    await bot.send_photo(user.id, types.BufferedInputFile(b"png", "map.png"))
    assert [(m.text, m.file) for m in user.unread] == [("Yours", b"{}"), ("", b"png")]


async def test_strangers_and_blockers_cannot_be_written_to(telegram, bot, user):
    with pytest.raises(exceptions.TelegramForbiddenError, match="initiate"):
        await bot.send_message(telegram.user().id, "hello")
    await user.block()
    with pytest.raises(exceptions.TelegramForbiddenError, match="blocked"):
        await bot.send_message(user.id, "hello")
    await user.unblock()
    changes = [update.my_chat_member.new_chat_member.status for update in await bot.get_updates()]
    assert changes == ["kicked", "member"]
    assert telegram.violations == []


async def test_the_narrowest_menu_wins(telegram, bot, user):
    def menu(name):
        return [types.BotCommand(command=name, description="…")]

    await bot.set_my_commands(menu("plain"))
    await bot.set_my_commands(menu("russian"), language_code="ru")
    scope = types.BotCommandScopeChat(chat_id=user.id)
    await bot.set_my_commands(menu("admin"), scope)
    assert list(telegram.commands(user.id, "ru")) == ["admin"]
    await bot.delete_my_commands(scope)
    assert list(telegram.commands(user.id, "ru")) == ["russian"]
    assert list(telegram.commands(user.id, "de")) == ["plain"]
    with pytest.raises(exceptions.TelegramBadRequest, match="chat not found"):
        await bot.set_my_commands(menu("a"), types.BotCommandScopeChat(chat_id=telegram.user().id))


async def test_a_channel_is_heard_only_while_the_bot_is_in_it(telegram, bot, user):
    channel = telegram.channel("Notes", owner=user, username="notes")
    await channel.post("before")
    await channel.add_bot()
    await channel.edit(await channel.post("draft", photo=True), "final")
    assert (await bot.get_chat("@notes")).id == channel.id
    assert (await bot.get_chat_member(channel.id, user.id)).status == "creator"
    assert len(await bot.get_chat_administrators(channel.id)) == 2
    await channel.remove_bot()
    await channel.post("after")
    _, post, edit, _ = await bot.get_updates()
    assert (post.channel_post.caption, edit.edited_channel_post.caption) == ("draft", "final")


async def test_the_bot_can_answer_a_group_and_leave_it(telegram, bot, user):
    group = telegram.group("Friends")
    await group.add_bot(by=user)
    await group.send(user, "/start")
    await (await bot.get_updates())[-1].message.answer("Write to me directly")
    assert (await group.next_message()).text == "Write to me directly"
    await bot.leave_chat(group.id)
    with pytest.raises(exceptions.TelegramForbiddenError, match="not a member"):
        await bot.send_message(group.id, "again")


async def test_retry_after_is_enforced_for_its_chat_alone():
    now = 0
    async with FakeTelegram(lambda: now) as telegram, connect(telegram, telegram.token) as bot:
        limited, other = telegram.user(), telegram.user()
        await limited.send("/start")
        await other.send("/start")
        telegram.fail("sendMessage", 429, retry_after=3, chat_id=limited.id)
        for violations in (0, 1):
            with pytest.raises(exceptions.TelegramRetryAfter):
                await bot.send_message(limited.id, "early")
            assert len(telegram.violations) == violations
        await bot.send_message(other.id, "served")
        now = 3
        await bot.send_message(limited.id, "in time")
        assert [message.text for message in limited.messages] == ["in time"]


async def test_scripted_failures_run_out_and_are_not_violations(telegram, bot, user):
    telegram.fail("sendMessage", 400)
    telegram.fail("sendMessage", 502, garbage=b"<html>")
    for error in (exceptions.TelegramBadRequest, exceptions.ClientDecodeError):
        with pytest.raises(error):
            await bot.send_message(user.id, "card")
    await bot.send_message(user.id, "card")
    assert (len(user.messages), telegram.violations) == (1, [])


async def test_waiting_in_vain_fails_with_the_transcript(user):
    with pytest.raises(AssertionError, match="/start"):
        await user.next_message(timeout=0)
