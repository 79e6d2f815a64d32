import re

import pytest

from tests.support.chatting import ask, forward, is_card, listed, read_feed, replies, reply, tap


def hidden(screen):
    line = re.search(r"Hidden: (.*) \(/mute\)", screen.text)
    return line[1].split(", ") if line else []


async def test_start_asks_one_question_and_the_answer_is_shown_back_with_counts(bot):
    user = bot.telegram.user(language="ru")
    assert (await ask(user, "/start")).text.count("?") == 1
    screen = await ask(user, "космос, базы данных")
    assert re.search(r"• космос — \d+ пост\w*\n• базы данных — \d+ пост", screen.text)
    (card,) = await tap(user, screen, "К ленте")
    assert is_card(card)


@pytest.mark.parametrize(
    ("text", "interests", "exclusions"),
    [
        ("спорт; финансы", ["спорт", "финансы"], []),
        ("1) спорт 2) финансы", ["спорт", "финансы"], []),
        ("- спорт\n- финансы", ["спорт", "финансы"], []),
        (
            "C++, C#, .NET, Node.js, 1С, R, Go",
            ["C++", "C#", ".NET", "Node.js", "1С", "R", "Go"],
            [],
        ),
        ("AI/ML, CI/CD, R&D, Web 3.0", ["AI/ML", "CI/CD", "R&D", "Web 3.0"], []),
        ("#python #машинное_обучение", ["python", "машинное обучение"], []),
        ("⚽ футбол 🎬 кино", ["футбол", "кино"], []),
        ("игры (инди, RPG), кино", ["игры (инди, RPG)", "кино"], []),
        ("Привет! Люблю космос", ["космос"], []),
        ("IT без политики", ["IT"], ["политики"]),
        ("без политики, крипты и рекламы", [], ["политики", "крипты", "рекламы"]),
        ("не хочу политику, хочу науку", ["науку"], ["политику"]),
        ("tech but not crypto", ["tech"], ["crypto"]),
        ("всё, кроме политики", [], ["политики"]),
        ("спорт, -футбол", ["спорт"], ["футбол"]),
        ("недвижимость, no-code, NoSQL", ["недвижимость", "no-code", "NoSQL"], []),
        ("ИИ, ии", ["ИИ"], []),
        ("vector<int> & co", ["vector<int> & co"], []),
    ],
)
async def test_the_reading_is_shown_back(bot, text, interests, exclusions):
    screen = await ask(await bot.reader(), text)
    assert (listed(screen), hidden(screen)) == (interests, exclusions)


@pytest.mark.parametrize("language", ["C++", "C#"])
async def test_languages_that_differ_by_a_symbol_find_their_own_posts(bot, language):
    assert language in (await ask(await bot.reader(language), "/feed")).text.rpartition("\n")[0]


async def test_one_tap_turns_an_exclusion_back_into_part_of_the_interest(bot):
    user = await bot.reader()
    screen = await ask(user, "выпечка без глютена")
    assert (listed(screen), hidden(screen)) == (["выпечка"], ["глютена"])
    await tap(user, screen, "One topic")
    assert (listed(screen), hidden(screen)) == (["выпечка без глютена"], [])


@pytest.mark.parametrize(
    "fields",
    [
        {"text": "..."},
        {"text": "😀😀"},
        {"text": None, "voice": {"file_id": "v", "file_unique_id": "v", "duration": 1}},
        None,
    ],
    ids=["dots", "emoji", "voice", "sticker"],
)
async def test_a_message_without_a_topic_stores_nothing_and_offers_some(bot, fields):
    user = await bot.reader()
    await (user.send(**fields) if fields else user.send_sticker())
    offer = await reply(user)
    assert "no topic" in offer.text
    topic = offer.buttons[0]
    await tap(user, offer, topic)
    assert listed(offer) == [topic]


@pytest.mark.parametrize(
    ("text", "limit"),
    [
        ("космос, " * 500, "2,000"),
        ("😀" * 3000, "2,000"),
        (", ".join(f"t{number}" for number in range(200)), "50"),
        ("/mute " + "я" * 201, "200"),
    ],
    ids=["characters", "emoji", "items", "one item"],
)
async def test_a_limit_is_stated_and_nothing_is_cut(bot, text, limit):
    user = await bot.reader()
    assert f"up to {limit} " in (await ask(user, text)).text
    screen = await ask(user, "space")
    assert (listed(screen), hidden(screen)) == (["space"], [])


async def test_a_full_list_has_pages_and_takes_no_more(bot):
    user = await bot.reader(", ".join(f"t{number}" for number in range(49)))
    screen = await ask(user, "/interests space")
    assert listed(screen)[-1] == "space"
    assert "up to 50" in (await ask(user, "/interests cooking")).text
    await tap(user, screen, "✖ space")
    await tap(user, screen, "↩ space")
    assert listed(screen)[-1] == "space"
    await tap(user, screen, "◀")
    assert listed(screen) == [f"t{number}" for number in range(30, 40)]


@pytest.mark.parametrize("text", ["@some_channel", "/interests @some_channel", "/sources @a_name"])
async def test_a_channel_name_is_not_an_interest(bot, text):
    user = await bot.reader()
    assert "its owner adds me" in (await ask(user, text)).text
    assert listed(await ask(user, "/interests")) == []


async def test_a_forwarded_channel_post_is_not_a_list_of_interests(bot):
    user = await bot.reader()
    (offer,) = await forward(user, "Rates rose, shares fell")
    assert "its owner adds me" in offer.text
    assert listed(await ask(user, "/interests")) == []


@pytest.mark.parametrize(
    ("choice", "interests"),
    [("Cancel", ["space"]), ("Add", ["space", "cooking"]), ("Replace", ["cooking"])],
)
async def test_stray_text_changes_interests_only_after_asking(bot, choice, interests):
    user = await bot.reader("space")
    question = await ask(user, "cooking")
    assert listed(await ask(user, "/interests")) == ["space"]
    await tap(user, question, choice)
    assert listed(await ask(user, "/interests")) == interests


async def test_repeating_an_interest_needs_no_question(bot):
    assert listed(await ask(await bot.reader("space"), "Space")) == ["space"]


async def test_asking_for_everything_drops_interests_only_after_a_tap(bot):
    user = await bot.reader("space")
    screen = await ask(user, "everything")
    assert listed(screen) == ["space"]
    await tap(user, screen, "show everything")
    assert listed(screen) == []


async def test_a_question_lapses_once_the_reader_moves_on(bot):
    user = await bot.reader("space")
    await ask(user, "/mute")
    await ask(user, "/feed")
    assert "Should I change" in (await ask(user, "cooking")).text


async def test_interests_are_added_removed_and_restored_by_buttons(bot):
    user = await bot.reader("space")
    screen = await ask(user, "/interests")
    assert "Type the topics" in screen.text
    await tap(user, screen, "Add")
    screen = await ask(user, "cooking")
    await tap(user, screen, "✖ space")
    assert listed(screen) == ["cooking"]
    await tap(user, screen, "↩ space")
    assert listed(screen) == ["cooking", "space"]
    screen = await ask(user, "/interests history")
    await tap(user, screen, "Keep only")
    assert listed(screen) == ["history"]


async def test_exclusions_are_added_and_removed(bot):
    user = await bot.reader("space")
    assert "never want to see" in (await ask(user, "/mute")).text
    assert "never want to see" in (await ask(user, "...")).text
    screen = await ask(user, "politics, no football")
    assert listed(screen) == ["politics", "football"]
    await tap(user, screen, "✖ politics")
    await tap(user, screen, "Add")
    assert listed(await ask(user, "crypto")) == ["football", "crypto"]
    many = ", ".join(f"t{number}" for number in range(8))
    await ask(user, f"/mute {many}")
    assert listed(await ask(user, "/mute adverts")) == ["adverts"]


async def test_a_muted_subject_stays_out_of_the_feed(bot, tags):
    cards = await read_feed(await bot.reader("спорт, кроме футбола"), 5)
    assert sum("sport" in tags[card.links[0]] for card in cards) >= 3
    assert not any("футбол" in card.text.lower() for card in cards)


async def test_an_answer_that_is_handled_again_still_answers_its_question(empty_bot):
    user = await empty_bot.reader("space")
    await ask(user, "/mute")
    empty_bot.telegram.fail("sendMessage", 502, chat_id=user.id)
    await user.send("politics")
    (screen,) = await replies(user)
    assert screen.text.startswith("I hide")
    assert listed(screen) == ["politics"]
