"""A forwarded post as an example of what the reader wants."""

from aiogram import F, Router
from aiogram.enums import MessageOriginType
from aiogram.types import CallbackQuery, Message

from bot.context import ReaderContext
from bot.handlers.filters import own_draft
from bot.ui.callback_data import DropExample, KeepExample, OpenFeed
from bot.ui.layout import button, keyboard
from bot.ui.message_text import text_of
from bot.ui.screens import Screen
from jobs.scheduler import Job, Scheduler
from winnow.ingest.addresses import find_addresses
from winnow.services.feedback import FeedbackService

FEWEST_WORDS = 4


def register(router: Router) -> None:
    router.message.register(offer, F.forward_origin, is_post)
    router.callback_query.register(keep, KeepExample.filter(), own_draft)
    router.callback_query.register(drop, DropExample.filter())


async def is_post(message: Message) -> bool:
    """A friend's message with little more than an address is a source to add, and no post."""
    text = text_of(message)
    return (
        _is_from_channel(message) or len(text.split()) - len(find_addresses(text)) >= FEWEST_WORDS
    )


def _is_from_channel(message: Message) -> bool:
    return bool(message.forward_origin and message.forward_origin.type == MessageOriginType.CHANNEL)


async def offer(message: Message, ctx: ReaderContext) -> None:
    """Nothing is kept as a post until the reader agrees."""
    t, text = ctx.t, text_of(message).strip()
    await ctx.expect(None)
    how = f"\n\n{t('channel-how')}" if _is_from_channel(message) else ""
    if text:
        draft = await ctx.keep_draft(text)
        choices = [
            button(t("button-example"), KeepExample(draft=draft), "primary"),
            button(t("button-cancel"), DropExample(post=None, draft=draft)),
        ]
        await ctx.send(Screen(t("example-offer") + how, keyboard(choices)))
    elif not message.media_group_id:  # An album's text is in just one of its messages.
        await message.answer(t("example-no-text") + how)


async def keep(
    _: CallbackQuery,
    callback_data: KeepExample,
    text: str,
    ctx: ReaderContext,
    feedback: FeedbackService,
    schedule: Scheduler,
) -> None:
    if (post_id := await feedback.add_example(ctx.reader.id, text)) is None:
        await ctx.answer_tap(ctx.t("button-expired"))
        return
    schedule.wake(Job.EMBED)
    choices = [
        button(ctx.t("button-feed"), OpenFeed(), "primary"),
        button(ctx.t("button-undo"), DropExample(post=post_id, draft=callback_data.draft)),
    ]
    await ctx.show(Screen(ctx.t("example-kept"), keyboard(choices)))


async def drop(
    _: CallbackQuery, callback_data: DropExample, ctx: ReaderContext, feedback: FeedbackService
) -> None:
    await feedback.drop_example(ctx.reader.id, callback_data.post, callback_data.draft)
    await ctx.show(Screen(ctx.t("example-dropped" if callback_data.post else "dismissed")))
