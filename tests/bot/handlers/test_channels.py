import pytest

from tests.support.chatting import (
    TIMEOUT_SECONDS,
    ask,
    eventually,
    listed,
    read_feed,
    replies,
    reply,
    tap,
    title,
    walk,
)
from tests.support.rows import ask as query


@pytest.fixture
async def bot(empty_bot):
    await empty_bot.admin.send("/start")
    await replies(empty_bot.admin)
    return empty_bot


@pytest.fixture
async def channel(bot):
    """One to which the bot has just been added, by an admin of the channel other than its owner."""
    channel = bot.telegram.channel("Sky & <Stars>", await bot.reader(), "sky_notes")
    await channel.add_bot(by=bot.telegram.user())
    await bot.handled(channel)
    return channel


async def agree(bot, channel):
    """Returns the request that the bot's admin gets."""
    await tap(channel.owner, await reply(channel.owner), "I agree")
    return await bot.admin.next_message(TIMEOUT_SECONDS)


async def connect(bot, channel):
    await tap(bot.admin, await agree(bot, channel), "Approve")
    assert "Sky & <Stars> is in the catalogue" in (await reply(channel.owner)).text


async def cards_from(bot, channel):
    await bot.handled(channel)
    await bot.embedded()
    return await read_feed(await bot.reader(), 9)


async def test_only_posts_after_consent_and_approval_are_read(bot, channel):
    old = await channel.post("Before consent")
    await bot.handled(channel)
    request = await agree(bot, channel)
    await channel.post("Before approval")
    await bot.handled(channel)
    await tap(bot.admin, request, "Approve")
    channel.incoming[old]["date"] -= 3600
    await channel.edit(old, "Edited after approval")
    new = await channel.post("Comets\nThey have tails.")
    (card,) = await cards_from(bot, channel)
    assert card.text.startswith("Comets\n\nThey have tails.\n\nSky & <Stars> · ")
    assert card.links == [f"https://t.me/sky_notes/{new}"]


async def test_an_edit_replaces_its_post_and_an_album_is_one_post(bot, channel):
    await connect(bot, channel)
    await channel.edit(await channel.post("Comits"), "Comets")
    parts = [await channel.post(text, 7, photo=True) for text in (None, "Bread", "Flour")]
    await channel.edit(parts[2], "Rye flour")
    await channel.post(None, photo=True)
    album, edited = sorted(await cards_from(bot, channel), key=title)
    assert title(edited) == "Comets"
    assert album.text.startswith("Bread\n\nRye flour\n\n")
    assert album.links == [f"https://t.me/sky_notes/{parts[0]}"]


async def test_a_post_edited_to_have_no_text_is_withdrawn_until_it_has_some(bot, channel):
    await connect(bot, channel)
    photo = await channel.post("Comets", photo=True)
    assert len(await cards_from(bot, channel)) == 1
    await channel.edit(photo, None)
    assert await cards_from(bot, channel) == []
    await channel.edit(photo, "Bread")
    assert list(map(title, await cards_from(bot, channel))) == ["Bread"]


async def test_removing_the_bot_deletes_the_channels_posts(bot, channel):
    await connect(bot, channel)
    for text in ("Comets", "Bread"):
        await channel.post(text)
    await bot.handled(channel)
    user = await bot.reader()
    card = await ask(user, "/feed")
    await channel.remove_bot()
    assert await cards_from(bot, channel) == []
    assert "Posts: 0" in (await ask(bot.admin, "/status")).text.splitlines()
    assert "/feed brings the next" in await (await user.press(card, "👍")).answer()


async def test_an_admin_who_removes_a_channel_makes_the_bot_leave_it(bot, channel):
    await connect(bot, channel)
    await channel.post("Comets")
    await bot.handled(channel)
    await walk(bot.admin, await ask(bot.admin, "/sources"), "Sky", "Remove", "Remove")
    assert not channel.has_bot
    assert await cards_from(bot, channel) == []


async def test_the_bot_leaves_if_the_owner_declines(bot, channel):
    await tap(channel.owner, await reply(channel.owner), "Decline")
    assert not channel.has_bot
    assert listed(await ask(bot.admin, "/sources")) == []


async def test_the_bot_leaves_and_tells_the_owner_if_the_admin_declines(bot, channel):
    await tap(bot.admin, await agree(bot, channel), "Decline")
    assert "will not be added" in (await reply(channel.owner)).text
    assert not channel.has_bot


async def test_only_the_owner_consents_and_only_an_admin_approves(bot, channel):
    consent = channel.owner.unread[0].keyboard[0][0]["callback_data"]
    verdict = consent.replace("consent", "verdict")
    for user, data in ((bot.admin, consent), (bot.admin, verdict)):
        assert "no longer" in await (await user.press_data(user.messages[0], data)).answer()
    await agree(bot, channel)
    forged = await channel.owner.press_data(channel.owner.messages[0], verdict)
    assert "no longer" in await forged.answer()
    await channel.post("Comets")
    assert await cards_from(bot, channel) == []


async def test_an_owner_who_never_opened_the_bot_is_asked_at_their_start(bot):
    channel = bot.telegram.channel("Небо", bot.telegram.user(language="ru"))
    await channel.add_bot()
    await bot.handled(channel)
    await channel.owner.send("/start")
    consent, _ = await replies(channel.owner)
    assert "ваш канал «Небо»" in consent.text


async def test_a_rich_message_is_read(bot, channel):
    await connect(bot, channel)
    bold = {"type": "bold", "text": "bright"}
    item = {"label": "1", "blocks": [{"type": "paragraph", "text": "Look east."}]}
    await channel.post_rich(
        {"type": "heading", "size": 1, "text": "A comet"},
        {"type": "paragraph", "text": ["It is ", bold, "."]},
        {"type": "divider"},
        {"type": "list", "items": [item]},
    )
    (card,) = await cards_from(bot, channel)
    assert card.text.startswith("A comet\n\nIt is bright.\nLook east.")


async def test_a_removal_that_the_bot_never_heard_of_erases_the_posts(own_bot, monkeypatch):
    monkeypatch.setattr("bot.handlers.channels.membership.CHECK_SECONDS", 0.05)
    async with own_bot() as (bot, _):
        await bot.admin.send("/start")
        await replies(bot.admin)
        channel = bot.telegram.channel("Sky & <Stars>", await bot.reader(), "sky_notes")
        await channel.add_bot()
        await bot.handled(channel)
        await connect(bot, channel)
        await channel.post("A comet")
        bot.telegram.fail("getChatMember", 502, times=3)
        await bot.telegram.until(lambda: len(bot.telegram.calls_of("getChatMember")) > 5)
        assert len(await cards_from(bot, channel)) == 1

        channel.bot_status = "kicked"  # The update that said so has expired.
        await eventually(lambda: query(bot.database.url, "SELECT count(*) = 0 FROM posts"))
