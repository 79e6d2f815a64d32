"""What admins' buttons carry. Their routers take no update from anybody else."""

from typing import Annotated

from aiogram.filters.callback_data import CallbackData
from pydantic import Field

from bot.ui.callback_data import RowId
from winnow.domain.experiments import ExperimentMethod, Variant
from winnow.domain.posts import Review


class ShowModels(CallbackData, prefix="models"):
    page: int


class SetRolledBack(CallbackData, prefix="rollback"):
    model: RowId
    rolled_back: bool


class ShowChart(CallbackData, prefix="chart"):
    pass


class ShowReaders(CallbackData, prefix="readers"):
    page: int


class SetBanned(CallbackData, prefix="ban"):
    reader: RowId
    is_banned: bool
    page: int
    confirmed: bool = False


class ShowReports(CallbackData, prefix="reports"):
    page: int


class ReviewPost(CallbackData, prefix="review"):
    post: RowId
    review: Review | None
    page: int


class SteerBroadcast(CallbackData, prefix="broadcast"):
    """Starts, stops or resumes a broadcast."""

    broadcast: RowId
    is_running: bool | None
    """None only asks how far it has got."""


class ShowExperiments(CallbackData, prefix="experiments"):
    page: int
    """From 0 for the newest."""


class PlanExperiment(CallbackData, prefix="plan"):
    """Filled in a step at a time."""

    variant: Variant | None = None
    method: ExperimentMethod | None = None
    percent: Annotated[int, Field(ge=1, le=100)] | None = None
    confirmed: bool = False


class StopExperiment(CallbackData, prefix="stop"):
    experiment: RowId
    confirmed: bool = False
