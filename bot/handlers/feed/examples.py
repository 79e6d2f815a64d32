"""A forwarded post as an example of what the reader wants."""

from aiogram import Bot, F, Router
from aiogram.enums import MessageOriginType
from aiogram.types import CallbackQuery, Message

from bot.handlers.interests.phrase_book import PhraseBook
from bot.ui.callback_data import DropExample, KeepExample, OpenFeed
from bot.ui.layout import button, keyboard
from bot.ui.message_text import text_of
from bot.ui.screens import Screen, if_possible
from jobs.scheduler import Job, Scheduler
from winnow.db.accounts import drafts, examples
from winnow.ingest.addresses import find_addresses
from winnow.ingest.parse.channel import channel_entry

FEWEST_WORDS = 4


def examples_router() -> Router:
    router = Router()
    router.message.register(offer, F.forward_origin, is_post)
    router.callback_query.register(keep, KeepExample.filter())
    router.callback_query.register(drop, DropExample.filter())
    return router


async def is_post(message: Message) -> bool:
    """A friend's message with little more than an address is a source to add, and no post."""
    text = text_of(message)
    return (
        _is_from_channel(message) or len(text.split()) - len(find_addresses(text)) >= FEWEST_WORDS
    )


def _is_from_channel(message: Message) -> bool:
    return bool(message.forward_origin and message.forward_origin.type == MessageOriginType.CHANNEL)


async def offer(message: Message, bot: Bot, book: PhraseBook) -> None:
    """Nothing is kept as a post until the reader agrees."""
    t, text = book.t, text_of(message).strip()
    await book.expect(None)
    how = f"\n\n{t('channel-how')}" if _is_from_channel(message) else ""
    if text:
        draft = await book.keep_draft(text)
        choices = [
            button(t("button-example"), KeepExample(draft=draft), "primary"),
            button(t("button-cancel"), DropExample(post=None, draft=draft)),
        ]
        await Screen(t("example-offer") + how, keyboard(choices)).send(bot, message.chat.id)
    elif not message.media_group_id:  # An album's text is in just one of its messages.
        await message.answer(t("example-no-text") + how)


async def keep(
    tap: CallbackQuery, callback_data: KeepExample, bot: Bot, book: PhraseBook, schedule: Scheduler
) -> None:
    t, text = book.t, await book.draft(callback_data.draft) or ""
    if (entry := channel_entry(text, [text], None, book.clock())) is None:
        await if_possible(tap.answer(t("button-expired")))
        return
    async with book.database.transaction() as tx:
        post_id = await examples.add(tx, book.reader.id, entry, book.clock())
    schedule.wake(Job.EMBED)
    choices = [
        button(t("button-feed"), OpenFeed(), "primary"),
        button(t("button-undo"), DropExample(post=post_id, draft=callback_data.draft)),
    ]
    await Screen(t("example-kept"), keyboard(choices)).replace(bot, tap)


async def drop(tap: CallbackQuery, callback_data: DropExample, bot: Bot, book: PhraseBook) -> None:
    async with book.database.transaction() as tx:
        if callback_data.post:
            await examples.remove(tx, book.reader.id, callback_data.post, book.clock())
        await drafts.drop(tx, book.reader.id, callback_data.draft)
    key = "example-dropped" if callback_data.post else "dismissed"
    await Screen(book.t(key)).replace(bot, tap)
