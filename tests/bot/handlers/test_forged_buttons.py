from enum import Enum
from itertools import product

from aiogram.filters.callback_data import CallbackData

from bot.ui import callback_data
from bot.ui.callback_data import tag
from tests.support.chatting import allow_redrawing, ask, listed, replies
from tests.support.factories.full_account import live_a_little
from tests.support.traces import rows_by_table, rows_of_reader
from winnow.domain.events import Action

SECRET = "axolotl"
KINDS = [
    kind
    for kind in vars(callback_data).values()
    if isinstance(kind, type) and issubclass(kind, CallbackData) and kind is not CallbackData
]


def forgeries(kind, theirs):
    """Every combination of what is worth trying. A new kind of field fails here until it is
    listed, so that no button can escape this test."""

    def values(name, annotation):
        if name in theirs:
            return theirs[name]
        if annotation is bool:
            return [False, True]
        assert issubclass(annotation, Enum), f"What could {kind.__name__}.{name} name?"
        return list(annotation)

    choices = {name: values(name, one.annotation) for name, one in kind.model_fields.items()}
    return [
        kind(**dict(zip(choices, chosen, strict=True))).pack()
        for chosen in product(*choices.values())
    ]


async def test_no_forged_button_shows_or_changes_what_is_another_readers(topical_bot, web):
    bot = topical_bot
    owner_id = (await bot.row_of(owner := await live_a_little(bot, web, SECRET))).id
    channel = bot.telegram.channel(f"{SECRET} channel", owner)
    await channel.add_bot()
    await owner.next_message()
    await bot.handled(channel)
    before, owned = await rows_by_table(bot.database), await rows_of_reader(bot.database, owner_id)
    private = [row["id"] for row in before["sources"] if row["audience"] != "everyone"]
    theirs = {
        "card": [owned["cards"][0]["id"], max(row["id"] for row in owned["cards"])],
        "draft": [row["id"] for row in owned["drafts"] if SECRET in row["text"]],
        "post": [row["id"] for row in before["posts"] if row["source_id"] in private],
        "source": private,
        "reader": [owner_id],
        "tag": [tag(SECRET), tag(f"{SECRET}ology"), tag(f"{SECRET}.example.com")],
        "action": [Action.LIKE, Action.UNRATE, Action.UNSAVE, Action.FOLLOW, Action.SUBSCRIBE],
        **{name: [1] for name in ("page", "hour", "day", "days", "start", "end")},
        **{"doubt": [0], "code": ["en"], "zone": ["Asia/Tokyo"], "key": ["none"]},
    }
    assert all(theirs.values())

    forger, heard = await bot.reader(), len(owner.messages)
    screen = await ask(forger, "/saved")
    first_call = len(bot.telegram.calls)
    queries = [
        await forger.press_data(screen, data) for kind in KINDS for data in forgeries(kind, theirs)
    ]
    await replies(forger)
    allow_redrawing(bot.telegram)

    assert all(query.text is not None for query in queries)
    assert SECRET not in str(bot.telegram.calls[first_call:]).lower()
    assert len(owner.messages) == heard
    assert await rows_of_reader(bot.database, owner_id) == owned
    after = await rows_by_table(bot.database)
    for table in ("sources", "posts", "post_keys", "channels"):
        assert sorted(after[table], key=str) == sorted(before[table], key=str)
    for event in await bot.log_of(forger):
        assert event.post_id not in theirs["post"]
        assert event.source_id not in private
    assert listed(await ask(forger, "/sources")) == ["News"]
