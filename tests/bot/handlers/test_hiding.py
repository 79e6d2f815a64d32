import pytest

from tests.support.chatting import ask, listed, read_feed, replies, reply, tap, title, walk

ENGLISH = "The comet will be visible in the evening sky for the whole of next week"
RUSSIAN = "Хлеб на закваске нужно выдерживать в холодильнике всю ночь"
POSTS = {ENGLISH: "https://sky.example.com/1", RUSSIAN: "https://notexample.com/2"}


@pytest.fixture
async def user(empty_bot, web):
    user = await empty_bot.subscriber(web, POSTS)
    await empty_bot.embedded()
    return user


@pytest.mark.parametrize(
    "messages",
    [["/mute Example.com"], ["/mute https://www.example.com/a"], ["/mute", "example.com"]],
)
async def test_muting_a_domain_covers_subdomains_and_adds_no_source(user, messages):
    for text in messages:
        screen = await ask(user, text)
    assert listed(screen) == ["example.com"]
    assert listed(await ask(user, "/sources")) == ["Notes"]
    assert list(map(title, await read_feed(user, 9))) == [RUSSIAN]


async def test_mute_lists_sources_and_domains_with_undo(user):
    card = await ask(user, "/feed")
    await tap(user, card, "⋯")
    await tap(user, card, "Mute the source")
    await user.send("/mute no пример.рф, politics")
    await replies(user)
    await user.send("/mute")
    sites, words = await replies(user)
    assert (listed(sites), listed(words)) == (["пример.рф", "Notes"], ["politics"])
    for name in listed(sites):
        await tap(user, sites, f"✖ {name}")
        assert name not in listed(sites)
        await tap(user, sites, f"↩ {name}")
        assert name in listed(sites)


async def test_settings_choose_languages_and_none_means_all(user):
    screen = await walk(user, await ask(user, "/settings"), "Languages of posts")
    assert screen.buttons == ["English · 1", "Russian · 1", "◀ Settings"]
    await tap(user, screen, "Russian")
    assert "✓ Russian · 1" in screen.buttons
    assert list(map(title, await read_feed(user, 9))) == [RUSSIAN]
    await tap(user, screen, "All languages")
    assert title(await ask(user, "/feed")) == ENGLISH


@pytest.mark.parametrize(
    ("data", "text", "cause"),
    [
        (None, "/mute comets", "mentions “comets”"),
        (None, "/mute example.com", "muted the site example.com"),
        ("mute-source:1:1:0", None, "muted its source, Notes"),
        ("language:ru:1:0", None, "in English"),
    ],
)
async def test_hidden_and_why_name_the_rule_and_lift_it(user, data, text, cause):
    await (user.press_data(user.messages[0], data) if data else user.send(text))
    await replies(user)
    assert cause in (await ask(user, "/why sky.example.com/1?utm_source=x")).text
    screen = await ask(user, "/hidden")
    assert ENGLISH in screen.text
    assert cause in screen.text
    await tap(user, screen, "Allow")
    assert "No recent post" in (await ask(user, "/hidden")).text
    assert ENGLISH in map(title, await read_feed(user, 9))


async def test_a_hidden_post_is_shown_once_on_request_and_the_rule_stays(user):
    await ask(user, "/mute comets")
    screen = await ask(user, "/hidden")
    _, second = [await user.press(screen, "Show no. 1") for _ in range(2)]
    card = await reply(user)
    assert (title(card), card.text.rpartition(" · ")[2]) == (ENGLISH, "👁 at your request")
    assert "already shown" in second.text
    assert listed(await ask(user, "/mute")) == ["comets"]


async def test_hidden_posts_have_pages(empty_bot, web):
    user = await empty_bot.subscriber(web, {f"Comets of year{n}": None for n in range(12)})
    await empty_bot.embedded()
    await ask(user, "/mute comets")
    screen = await ask(user, "/hidden")
    await tap(user, screen, "▶")
    assert screen.buttons[::2] == ["👁 Show no. 11", "👁 Show no. 12", "◀ 1/2"]


async def test_why_follows_a_post_and_keeps_a_private_one_secret(empty_bot, user):
    question = f"/why {POSTS[ENGLISH]}"
    assert "Send /why and" in (await ask(user, "/why")).text
    assert "waiting its turn" in (await ask(user, question)).text
    await read_feed(user, 9)
    assert "already shown" in (await ask(user, question)).text

    other = await empty_bot.reader()
    private, unknown = await ask(other, question), await ask(other, "/why https://a.test/none")
    assert (private.text, private.buttons) == (unknown.text, [])
