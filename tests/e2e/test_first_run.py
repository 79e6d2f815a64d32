"""One story, since each start of the process loads the encoder."""

import re
import signal

from tests.support.bot_process import running_bot
from tests.support.chatting import (
    TIMEOUT_SECONDS,
    ask,
    feed,
    is_card,
    listed,
    read_feed,
    replies,
    reply,
    tap,
    title,
)
from tests.support.telegram.fake import FakeTelegram

LINK = r"https://t\.me/\w+\?start=([\w-]+)"
TITLES = ["Comets have tails", "Bread needs time", "Chess openings", "Indexes in Postgres"]


async def as_stranger(user, text):
    await user.send(text)
    return await user.next_message(TIMEOUT_SECONDS)


async def claim_the_bot(telegram, token):
    owner, stranger = telegram.user(), telegram.user()
    refusal = await as_stranger(stranger, "/start")
    assert "by invitation" in refusal.text

    await owner.send(f"/start {token}")
    packs, question = await replies(owner)
    assert "catalogue is empty" in packs.text
    assert {label[-2:] for label in packs.buttons} == {"EN", "RU"}
    assert "What do you like" in question.text
    assert "invite" in telegram.commands(owner.id, "en")

    assert "has been used" in (await as_stranger(stranger, f"/start {token}")).text
    for text in ("/feed", "/invite", "/help", "space"):
        assert "by invitation" in (await as_stranger(stranger, text)).text
    for data in ("feed", "card:1:like", "packs", "verdict:1:1"):
        assert "by invitation" in await (await stranger.press_data(refusal, data)).answer()
    return owner


async def invite_a_reader(telegram, owner):
    token = re.search(LINK, (await ask(owner, "/invite")).text)[1]
    await owner.send(f"/start {token}")
    await replies(owner)
    user = telegram.user()
    assert "What do you like" in (await ask(user, f"/start {token}")).text
    assert "has been used" in (await as_stranger(telegram.user(), f"/start {token}")).text
    assert "don't know" in (await ask(user, "/invite")).text
    return user


async def offer_a_channel_as_a_stranger(telegram, owner):
    author = telegram.user()
    await as_stranger(author, "/start")
    await telegram.channel("Sky", author).add_bot()
    await author.press(await author.next_message(TIMEOUT_SECONDS), "I agree")
    await tap(owner, await owner.next_message(TIMEOUT_SECONDS), "Approve")
    assert "Sky is in the catalogue" in (await author.next_message(TIMEOUT_SECONDS)).text
    assert "by invitation" in (await as_stranger(author, "/feed")).text


async def test_from_an_empty_folder_through_a_crash_to_a_clean_stop(tmp_path, web):
    web.serve("/a", feed("Notes", *TITLES))
    postmaster = tmp_path / "postgres" / "cluster" / "postmaster.pid"
    async with FakeTelegram() as telegram:
        async with running_bot(telegram, data_dir=tmp_path) as first:
            owner = await claim_the_bot(telegram, (await first.logged(LINK))[1])
            user = await invite_a_reader(telegram, owner)
            assert "no sources" in (await ask(user, "/feed")).text
            await ask(owner, web.url("/a"))
            await offer_a_channel_as_a_stranger(telegram, owner)
            await ask(user, "space")
            card = await ask(user, "/feed")

            # Telegram has been told of both updates: one hangs, and the tap waits behind it.
            web.hang("/slow")
            await user.send(web.url("/slow"))
            await user.press(card, "👍")
            await telegram.until(lambda: not telegram.unconfirmed, TIMEOUT_SECONDS)
            assert await first.stop(signal.SIGKILL) == -signal.SIGKILL

        web.serve("/slow", feed("Slow"))
        await owner.send("/status")
        async with running_bot(telegram, data_dir=tmp_path) as second:
            assert "Readers: 2" in (await reply(owner)).text
            added, following = await replies(user)
            assert "Added Slow" in added.text
            assert is_card(following)
            assert "✓ 👍" in card.buttons
            assert listed(await ask(user, "/interests")) == ["space"]
            cards = [card, following, *await read_feed(user, 9)]
            assert sorted(map(title, cards)) == sorted(TITLES)
            assert not re.search(LINK, second.log)

            assert postmaster.exists()
            assert await second.stop() == 0
            assert not postmaster.exists()
        assert not telegram.violations
