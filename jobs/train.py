"""Retraining, when there is something new to learn or to forget."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, field
from enum import StrEnum

from jobs.scheduler import Job, without_secrets
from recommender.interface import Recommender
from recommender.training import FEWEST_ANSWERS
from winnow.db.accounts import erasure
from winnow.db.database import Database
from winnow.db.interactions import events
from winnow.db.operations import job_requests, outbox
from winnow.db.operations.outbox import Notice, NoticeKind
from winnow.db.trained import models
from winnow.domain.clock import Clock
from winnow.domain.errors import OutOfMemory, RankingUnavailable

log = logging.getLogger(__name__)


class TrainingOutcome(StrEnum):
    """Whether the training job trained a model and, if not, why."""

    TOO_FEW_ANSWERS = "too_few_answers"
    NOTHING_NEW = "nothing_new"
    REEMBEDDING = "reembedding"
    TRIED = "tried"
    FAILED = "failed"


@dataclass(frozen=True)
class TrainingJob:
    """Trains a model if there is reason to, and reports to the admins who asked."""

    database: Database
    recommender: Recommender
    encoder_name: str
    train: Callable[[], Awaitable[object]]
    """Stores a new version, or raises."""
    clock: Clock
    _mutex: asyncio.Lock = field(default_factory=asyncio.Lock)

    async def run(self) -> None:
        """Let two runs overlap: the second serves a request that the first was too late for."""
        is_second = self._mutex.locked()
        async with self._mutex:
            async with self.database.transaction() as tx:
                if is_second and not await job_requests.any_waiting(tx, Job.TRAIN):
                    return
            try:
                facts = await self._attempt()
            except RankingUnavailable:
                raise  # The requests wait with the job.
            except Exception as error:
                await self._report(
                    {"result": TrainingOutcome.FAILED, "error": without_secrets(error)}
                )
                raise
            await self._report(facts)

    async def _attempt(self) -> dict[str, object]:
        if waiting := (await self.recommender.health()).reembedding:
            return {"result": TrainingOutcome.REEMBEDDING, "posts": waiting}
        async with self.database.transaction() as tx:
            answers = await events.count_answers(tx, after=0, up_to=FEWEST_ANSWERS)
            must_forget = await erasure.pending_retrain(tx) and await models.any_weights(tx)
            if answers < FEWEST_ANSWERS and not must_forget:
                return {
                    "result": TrainingOutcome.TOO_FEW_ANSWERS,
                    "has": answers,
                    "needs": FEWEST_ANSWERS,
                }
            tried_up_to = await models.last_event_id(tx, self.encoder_name)
            if not (must_forget or await events.count_answers(tx, after=tried_up_to, up_to=1)):
                return {"result": TrainingOutcome.NOTHING_NEW}
        try:
            await self.train()
        except OutOfMemory:  # It may never succeed here, and an erasure cannot wait for that.
            async with self.database.transaction() as tx:
                await erasure.purge_weights(tx, await erasure.pending_retrain(tx))
            raise
        with suppress(RankingUnavailable):  # It loads the newest model when it comes back.
            await self.recommender.refresh()
        async with self.database.transaction() as tx:
            newest, *_ = await models.versions(tx, self.encoder_name)
        log.info("Trained model %d: %s", newest.id, newest.trial.outcome)
        return {
            "result": TrainingOutcome.TRIED,
            "model_id": newest.id,
            "encoder": self.encoder_name,
        }

    async def _report(self, facts: dict[str, object]) -> None:
        async with self.database.transaction() as tx:
            for reader_id in await job_requests.take(tx, Job.TRAIN):
                await outbox.put(tx, Notice(reader_id, NoticeKind.TRAINING, facts), self.clock())
