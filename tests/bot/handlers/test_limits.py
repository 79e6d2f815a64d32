from bot.middleware import throttling
from tests.support.chatting import ask, feed, forward, opml, replies, reply, tap
from winnow.db.accounts import drafts, quotas
from winnow.domain.clock import system_clock
from winnow.domain.events import Action


async def count(bot, user, action):
    return sum(event.action is action for event in await bot.log_of(user))


async def test_sources_past_the_limit_are_refused_whole(empty_bot, web, monkeypatch):
    monkeypatch.setattr(quotas, "MAX_SOURCES", 2)
    user = await empty_bot.reader()
    for name in "abc":
        web.serve(f"/{name}", feed(name, name))
    await user.send_document("feeds.opml", opml((n, web.url(f"/{n}")) for n in "abc").encode())
    assert "up to 2 sources" in (await reply(user)).text
    answers = [(await ask(user, web.url(f"/{name}"))).text for name in "abca"]
    assert ["up to 2 sources" in answer for answer in answers] == [False, False, True, False]
    assert await count(empty_bot, user, Action.SUBSCRIBE) == 2


async def test_an_example_past_the_limit_is_refused(empty_bot, monkeypatch):
    monkeypatch.setattr(quotas, "MAX_EXAMPLES", 1)
    user = await empty_bot.reader()
    (first,), (second,) = await forward(user, "Comets"), await forward(user, "Bread")
    assert await tap(user, first, first.buttons[0]) == []
    (refusal,) = await tap(user, second, second.buttons[0])
    assert "up to 1 examples" in refusal.text
    assert await count(empty_bot, user, Action.LIKE) == 1


async def test_a_readers_oldest_drafts_make_room(empty_bot, monkeypatch):
    monkeypatch.setattr(quotas, "MAX_DRAFTS", 2)
    ann, bob = [(await empty_bot.row_of(await empty_bot.reader())).id for _ in range(2)]
    async with empty_bot.database.transaction() as tx:
        kept = [(one, await drafts.keep(tx, one, "x", system_clock())) for one in (bob, *[ann] * 3)]
        assert [await drafts.find(tx, *draft) for draft in kept] == ["x", None, "x", "x"]


async def test_a_flood_is_told_once_and_loses_nothing(empty_bot, monkeypatch):
    monkeypatch.setattr(throttling, "BURST", 3)
    monkeypatch.setattr(throttling, "UPDATES_PER_SECOND", 2)
    user = empty_bot.telegram.user()
    for _ in range(7):
        await user.send("/nonsense")
    is_warning = ["a lot at once" in message.text for message in await replies(user)]
    assert sorted(is_warning) == [False] * 7 + [True]


async def test_a_slowed_chat_holds_up_no_other(empty_bot, monkeypatch):
    other = await empty_bot.reader()
    monkeypatch.setattr(throttling, "BURST", 1)
    monkeypatch.setattr(throttling, "UPDATES_PER_SECOND", 0.001)
    flooder = empty_bot.telegram.user()
    for _ in range(3):
        await flooder.send("/nonsense")
    await flooder.next_message()
    assert "a lot at once" in (await flooder.next_message()).text
    assert "a lot at once" not in (await ask(other, "/nonsense")).text
