"""/models, /retrain and /rollback."""

from aiogram import Bot, Router
from aiogram.filters import Command
from aiogram.types import CallbackQuery, Message

from bot.handlers.admin.callback_data import SetRolledBack, ShowModels
from bot.handlers.admin.requested_jobs import request_job
from bot.ui.callback_data import Dismiss
from bot.ui.layout import Page, button, in_rows, keyboard
from bot.ui.models import version_text
from bot.ui.screens import Screen
from bot.ui.translator import Translator
from jobs.scheduler import Job, Scheduler
from recommender.interface import Recommender
from winnow.db.accounts.readers import Reader
from winnow.db.database import Database
from winnow.db.trained import models
from winnow.domain.models import ModelVersion


def models_router() -> Router:
    router = Router()
    router.message.register(models_command, Command("models", ignore_case=True))
    router.message.register(retrain, Command("retrain", ignore_case=True))
    router.message.register(ask_to_roll_back, Command("rollback", ignore_case=True))
    router.callback_query.register(show_page, ShowModels.filter())
    router.callback_query.register(set_rolled_back, SetRolledBack.filter())
    return router


async def models_command(
    message: Message, bot: Bot, t: Translator, database: Database, encoder_name: str
) -> None:
    await _screen(await _versions(database, encoder_name), 0, t).send(bot, message.chat.id)


async def show_page(
    tap: CallbackQuery,
    callback_data: ShowModels,
    bot: Bot,
    t: Translator,
    database: Database,
    encoder_name: str,
) -> None:
    versions = await _versions(database, encoder_name)
    await _screen(versions, callback_data.page, t).replace(bot, tap)


async def retrain(
    message: Message, reader: Reader, t: Translator, database: Database, schedule: Scheduler
) -> None:
    await request_job(Job.TRAIN, t("training-started"), message, reader, database, schedule)


async def ask_to_roll_back(
    message: Message, bot: Bot, t: Translator, database: Database, encoder_name: str
) -> None:
    standing = [
        version
        for version in await _versions(database, encoder_name)
        if version.has_weights and not version.was_rolled_back
    ]
    if not standing:
        await message.answer(t("rollback-nothing"))
        return
    serving, *earlier = standing
    question = t("rollback", id=str(serving.id), heir=_name(next(iter(earlier), None), t))
    confirm = SetRolledBack(model=serving.id, rolled_back=True)
    choices = [
        button(t("button-rollback"), confirm, "danger"),
        button(t("button-cancel"), Dismiss()),
    ]
    await Screen(question, keyboard(choices)).send(bot, message.chat.id)


async def set_rolled_back(
    tap: CallbackQuery,
    callback_data: SetRolledBack,
    bot: Bot,
    t: Translator,
    database: Database,
    recommender: Recommender,
    encoder_name: str,
) -> None:
    """Ends on the page that lists the model, which has the button to undo this."""
    async with database.transaction() as tx:
        await models.set_rolled_back(tx, callback_data.model, callback_data.rolled_back)
    await recommender.refresh()
    versions = await _versions(database, encoder_name)
    page = Page.holding(versions, lambda version: version.id == callback_data.model)
    await _screen(versions, page.number, t).replace(bot, tap)


async def _versions(database: Database, encoder_name: str) -> list[ModelVersion]:
    async with database.transaction() as tx:
        return await models.versions(tx, encoder_name)


def _name(version: ModelVersion | None, t: Translator) -> str:
    return t("ranker-model", id=str(version.id)) if version else t("ranker-untrained")


def _screen(versions: list[ModelVersion], page_number: int, t: Translator) -> Screen:
    page = Page.of(versions, page_number)
    serving = next((version for version in versions if version.is_serving), None)
    paragraphs = [t("models-title", ranker=_name(serving, t))]
    paragraphs += [version_text(version, t) for version in page.items] or [t("models-none")]
    restorers = (
        button(f"↩ {_name(one, t)}", SetRolledBack(model=one.id, rolled_back=False))
        for one in page.items
        if one.was_rolled_back and one.has_weights
    )
    return Screen(
        "\n\n".join(paragraphs),
        keyboard(*in_rows(restorers, 2), page.turners(lambda number: ShowModels(page=number))),
    )
