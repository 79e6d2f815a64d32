"""/models, /retrain, /evaluate and /rollback."""

from aiogram import Router
from aiogram.filters import Command, CommandObject
from aiogram.types import CallbackQuery, Message, TelegramObject

from bot.context import ReaderContext
from bot.handlers.admin.callback_data import SetRolledBack, ShowModels
from bot.handlers.filters import with_page
from bot.ui.callback_data import Dismiss
from bot.ui.layout import button, in_rows, keyboard, page_buttons
from bot.ui.models import ranker_name, version_text
from bot.ui.screens import Screen, confirm_screen
from bot.ui.translator import Translator
from jobs.scheduler import Job, Scheduler
from winnow.domain.models import ModelVersion
from winnow.services.admin.models import ModelService
from winnow.services.paging import Page

JOBS = {
    "retrain": (Job.TRAIN, "training-started"),
    "evaluate": (Job.EVALUATE, "evaluation-started"),
}
"""By command, with the key of the reply."""


def register(router: Router) -> None:
    router.message.register(show_models, Command("models", ignore_case=True))
    router.message.register(request_job, Command(*JOBS, ignore_case=True))
    router.message.register(ask_to_roll_back, Command("rollback", ignore_case=True))
    router.callback_query.register(show_models, ShowModels.filter(), with_page)
    router.callback_query.register(set_rolled_back, SetRolledBack.filter())


async def show_models(
    _: TelegramObject, ctx: ReaderContext, models: ModelService, page_number: int = 0
) -> None:
    await ctx.show(_screen(await models.versions(), page_number, ctx.t))


async def request_job(
    message: Message,
    command: CommandObject,
    ctx: ReaderContext,
    models: ModelService,
    schedule: Scheduler,
) -> None:
    """Starts the job now. It tells the admin how it went."""
    job, reply = JOBS[command.command.lower()]
    await message.answer(ctx.t(reply))  # First, or the outcome could overtake it.
    await models.request_job(job, ctx.reader.id)
    schedule.wake(job)


async def ask_to_roll_back(message: Message, ctx: ReaderContext, models: ModelService) -> None:
    t, versions = ctx.t, await models.versions()
    if not (standing := [one for one in versions if one.has_weights and not one.was_rolled_back]):
        await message.answer(t("rollback-nothing"))
        return
    serving, *earlier = standing
    question = t(
        "rollback", id=str(serving.id), heir=ranker_name(earlier[0].id if earlier else None, t)
    )
    yes = SetRolledBack(model=serving.id, rolled_back=True)
    await ctx.send(confirm_screen(t, question, "button-rollback", yes, Dismiss()))


async def set_rolled_back(
    _: CallbackQuery, callback_data: SetRolledBack, ctx: ReaderContext, models: ModelService
) -> None:
    """Ends on the page that lists the model, which has the button to undo this."""
    await models.set_rolled_back(callback_data.model, callback_data.rolled_back)
    versions = await models.versions()
    page = Page.holding(versions, lambda version: version.id == callback_data.model)
    await ctx.show(_screen(versions, page.number, ctx.t))


def _screen(versions: list[ModelVersion], page_number: int, t: Translator) -> Screen:
    page = Page.of(versions, page_number)
    serving = next((version.id for version in versions if version.is_serving), None)
    paragraphs = [t("models-title", ranker=ranker_name(serving, t))]
    paragraphs += [version_text(version, t) for version in page.items] or [t("models-none")]
    restorers = (
        button(f"↩ {ranker_name(one.id, t)}", SetRolledBack(model=one.id, rolled_back=False))
        for one in page.items
        if one.was_rolled_back and one.has_weights
    )
    pages = page_buttons(page, lambda number: ShowModels(page=number))
    return Screen("\n\n".join(paragraphs), keyboard(*in_rows(restorers, 2), pages))
