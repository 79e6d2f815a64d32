import re

from tests.support.chatting import (
    allow_redrawing,
    ask,
    double_tap,
    is_card,
    listed,
    read_feed,
    replies,
    reply,
    tap,
    ticked,
    title,
    walk,
)
from winnow.domain.events import Action, Surface
from winnow.domain.notifications import Cadence, NotificationSchedule


async def test_a_chosen_language_outlasts_telegrams_until_it_is_chosen_back(bot):
    user = await bot.reader()
    screen = await ask(user, "/settings")
    await double_tap(user, screen, "по-русски")
    assert "Часовой пояс" in screen.text
    assert "⏭ Дальше" in (await ask(user, "/feed")).buttons
    assert "Time zone" in (await walk(user, screen, "Speak English")).text
    user.account["language_code"] = "ru"
    assert "Часовой пояс" in (await ask(user, "/settings")).text


async def test_a_digest_is_set_by_buttons_on_the_readers_own_clock(bot):
    user = await bot.reader("space")
    screen = await ask(user, "/digest")
    assert ticked(screen) == ["Off"]
    await walk(user, screen, "Weekly", "Fri", "18")
    assert ticked(screen) == ["Weekly", "Fri", "18"]
    assert "in UTC until" in screen.text
    await walk(user, screen, "Time zone")
    assert "don't know that time zone" in (await ask(user, "Atlantis")).text
    screen = await ask(user, "Katmandu")
    assert re.search(r"weekly; next on Fri, \d+ \w+, 18:00\nTime zone: Katmandu", screen.text)
    assert listed(await ask(user, "/interests")) == ["space"]

    await walk(user, screen, "Time zone", "Berlin", "Quiet hours", "🌙 23:00", "☀️ 07:00")
    expected = NotificationSchedule("Europe/Berlin", Cadence.WEEKLY, 18, 4, 23, 7)
    assert (await bot.row_of(user)).notifications == expected
    await walk(user, screen, "Settings", "Digest", "02")
    assert re.search(r"next on Fri, \d+ \w+, 07:00", screen.text)
    await walk(user, screen, "Off", "Settings", "Quiet hours", "No quiet", "Settings")
    assert "Digest: off\n" in screen.text
    assert "Quiet hours: none" in screen.text


async def test_a_pause_names_its_end_puts_off_the_digest_and_leaves_the_feed(bot):
    user = await bot.reader(language="ru")
    daily = (await walk(user, await ask(user, "/digest"), "Раз в день", "Настройки")).text
    screen = await walk(user, await ask(user, "/pause"), "7 дней", "Настройки")
    assert "Пауза: до " in screen.text
    assert screen.text.splitlines()[0] != daily.splitlines()[0]
    await walk(user, screen, "Пауза", "Пока не сниму", "Настройки")
    assert "ближайшая — после паузы" in screen.text
    assert is_card(await ask(user, "/feed"))
    await walk(user, screen, "Пауза", "Снять паузу", "Настройки")
    assert "Пауза: нет" in screen.text


async def test_a_digest_is_one_message_whose_posts_can_each_be_rated(topical_bot):
    user = await topical_bot.reader("space")
    digest = await topical_bot.digest(user)
    assert len(set(listed(digest))) == 7
    assert await double_tap(user, digest, "👍 2") == []
    await walk(user, digest, "👎 7", "👍 1", "✓ 👍 1")
    assert ticked(digest) == ["👍 2", "👎 7"]
    query = await user.press(digest, "👍 3", too_old=True)
    assert (await replies(user), query.text[:5]) == ([], "Saved")
    rated = [event for event in await topical_bot.log_of(user) if event.action is Action.LIKE]
    assert [event.context for event in rated] == [Surface.DIGEST] * 3
    assert not set(listed(digest)) & set(map(title, await read_feed(user, 4)))


async def replacing_reader(bot):
    user = await bot.reader()
    await walk(user, await ask(user, "/settings"), "replace the last")
    return user, await ask(user, "/feed")


async def test_a_card_replaces_the_last_and_a_double_tap_answers_only_the_first(bot):
    user, card = await replacing_reader(bot)
    seen = [title(card)]
    for label in ("👍", "⏭", "👎"):
        assert await double_tap(user, card, label) == []
        assert ticked(card) == []
        seen.append(title(card))
    assert len(set(seen)) == 4
    assert await bot.answers(user) == [Action.LIKE, Action.SKIP, Action.DISLIKE]
    assert len([event for event in await bot.log_of(user) if event.action is Action.SHOWN]) == 4

    await walk(user, card, "⋯")
    (moved,) = await double_tap(user, card, "Previous card")
    assert [title(card), title(moved)] == seen[2:]
    assert ticked(await walk(user, card, "Seen it")) == ["👎"]
    assert (await bot.answers(user))[-1] is Action.DISLIKE_SEEN

    await walk(user, await ask(user, "/settings"), "as a new message")
    assert len(await tap(user, moved, "👍")) == 1


async def test_a_late_tap_never_puts_one_cards_buttons_under_another(bot):
    user, card = await replacing_reader(bot)
    await user.press(card, "👍")
    await user.press(card, "⋯")
    assert await replies(user) == []
    allow_redrawing(bot.telegram)
    assert card.buttons == ["👍", "👎", "⏭ Next", "⋯"]

    reacted_to = title(card)
    await user.react(card, "👍")
    assert is_card(await reply(user))
    assert (title(card), ticked(card)) == (reacted_to, ["👍"])


async def test_the_last_card_stays_when_nothing_can_replace_it(empty_bot):
    await empty_bot.publish("News", ["Comets"])
    user, card = await replacing_reader(empty_bot)
    (end,) = await tap(user, card, "👍")
    assert "all for now" in end.text
    assert (title(card), ticked(card)) == ("Comets", ["👍"])
