import pytest

from tests.support.chatting import ask, listed, tap, title, walk
from tests.support.factories.catalogues import ENCODER, topical_texts
from winnow.db.interactions import reports
from winnow.domain.events import Action, Surface
from winnow.domain.posts import Review

OLD = ["Ёжики в тумане", "galaxy orbit almanac"]


async def test_the_archive_is_searched_by_word_and_by_meaning(own_bot, database, web):
    async with own_bot(encoder=ENCODER, live_posts=203) as (bot, _):
        await bot.publish("News", topical_texts())
        await bot.publish("Archive", OLD, days_ago=90)
        removed = await bot.publish("Spam", ["rocket comet scam"])
        removed += await bot.publish("Old spam", ["orbit comet scam"], days_ago=90)
        owner = await bot.subscriber(web, {"rocket orbit diary": None, "Bread": None})
        await bot.embedded()
        await bot.services.recommender.reload()
        user = await bot.reader()
        assert len(listed(await ask(user, "/search scam"))) == 2
        async with database.transaction() as tx:
            for post in removed:
                await reports.review(tx, post, Review.REMOVED)

        assert listed(await ask(user, "/search ЕЖИКАМИ")) == OLD[:1]
        assert listed(await ask(user, "/search almanacs")) == OLD[1:]
        screen = await ask(user, "/search space")
        found = listed(screen)
        found += listed(await walk(user, screen, "▶"))
        assert set(found) == {*topical_texts()[10:20], *OLD[1:]}

        for query in ("diary", "scam"):
            assert "found nothing" in (await ask(user, f"/search {query}")).text
        assert listed(await ask(owner, "/search diary")) == ["rocket orbit diary"]
        (card,) = await tap(user, await ask(user, "/search ежик"), "1")
        assert title(card) == OLD[0]


@pytest.mark.parametrize(("language", "query"), [("en", "space exploration"), ("ru", "космос")])
async def test_a_search_finds_posts_on_a_subject_and_opens_their_cards(bot, tags, language, query):
    user = await bot.reader("cooking", language)
    await ask(user, "/search")
    screen = await ask(user, query)
    assert sum("space" in tags[link] for link in screen.links[:5]) >= 4
    (card,) = await tap(user, screen, "2")
    assert card.links == screen.links[1:2]
    await tap(user, card, "👍")
    (again,) = await tap(user, screen, "2")
    assert (again.links, again.buttons[0]) == (card.links, "✓ 👍")
    log = await bot.log_of(user)
    assert [event.context for event in log if event.action is Action.LIKE] == [Surface.SEARCH]
    assert listed(await ask(user, "/interests")) == ["cooking"]


async def test_any_characters_can_be_searched_for(bot):
    user = await bot.reader()
    odd = ["a & !b | (c:*", "'; DROP TABLE posts; --", "100% \\ _", "<b>x</b> {$a}", "the", "я😀"]
    for query in odd:
        assert f"“{query}”" in (await ask(user, f"/search {query}")).text
    assert "C++" in listed(await ask(user, "/search C++"))[0]
    for query in ("...", "😀", "я" * 201):
        assert "What should I look for" in (await ask(user, f"/search {query}")).text
