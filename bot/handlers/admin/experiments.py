"""/experiment."""

from typing import TYPE_CHECKING

from aiogram import Bot, Router
from aiogram.filters import Command
from aiogram.types import CallbackQuery, Message

from bot.handlers.admin.callback_data import PlanExperiment, ShowExperiments, StopExperiment
from bot.ui.cards import age
from bot.ui.layout import Page, Row, button, keyboard
from bot.ui.screens import Screen
from bot.ui.translator import Translator
from winnow.db.database import Database
from winnow.db.interactions import experiments
from winnow.domain.clock import Clock
from winnow.domain.experiments import Arm, Experiment, ExperimentMethod, Variant

PERCENTS = (10, 25, 50, 100)

if TYPE_CHECKING:
    from recommender.evaluation.experiments import ArmComparison


def experiments_router() -> Router:
    router = Router()
    router.message.register(experiment_command, Command("experiment", ignore_case=True))
    router.callback_query.register(show, ShowExperiments.filter())
    router.callback_query.register(plan, PlanExperiment.filter())
    router.callback_query.register(stop, StopExperiment.filter())
    return router


async def experiment_command(
    message: Message, bot: Bot, t: Translator, database: Database, clock: Clock
) -> None:
    await (await _screen(database, 0, t, clock)).send(bot, message.chat.id)


async def show(
    tap: CallbackQuery,
    callback_data: ShowExperiments,
    bot: Bot,
    t: Translator,
    database: Database,
    clock: Clock,
) -> None:
    await (await _screen(database, callback_data.place, t, clock)).replace(bot, tap)


async def plan(
    tap: CallbackQuery,
    callback_data: PlanExperiment,
    bot: Bot,
    t: Translator,
    database: Database,
    clock: Clock,
) -> None:
    variant, method, percent = callback_data.variant, callback_data.method, callback_data.percent
    if variant and method and percent and callback_data.confirmed:
        async with database.transaction() as tx:
            await experiments.start(tx, variant, method, percent, clock())
        await (await _screen(database, 0, t, clock)).replace(bot, tap)
        return

    def then(label: str, **choice: object) -> Row:
        return [button(label, callback_data.model_copy(update=choice))]

    if variant is None:
        about = (f"• {t(_key(one))}: {t(f'{_key(one)}-about')}" for one in Variant)
        text = "\n".join([t("plan-variant"), "", *about])
        rows = [then(t(_key(one)), variant=one) for one in Variant]
    elif method is None:
        text, rows = (
            t("plan-method"),
            [then(t(f"method-{one}"), method=one) for one in ExperimentMethod],
        )
    elif percent is None:
        text, rows = t("plan-percent"), [then(f"{one}%", percent=one) for one in PERCENTS]
    else:
        text = f"{t('plan-confirm')}\n\n{_design(variant, method, percent, t)}"
        rows = [then(t("button-start"), confirmed=True)]
    cancel = button(t("button-cancel"), ShowExperiments(place=0))
    await Screen(text, keyboard(*rows, [cancel])).replace(bot, tap)


async def stop(
    tap: CallbackQuery,
    callback_data: StopExperiment,
    bot: Bot,
    t: Translator,
    database: Database,
    clock: Clock,
) -> None:
    if not callback_data.confirmed:
        choices = [
            button(
                t("button-stop"), callback_data.model_copy(update={"confirmed": True}), "danger"
            ),
            button(t("button-cancel"), ShowExperiments(place=0)),
        ]
        await Screen(t("experiment-stop-ask"), keyboard(choices)).replace(bot, tap)
        return
    async with database.transaction() as tx:
        await experiments.stop(tx, callback_data.experiment, clock())
    await (await _screen(database, 0, t, clock)).replace(bot, tap)


async def _screen(database: Database, place: int, t: Translator, clock: Clock) -> Screen:
    from recommender.evaluation.experiments import compare  # scipy would slow every start.

    new = [button(t("button-new-experiment"), PlanExperiment())]
    async with database.snapshot() as tx:
        if not (history := await experiments.newest_first(tx)):
            return Screen(t("experiments-none"), keyboard(new))
        page = Page.of(history, place, size=1)
        (experiment,) = page.items
        comparison = compare(await experiments.tallies(tx, experiment.id), experiment.method)
    since = age(clock() - (experiment.ended_at or experiment.started_at), t)
    paragraphs = [
        t("experiment-ended" if experiment.ended_at else "experiment-running", age=since),
        _design(experiment.variant, experiment.method, experiment.percent, t),
        _results(experiment, comparison, t),
    ]
    stopper = [button(t("button-stop"), StopExperiment(experiment=history[0].id))]
    turners = page.turners(lambda number: ShowExperiments(place=number))
    return Screen(
        "\n\n".join(paragraphs), keyboard(new if history[0].ended_at else stopper, turners)
    )


def _key(variant: Variant) -> str:
    return f"variant-{variant.name.lower()}"


def _design(variant: Variant, method: ExperimentMethod, percent: int, t: Translator) -> str:
    return t(
        "experiment-design",
        variant=t(_key(variant)),
        method=t(f"method-{method}"),
        percent=percent,
    )


def _results(experiment: Experiment, found: "ArmComparison", t: Translator) -> str:
    lines = [
        t(f"arm-{arm}", percent=round(100 * found.like_rates[arm], 1), count=found.readers[arm])
        for arm in Arm
        if found.readers[arm]
    ]
    if found.margin is None:
        return "\n".join([*lines, t("experiment-too-few")])
    size, margin = round(100 * abs(found.difference), 1), round(100 * found.margin, 1)
    sign = "" if size == 0 else "+" if found.difference > 0 else "−"
    lines.append(t("experiment-difference", sign=sign, size=size, margin=margin))
    if not experiment.ended_at:
        verdict = "open"
    elif found.is_clear:
        verdict = "better" if found.difference > 0 else "worse"
    else:
        verdict = "unclear"
    return "\n".join([*lines, t(f"experiment-{verdict}")])
