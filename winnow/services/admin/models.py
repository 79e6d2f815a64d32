from dataclasses import dataclass
from typing import NamedTuple

from winnow.db.interactions import experiments
from winnow.db.operations import job_requests
from winnow.db.trained import models
from winnow.domain.experiments import Experiment, ExperimentMethod, Tally, Variant
from winnow.domain.models import ModelVersion
from winnow.services.base import Service
from winnow.services.paging import Page


class ExperimentReport(NamedTuple):
    """One experiment as a page of their history, with its readers' answers."""

    page: Page[Experiment]
    tallies: list[Tally]
    newest: Experiment
    """The only one that can be running."""


@dataclass(frozen=True)
class ModelService(Service):
    """The trained models of the encoder in use, and experiments on the ranking."""

    encoder_name: str

    async def versions(self) -> list[ModelVersion]:
        async with self.database.transaction() as tx:
            return await models.versions(tx, self.encoder_name)

    async def set_rolled_back(self, model_id: int, is_rolled_back: bool) -> None:
        async with self.database.transaction() as tx:
            await models.set_rolled_back(tx, model_id, is_rolled_back)
        await self.recommender.refresh()

    async def request_job(self, job: str, admin_id: int) -> None:
        """The job's next run tells the admin how it went."""
        async with self.database.transaction() as tx:
            await job_requests.add(tx, job, admin_id)

    async def experiment(self, place: int) -> ExperimentReport | None:
        """`place` is from 0 for the newest. None if there has never been one."""
        async with self.database.snapshot() as tx:
            if not (history := await experiments.newest_first(tx)):
                return None
            page = Page.of(history, place, size=1)
            return ExperimentReport(
                page, await experiments.tallies(tx, page.items[0].id), history[0]
            )

    async def start_experiment(
        self, variant: Variant, method: ExperimentMethod, percent: int
    ) -> None:
        """Does nothing while another runs."""
        async with self.database.transaction() as tx:
            await experiments.start(tx, variant, method, percent, self.clock())

    async def stop_experiment(self, experiment_id: int) -> None:
        async with self.database.transaction() as tx:
            await experiments.stop(tx, experiment_id, self.clock())
