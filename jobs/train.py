"""Retraining, in a process of its own so that the chat never waits for it."""

import asyncio
import logging
import os
import sys
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from enum import StrEnum

from domain.clock import Clock
from domain.errors import WinnowError
from jobs.schedule import without_secrets
from recommender.interface import Recommender
from recommender.training import FEWEST_ANSWERS
from storage import events, models, outbox, training_requests
from storage.database import Database
from storage.outbox import Notice, NoticeKind

log = logging.getLogger(__name__)

NICENESS = 10
OUTPUT_CHARS_LOGGED = 4000
_ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS", "RAYON_NUM_THREADS"), "1"
)


class Result(StrEnum):
    TOO_FEW_ANSWERS = "too_few_answers"
    NOTHING_NEW = "nothing_new"
    REEMBEDDING = "reembedding"
    TRIED = "tried"
    FAILED = "failed"


@dataclass(frozen=True)
class Trainer:
    database: Database
    recommender: Recommender
    encoder_name: str
    train: Callable[[], Awaitable[None]]
    """Stores a new version, or raises."""
    clock: Clock
    _turn: asyncio.Lock = field(default_factory=asyncio.Lock)

    async def run(self) -> None:
        """Let two runs overlap: the second serves a request that the first was too late for."""
        is_second = self._turn.locked()
        async with self._turn:
            async with self.database.transaction() as tx:
                if is_second and not await training_requests.any_waiting(tx):
                    return
            try:
                facts = await self._attempt()
            except Exception as error:
                await self._report({"result": Result.FAILED, "error": without_secrets(error)})
                raise
            await self._report(facts)

    async def _attempt(self) -> dict[str, object]:
        if waiting := await self.recommender.reembedding():
            return {"result": Result.REEMBEDDING, "posts": waiting}
        async with self.database.transaction() as tx:
            answers = await events.count_answers(tx, after=0, up_to=FEWEST_ANSWERS)
            if answers < FEWEST_ANSWERS:
                return {"result": Result.TOO_FEW_ANSWERS, "has": answers, "needs": FEWEST_ANSWERS}
            tried_up_to = await models.last_event_id(tx, self.encoder_name)
            if not await events.count_answers(tx, after=tried_up_to, up_to=1):
                return {"result": Result.NOTHING_NEW}
        await self.train()
        await self.recommender.refresh()
        async with self.database.transaction() as tx:
            newest, *_ = await models.versions(tx, self.encoder_name)
        log.info("Trained model %d: %s", newest.id, newest.trial.outcome)
        return {"result": Result.TRIED, "model_id": newest.id, "encoder": self.encoder_name}

    async def _report(self, facts: dict[str, object]) -> None:
        async with self.database.transaction() as tx:
            for reader_id in await training_requests.take(tx):
                await outbox.put(tx, Notice(reader_id, NoticeKind.TRAINING, facts), self.clock())


async def train_in_subprocess(settings: Mapping[str, str]) -> None:
    """Runs `winnow train`. Settings go by the environment, which other users cannot read."""
    process = await asyncio.create_subprocess_exec(
        *(sys.executable, "-m", "winnow", "train", "--keep-networks"),
        env={**os.environ, **settings, **_ONE_THREAD},
        stdin=asyncio.subprocess.DEVNULL,
        stdout=asyncio.subprocess.PIPE,
        stderr=asyncio.subprocess.STDOUT,
        process_group=0,  # Or Ctrl-C would reach it first, and a stop would pass for a failure.
    )
    try:
        os.setpriority(os.PRIO_PROCESS, process.pid, max(NICENESS, os.nice(0)))
        output, _ = await process.communicate()
    finally:
        # Safe at any moment, since a version is stored in one transaction.
        with suppress(ProcessLookupError):
            process.kill()
        await process.wait()
    if process.returncode:
        log.warning("Training said:\n%s", output.decode(errors="replace")[-OUTPUT_CHARS_LOGGED:])
        raise WinnowError(f"`winnow train` ended with status {process.returncode}")
