from datetime import UTC, datetime

import pytest

from bot.ui.cards import card_screen
from bot.ui.reasons import reasons_text
from bot.ui.translator import Translator
from tests.support.chatting import ask, double_tap, listed, read_feed, replies, tap, title, walk
from winnow.db.accounts import readers
from winnow.db.content import headlines
from winnow.db.interactions import cards
from winnow.domain.cards import Reason, Recommendation
from winnow.domain.events import Action

MARKS = [
    ("Save", Action.SAVE, Action.UNSAVE),
    ("Report", Action.REPORT, Action.UNREPORT),
    ("Follow the source", Action.FOLLOW, Action.UNFOLLOW),
    ("Mute the source", Action.MUTE, Action.UNMUTE),
    ("Mute a.test", Action.MUTE_DOMAIN, Action.UNMUTE_DOMAIN),
]


def ticked(card):
    return [label.split(maxsplit=2)[2] for label in card.buttons if label.startswith("✓")]


@pytest.mark.parametrize(("label", "action", "undoing"), MARKS)
async def test_a_mark_is_logged_once_can_be_undone_and_is_no_answer(
    empty_bot, web, label, action, undoing
):
    user = await empty_bot.subscriber(
        web, {"Comets": "https://www.a.test/1", "Bread": "http://a.test/2"}
    )
    card = await ask(user, "/feed")
    await tap(user, card, "⋯")
    for expected in ([label], []):
        assert await double_tap(user, card, label) == []
        assert ticked(card) == expected
    *_, shown, done, undone = await empty_bot.log_of(user)
    assert [shown.action, done.action, undone.action] == [Action.SHOWN, action, undoing]
    assert (done.source_id is not None) == ("source" in label)
    assert done.post_id == (None if action is Action.MUTE_DOMAIN else shown.post_id)

    await tap(user, card, "Back")
    assert card.buttons == ["👍", "👎", "⏭ Next", "⋯"]
    assert len(await tap(user, card, "👍")) == 1


async def test_the_menu_shows_a_wider_mute_and_keeps_the_rating(empty_bot, web):
    user = await empty_bot.subscriber(web, {"Comets": "https://blog.example.com/1"})
    card = await ask(user, "/feed")
    await tap(user, card, "👍")
    await ask(user, "/mute example.com")
    await tap(user, card, "⋯")
    await tap(user, card, "Follow the source")
    await tap(user, card, "Mute the source")
    assert ticked(card) == ["Mute the source", "Mute example.com"]
    await tap(user, card, "Mute example.com")
    assert "🚫 Mute blog.example.com" in card.buttons
    await tap(user, card, "Back")
    assert card.buttons == ["✓ 👍", "👎", "⋯"]


async def test_a_card_too_old_to_edit_gets_its_menu_in_a_new_message(empty_bot, web):
    user = await empty_bot.subscriber(web, {"Comets": None})
    await user.press(await ask(user, "/feed"), "⋯", too_old=True)
    (menu,) = await replies(user)
    assert not any("🚫" in label for label in menu.buttons)
    await tap(user, menu, "Save")
    assert listed(await ask(user, "/saved")) == ["Comets"]


async def test_why_this_names_the_interest_and_the_ranker(empty_bot, web):
    user = await empty_bot.subscriber(web, {"Comets": None, "Bread": None})
    await ask(user, "comets")
    card = await ask(user, "/feed")
    await tap(user, card, "⋯")
    (reasons,) = await tap(user, card, "Why this?")
    assert "your interest “comets”" in reasons.text
    assert "no trained model" in reasons.text


async def test_all_that_a_pick_says_is_stored_and_worded(empty_bot, web):
    user = await empty_bot.subscriber(web, {"Comets": None, "Bread": None})
    await empty_bot.embedded()
    now, t = datetime.now(UTC), Translator("ru")
    pick = Recommendation(
        1, Reason.LIKES, None, "taste", "model 7 hybrid", (Reason.FOLLOWED,), 2, also_in=2
    )
    async with empty_bot.database.transaction() as tx:
        reader = await readers.find(tx, user.id)
        card = await cards.log(tx, reader.id, pick, cards.ImpressionContext(), now)
        similar = (await headlines.of_posts(tx, reader.id, [2]))[card.similar_post_id]
    assert "Notes · ещё в 2 источниках · " in card_screen(card, None, reader, t, now).text
    text = reasons_text(card, similar, t)
    for words in (f"похож на «{similar.title}»", "источником «Notes»", "2 источника", "модель 7,"):
        assert words in text
    assert "похож на те" in reasons_text(card, None, t)


async def test_saved_posts_have_pages_and_outlast_a_private_source(empty_bot, web):
    names = [f"Post{number}" for number in range(12)]
    user = await empty_bot.subscriber(web, {name: f"https://a.test/{name}" for name in names})
    assert "saved nothing" in (await ask(user, "/saved")).text
    read = await read_feed(user, 12)
    for card in read:
        await tap(user, card, "⋯")
        await tap(user, card, "Save")
    await tap(user, read.pop(), "Save")
    screen = await ask(user, "/saved")
    assert screen.links == [card.links[0] for card in read[:0:-1]]
    await tap(user, screen, "▶")
    assert listed(screen) == [title(read[0])]

    await walk(user, await ask(user, "/sources"), "Notes", "Remove", "Remove")
    assert (await ask(user, "/saved")).links == [card.links[0] for card in read[:0:-1]]


async def test_a_saved_post_opens_as_its_card_and_can_be_unsaved_there(bot):
    user = await bot.reader()
    card = await ask(user, "/feed")
    await tap(user, card, "👍")
    await walk(user, card, "⋯", "Save")
    (again,) = await tap(user, await ask(user, "/saved"), "1")
    assert (again.links, again.buttons[0]) == (card.links, "✓ 👍")
    await walk(user, again, "⋯", "Save")
    assert "saved nothing" in (await ask(user, "/saved")).text
