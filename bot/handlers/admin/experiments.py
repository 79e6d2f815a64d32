"""/experiment."""

from datetime import datetime
from typing import TYPE_CHECKING

from aiogram import Router
from aiogram.filters import Command
from aiogram.types import CallbackQuery, TelegramObject

from bot.context import ReaderContext
from bot.handlers.admin.callback_data import PlanExperiment, ShowExperiments, StopExperiment
from bot.handlers.filters import with_page
from bot.ui.cards import age
from bot.ui.layout import Row, button, keyboard, page_buttons
from bot.ui.screens import Screen, confirm_screen
from bot.ui.translator import Translator
from winnow.domain.experiments import Arm, Experiment, ExperimentMethod, Variant
from winnow.services.admin.models import ExperimentReport, ModelService

PERCENTS = (10, 25, 50, 100)

if TYPE_CHECKING:
    from recommender.evaluation.experiments import ArmComparison


def register(router: Router) -> None:
    router.message.register(show, Command("experiment", ignore_case=True))
    router.callback_query.register(show, ShowExperiments.filter(), with_page)
    router.callback_query.register(plan, PlanExperiment.filter())
    router.callback_query.register(stop, StopExperiment.filter())


async def show(
    _: TelegramObject, ctx: ReaderContext, models: ModelService, page_number: int = 0
) -> None:
    await ctx.show(_screen(await models.experiment(page_number), ctx.t, ctx.now))


async def plan(
    tap: CallbackQuery, callback_data: PlanExperiment, ctx: ReaderContext, models: ModelService
) -> None:
    t = ctx.t
    variant, method, percent = callback_data.variant, callback_data.method, callback_data.percent
    if variant and method and percent and callback_data.confirmed:
        await models.start_experiment(variant, method, percent)
        await show(tap, ctx, models)
        return

    def then(label: str, **choice: object) -> Row:
        return [button(label, callback_data.model_copy(update=choice))]

    if variant is None:
        about = (f"• {t(_key(one))}: {t(f'{_key(one)}-about')}" for one in Variant)
        text = "\n".join([t("plan-variant"), "", *about])
        rows = [then(t(_key(one)), variant=one) for one in Variant]
    elif method is None:
        text = t("plan-method")
        rows = [then(t(f"method-{one}"), method=one) for one in ExperimentMethod]
    elif percent is None:
        text, rows = t("plan-percent"), [then(f"{one}%", percent=one) for one in PERCENTS]
    else:
        text = f"{t('plan-confirm')}\n\n{_design(variant, method, percent, t)}"
        rows = [then(t("button-start"), confirmed=True)]
    cancel = button(t("button-cancel"), ShowExperiments(page=0))
    await ctx.show(Screen(text, keyboard(*rows, [cancel])))


async def stop(
    tap: CallbackQuery, callback_data: StopExperiment, ctx: ReaderContext, models: ModelService
) -> None:
    if callback_data.confirmed:
        await models.stop_experiment(callback_data.experiment)
        await show(tap, ctx, models)
        return
    yes, no = callback_data.model_copy(update={"confirmed": True}), ShowExperiments(page=0)
    await ctx.show(confirm_screen(ctx.t, ctx.t("experiment-stop-ask"), "button-stop", yes, no))


def _screen(report: ExperimentReport | None, t: Translator, now: datetime) -> Screen:
    from recommender.evaluation.experiments import compare  # scipy would slow every start.

    new = [button(t("button-new-experiment"), PlanExperiment())]
    if report is None:
        return Screen(t("experiments-none"), keyboard(new))
    (experiment,) = report.page.items
    since = age(now - (experiment.ended_at or experiment.started_at), t)
    paragraphs = [
        t("experiment-ended" if experiment.ended_at else "experiment-running", age=since),
        _design(experiment.variant, experiment.method, experiment.percent, t),
        _results(experiment, compare(report.tallies, experiment.method), t),
    ]
    stopper = [button(t("button-stop"), StopExperiment(experiment=report.newest.id))]
    pages = page_buttons(report.page, lambda number: ShowExperiments(page=number))
    return Screen(
        "\n\n".join(paragraphs), keyboard(new if report.newest.ended_at else stopper, pages)
    )


def _key(variant: Variant) -> str:
    return f"variant-{variant.name.lower()}"


def _design(variant: Variant, method: ExperimentMethod, percent: int, t: Translator) -> str:
    return t(
        "experiment-design", variant=t(_key(variant)), method=t(f"method-{method}"), percent=percent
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
        conclusion = "open"
    elif found.is_clear:
        conclusion = "better" if found.difference > 0 else "worse"
    else:
        conclusion = "unclear"
    return "\n".join([*lines, t(f"experiment-{conclusion}")])
