import re
from collections import Counter

import pytest

from tests.support.chatting import ask, feed, is_card, listed, read_feed, replies, reply, tap, title
from tests.support.web_server import rss
from winnow.domain.events import Action


async def test_a_card_has_a_linked_title_an_excerpt_a_source_an_age_and_a_reason(bot):
    card = await ask(await bot.reader("cooking"), "/feed")
    _, excerpt, footer = card.text.split("\n\n")
    assert excerpt
    assert re.fullmatch(r".+ · (.+ ago|just now) · 🎯 cooking", footer)
    assert card.links == [card.preview_url]
    assert card.buttons == ["👍", "👎", "⏭ Next", "⋯"]


async def test_cards_fit_the_typed_interests(bot, tags):
    cards = await read_feed(await bot.reader("космос, базы данных", "ru"), 6)
    subjects = Counter(tag for card in cards for tag in tags[card.links[0]])
    assert min(subjects["space"], subjects["databases"]) >= 2


@pytest.mark.parametrize(
    ("label", "action"), [("👍", Action.LIKE), ("👎", Action.DISLIKE), ("⏭ Next", Action.SKIP)]
)
async def test_a_double_tap_is_one_answer_and_one_next_card(bot, label, action):
    user = await bot.reader()
    card = await ask(user, "/feed")
    taps = [await user.press(card, label), await user.press(card, label)]
    following = await reply(user)
    assert is_card(following)
    assert following.links != card.links
    assert f"✓ {label}" in card.buttons
    assert all(one.text is not None for one in taps)
    assert await bot.answers(user) == [action]


async def test_changing_or_removing_a_rating_brings_no_card(bot):
    user = await bot.reader()
    card = await ask(user, "/feed")
    await tap(user, card, "👍")
    assert await tap(user, card, "👎") == []
    assert card.buttons[:4] == ["👍", "✓ 👎", "⋯", "Not my topic"]
    assert await tap(user, card, "✓ 👎") == []
    assert card.buttons == ["👍", "👎", "⋯"]
    assert await bot.answers(user) == [Action.LIKE, Action.DISLIKE, Action.UNRATE]


async def test_a_reaction_does_what_a_tap_does(bot):
    user = await bot.reader()
    card = await ask(user, "/feed")
    await user.react(card, "🔥")
    assert await replies(user) == []
    await user.react(card, "👍")
    assert is_card(await reply(user))
    assert "✓ 👍" in card.buttons
    await user.react(card, "👍", "👎")
    await user.react(card)
    await user.react(user.messages[0], "👍")
    assert await replies(user) == []
    assert await bot.answers(user) == [Action.LIKE, Action.DISLIKE, Action.UNRATE]


async def test_a_tap_on_a_message_too_old_to_edit_is_stored_and_answered(bot):
    user = await bot.reader("space")
    card = await ask(user, "/feed")
    query = await user.press(card, "👍", too_old=True)
    assert is_card(await reply(user))
    assert "Saved" in query.text
    assert await bot.answers(user) == [Action.LIKE]
    await user.press(await ask(user, "/interests"), "✖ space", too_old=True)
    assert "no interests" in (await reply(user)).text


async def test_a_redelivered_update_does_nothing(bot):
    user = await bot.reader()
    await user.send("/feed")
    update = bot.telegram.updates[-1]
    await reply(user)
    bot.telegram.redeliver(update)
    assert await replies(user) == []


async def test_the_feed_ends_honestly_and_repeats_nothing(empty_bot, web):
    user = await empty_bot.reader()
    assert "no sources" in (await ask(user, "/feed")).text
    web.serve("/a", feed("Notes", "Comets", "Bread", "Chess"))
    await ask(user, web.url("/a"))
    assert sorted(map(title, await read_feed(user, 9))) == ["Bread", "Chess", "Comets"]
    assert "all for now" in (await ask(user, "/feed")).text


async def test_a_mute_hides_the_forms_of_a_word_and_spares_words_that_contain_it(empty_bot, web):
    user = await empty_bot.reader("/mute политика, ии")
    web.serve("/a", feed("Новости", "О ПОЛИТИКЕ, снова", "ИИ пишет код", "Реки России"))
    await ask(user, web.url("/a"))
    assert list(map(title, await read_feed(user, 9))) == ["Реки России"]


@pytest.mark.parametrize(
    ("heading", "text", "shown"),
    [
        ("vector<int> & co", "Plain words", "vector<int> & co\n\nPlain words\n\n"),
        ("Go", "Google made it", "Go\n\nGoogle made it\n\n"),
        ("Mars", "Mars has two moons", "Mars\n\nMars has two moons\n\n"),
        ("Why Mars?", "Why Mars? It is near", "Why Mars?\n\nIt is near\n\n"),
        ("Long", "я" * 4097, "Long\n\n" + "я" * 399 + "…\n\n"),
        ("😀" * 3000, "🚀" * 3000, "😀" * 124 + "…\n\n" + "🚀" * 199 + "…\n\n"),
    ],
    ids=["markup", "prefix", "first word", "repeated title", "long", "emoji"],
)
async def test_a_posts_text_is_shown_intact_or_trimmed(empty_bot, web, heading, text, shown):
    user = await empty_bot.reader()
    item = {"title": heading, "description": text, "link": "/post"}
    web.serve("/a", rss("vector<int> & co", [item]))
    assert "vector<int> & co" in (await ask(user, web.url("/a"))).text
    card = await ask(user, "/feed")
    assert card.text.startswith(f"{shown}vector<int> & co · ")
    assert card.links == [web.url("/post")]


async def test_a_script_link_is_no_link(empty_bot, web):
    user = await empty_bot.reader()
    web.serve("/a", rss("Notes", [{"title": "Comets", "link": "javascript:alert(1)"}]))
    await ask(user, web.url("/a"))
    card = await ask(user, "/feed")
    assert (title(card), card.links, card.preview_url) == ("Comets", [], None)


async def test_liked_posts_on_one_subject_bring_the_offer_of_an_interest(bot, tags):
    user = await bot.reader("football")
    cards = await read_feed(user, 5)
    await tap(user, await ask(user, "/interests"), "✖ football")
    for card in cards:
        await tap(user, card, "👍")
    offered = [card for card in cards if "Follow the topic" in card.buttons[-1]]
    assert offered
    assert cards[0] not in offered
    card = offered[-1]
    (screen,) = await tap(user, card, "Follow the topic")
    assert listed(screen) == re.findall("“(.*)”", card.buttons[-1])
    assert is_card(card)
