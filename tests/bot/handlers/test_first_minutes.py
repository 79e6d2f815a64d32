import re

import pytest

from tests.support.chatting import (
    TIMEOUT_SECONDS,
    ask,
    double_tap,
    feed,
    is_card,
    listed,
    read_feed,
    reply,
    tap,
    title,
    walk,
)
from tests.support.factories.catalogues import ENCODER, topical_texts
from winnow.domain.events import Action
from winnow.ingest.parse.opml import Outline
from winnow.ingest.starter_packs import StarterPack

SPACE = "rocket|orbit|comet|galaxy"


@pytest.mark.parametrize("language", ["en", "ru"])
async def test_the_first_card_is_two_taps_from_start_and_on_the_chosen_topic(bot, language):
    user = bot.telegram.user(language=language)
    screen = await ask(user, "/start")
    *topics, just_posts = screen.buttons
    assert len(topics) == 8
    assert listed(await walk(user, screen, topics[-1])) == topics[-1:]
    (card,) = await tap(user, screen, "▶️")
    assert card.text.endswith(f"🎯 {topics[-1]}")

    hasty = bot.telegram.user(language=language)
    (card,) = await tap(hasty, await ask(hasty, "/start"), just_posts)
    assert is_card(card)


async def test_topic_buttons_name_only_what_the_catalogue_has(topical_bot):
    *topics, _ = (await ask(topical_bot.telegram.user(), "/start")).buttons
    assert sorted(topics) == ["cooking", "football", "space"]


async def test_an_interest_with_no_posts_says_so_and_leads_to_sources_of_ones_own(own_bot, web):
    web.serve("/a", feed("Tank", "Axolotl food"))
    packs = [
        StarterPack(name, "en", name, (Outline(web.url("/a"), f"{name} weekly"),))
        for name in ("Chess", "Axolotl", "Bread")
    ]
    async with own_bot(packs=packs) as (bot, _):
        await bot.publish("News", ["Comets", "Bread"])
        user, other = await bot.reader(), await bot.reader()
        screen = await ask(user, "axolotl")
        assert "axolotl — no close matches" in screen.text
        (offer,) = await tap(user, screen, "Sources for “axolotl”")
        assert (offer.buttons, "Axolotl weekly" in offer.text) == (["Axolotl · EN"], True)
        await user.press(offer, "Axolotl")
        for words in ("Added 1 feed", "The new feeds work"):
            assert words in (await user.next_message(TIMEOUT_SECONDS)).text
        await bot.embedded()
        assert title(await ask(user, "/feed")) == "Axolotl food"
        assert listed(await ask(other, "/sources")) == ["News"]


async def test_a_broad_interest_offers_directions_from_its_posts(own_bot):
    async with own_bot(encoder=ENCODER) as (bot, _):
        await bot.publish("News", topical_texts(20))
        await bot.publish("Sky", topical_texts(70)[70:140])
        user = await bot.reader()
        assert "is broad" not in (await ask(user, "cooking")).text
        screen = await ask(user, "/interests space")
        assert "“space” is broad" in screen.text
        direction = next(one for one in screen.buttons if re.fullmatch(f"➕ ({SPACE})", one))
        assert listed(await walk(user, screen, direction))[-1] == direction.removeprefix("➕ ")


@pytest.mark.parametrize(
    ("label", "logged", "toast"),
    [
        ("Not my topic", [], "less on this topic"),
        ("Poor source", [Action.DISLIKE_SOURCE], "less from this source"),
        ("An advert", [Action.DISLIKE_ADVERT], "does not suffer"),
        ("Seen it", [Action.DISLIKE_SEEN], "does not suffer"),
    ],
)
async def test_a_reason_is_optional_brings_no_card_and_can_be_taken_back(bot, label, logged, toast):
    user = await bot.reader()
    card = await ask(user, "/feed")
    (following,) = await tap(user, card, "👎")
    assert is_card(following)
    assert await double_tap(user, card, label) == []
    assert toast in [*bot.telegram.queries.values()][-1].text
    assert card.buttons == ["👍", "✓ 👎", "⋯"]
    await walk(user, card, "✓ 👎")
    assert await bot.answers(user) == [Action.DISLIKE, *logged, Action.UNRATE]


async def test_more_like_this_stays_on_the_subject_until_it_runs_out(topical_bot):
    user = await topical_bot.reader("space")
    card = await walk(user, await ask(user, "/feed"), "⋯")
    similar = []
    while more := await tap(user, card, "More like this"):
        similar += more
    assert "nothing else like it" in [*topical_bot.telegram.queries.values()][-1].text
    assert len({title(one) for one in (card, *similar)}) == len(similar) + 1 > 3
    assert all(re.search(SPACE, title(one)) for one in similar)
    assert await topical_bot.answers(user) == []
    (reasons,) = await tap(user, await walk(user, similar[0], "⋯"), "Why this?")
    assert f"more like “{title(card)[:40]}" in reasons.text


async def test_stats_count_standing_ratings_and_spared_posts_and_draw_them(empty_bot):
    await empty_bot.publish("News", [f"Post{number}" for number in range(21)])
    user, other = await empty_bot.reader(r"$\x$"), await empty_bot.reader(language="ru")
    cards = await read_feed(user, 4)
    for card, labels in zip(cards, [["👍"], ["👎", "Seen it"], ["👎", "👍"]], strict=False):
        await walk(user, card, *labels)
    await user.send("/stats")
    stats = await reply(user)
    assert "rated 3 posts, and liked 67%" in stats.text
    assert "21 posts. I showed you 4 and spared you 17." in stats.text
    assert stats.file.startswith(b"\x89PNG")

    stats = await ask(other, "/stats")
    assert stats.file is None
    assert "21 пост. Из них показал вам 0, а отсеял 21." in stats.text
