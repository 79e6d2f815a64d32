from enum import EnumType
from typing import get_args

import pytest
from aiogram.filters.callback_data import CallbackData

from bot.dispatcher import build_dispatcher
from bot.ui.callback_data import RemoveSource, ShowSource
from bot.ui.menus import ADMIN_COMMANDS, READER_COMMANDS
from tests.support.chatting import allow_redrawing, ask, data_of, feed, listed, replies, reply

READER_MENU = list(READER_COMMANDS)
ADMIN_MENU = [*READER_MENU, *ADMIN_COMMANDS]
ADMIN_BUTTONS = [
    one for one in CallbackData.__subclasses__() if one.__module__.startswith("bot.handlers.admin.")
]


async def test_menus_follow_role_and_language(bot):
    user = await bot.reader()
    menu = bot.telegram.commands
    assert list(menu(user.id, "en")) == READER_MENU
    assert menu(user.id, "de") == menu(user.id, "en")
    assert list(menu(bot.admin.id, "ru")) == ADMIN_MENU
    assert menu(user.id, "ru")["feed"] == menu(bot.admin.id, "ru")["feed"] == "Следующий пост"


async def test_a_former_admin_loses_the_admin_menu_at_start(bot):
    user, menus = await bot.reader(), bot.telegram.menus
    for language in ("", "ru"):
        menus["chat", user.id, language] = menus["chat", bot.admin.id, language]
    await ask(user, "/start")
    for language in ("en", "ru"):
        assert list(bot.telegram.commands(user.id, language)) == READER_MENU


async def test_the_language_follows_the_readers_telegram(bot):
    user = await bot.reader(language="ru-RU")
    assert "Такой команды" in (await ask(user, "/старт")).text
    user.account["language_code"] = "de"
    assert "don't know" in (await ask(user, "/nonsense")).text


def well_formed(kind):
    """Button data with a valid value for each field."""

    def value(annotation):
        first = next(iter(get_args(annotation)), annotation)
        return next(iter(first)) if isinstance(first, EnumType) else 1

    return kind(**{name: value(one.annotation) for name, one in kind.model_fields.items()}).pack()


def commands_under(router, package):
    return {
        name
        for one in router.chain_tail
        for handler in one.message.handlers
        if handler.callback.__module__.startswith(package)
        for condition in handler.filters
        for name in getattr(condition.callback, "commands", ())
    }


async def test_the_menus_list_every_command_that_has_a_handler(empty_bot):
    dispatcher = build_dispatcher(empty_bot.services)
    assert commands_under(dispatcher, "bot.handlers.admin.") == set(ADMIN_COMMANDS)
    assert commands_under(dispatcher, "bot.handlers.") == {"start", *ADMIN_MENU}


async def test_a_reader_reaches_no_admin_command_and_no_admin_button(empty_bot):
    admin, user = empty_bot.admin, await empty_bot.reader()
    for command in ADMIN_COMMANDS:
        assert "don't know" in (await ask(user, f"/{command} text")).text
        assert f"/{command} " not in user.messages[-1].text
    await ask(admin, "/broadcast")
    await admin.send("Hello")
    await replies(admin)
    assert len(ADMIN_BUTTONS) > 10
    for data in map(well_formed, ADMIN_BUTTONS):
        refused = await user.press_data(user.messages[0], data)
        assert await replies(user) == []
        assert "no longer works" in refused.text, data
    # The same data does work for an admin, so it was not refused as malformed.
    for data in map(well_formed, ADMIN_BUTTONS):
        assert await (await admin.press_data(admin.messages[0], data)).answer() == "", data
        await replies(admin)
    allow_redrawing(empty_bot.telegram)


async def test_a_group_is_told_once_that_the_bot_works_in_private(bot):
    user, group = await bot.reader(), bot.telegram.group("Friends")
    await group.add_bot(user)
    for text in ("/start", "/feed", "space"):
        await group.send(user, text)
    await bot.handled(group)
    assert [message.text for message in group.messages] == [
        f"I work only in private chats. Write to @{bot.telegram.username}."
    ]


async def test_another_readers_buttons_do_nothing(empty_bot, web):
    web.serve("/a", feed("Diary", "Comets"))
    owner, other = await empty_bot.reader("space"), await empty_bot.reader()
    removal = data_of(await ask(owner, web.url("/a")), "Remove")
    like = data_of(await ask(owner, "/feed"), "👍")
    draft = data_of(await ask(owner, "axolotls"), "Add")
    for data in (like, draft, removal.removesuffix("0") + "1"):
        await other.press_data(other.messages[0], data)
    assert await replies(other) == []
    assert "Diary" not in other.messages[0].text
    assert listed(await ask(other, "/interests")) == []
    assert listed(await ask(owner, "/sources")) == ["Diary"]
    assert await empty_bot.answers(owner) == await empty_bot.answers(other) == []


async def test_a_reader_cannot_remove_a_source_from_the_catalogue(bot):
    catalogue, user = await ask(bot.admin, "/sources"), await bot.reader()
    source = ShowSource.unpack(catalogue.keyboard[0][0]["callback_data"]).source
    await user.press_data(user.messages[0], RemoveSource(source=source, confirmed=True).pack())
    assert await replies(user) == []
    assert (await ask(bot.admin, "/sources")).text == catalogue.text


@pytest.mark.parametrize(
    "data",
    [
        "nonsense",
        "card:1",
        "card:x:like",
        f"card:{2**63}:like",
        "card:1:follow",
        "join:0:-1",
        "packs:1",
        "mark:1:like",
        "language:../x:1:0",
    ],
)
async def test_malformed_button_data_is_answered_and_ignored(bot, data):
    user = await bot.reader()
    query = await user.press_data(user.messages[0], data)
    assert await replies(user) == []
    assert "no longer works" in query.text


async def test_a_button_cannot_store_an_overlong_interest(bot):
    user = await bot.reader("space")
    question = await ask(user, ", ".join(f"subject{number}" for number in range(40)))
    draft = data_of(question, "Add").split(":")[1]
    await user.press_data(question, f"add:interests:{draft}:1")
    assert "up to 200" in (await reply(user)).text
