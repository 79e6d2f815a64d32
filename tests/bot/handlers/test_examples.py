import re

from recommender.serving.training_data import read_interactions
from tests.support.chatting import (
    ask,
    double_tap,
    feed,
    forward,
    listed,
    read_feed,
    reply,
    title,
    walk,
)
from tests.support.traces import tables_holding

EXAMPLE = "Zebrafish soup in the oven\nWith dough and sauce"


async def keep_example(bot, user):
    (offer,) = await forward(user, EXAMPLE)
    await double_tap(user, offer, "I want posts like this")
    await bot.embedded()
    return offer


async def test_an_example_steers_its_readers_feed_and_nothing_else(topical_bot):
    bot, user, other = topical_bot, await topical_bot.reader(), await topical_bot.reader()
    await keep_example(bot, user)
    assert len(await bot.answers(user)) == 1
    titles = [title(card) for card in await read_feed(user, 5)]
    assert sum(bool(re.search("soup|oven|dough|sauce", one)) for one in titles) >= 3

    for reader in (user, other, bot.admin):
        assert listed(await ask(reader, "/search zebrafish")) == []
        assert listed(await ask(reader, "/sources")) == ["News"]
        assert not any("Zebrafish" in message.text for message in reader.messages)
    assert "no close matches" in (await ask(other, "/interests zebrafish")).text
    interactions = await read_interactions(bot.database, bot.encoder)
    assert not any("Zebrafish" in post.title for post in interactions.posts.posts)
    assert not any(event.action == "like" for event in interactions.events)


async def test_an_example_that_is_declined_or_undone_leaves_no_text(empty_bot):
    user = await empty_bot.reader()
    (offer,) = await forward(user, EXAMPLE)
    await walk(user, offer, "Cancel")
    assert await tables_holding(empty_bot.database, "Zebrafish") == set()

    for _ in range(2):
        kept = await keep_example(empty_bot, user)
        assert "posts" in await tables_holding(empty_bot.database, "Zebrafish")
        await double_tap(user, kept, "Undo")
        assert await tables_holding(empty_bot.database, "Zebrafish") == set()
        assert await empty_bot.answers(user) == []
    assert "no sources" in (await ask(user, "/feed")).text


async def test_a_forward_is_an_example_only_if_it_reads_like_a_post(bot, web):
    user = await bot.reader()
    photo = [bot.telegram.store(b"photo") | {"width": 1, "height": 1}]
    assert "no text" in (await forward(user, None, photo=photo))[0].text
    assert await forward(user, None, photo=photo, media_group_id="1") == []
    await ask(user, "/search")
    assert "as an example" in (await forward(user, EXAMPLE))[0].text

    web.serve("/a", feed("Notes", "Comets"))
    friend = {"type": "hidden_user", "sender_user_name": "Friend", "date": 1}
    await user.send(f"try {web.url('/a')}", forward_origin=friend)
    assert "Added Notes" in (await reply(user)).text
