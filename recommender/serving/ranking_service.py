"""Runs readers' requests in batches, on state that is up to date with the database."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from typing import Any, TypeVar

from recommender.context.context import RankingContext
from recommender.pipeline.policy import FeedPolicy
from recommender.serving.batcher import Batch, Batcher
from recommender.serving.model_manager import ModelManager
from recommender.serving.resources import ServingResources
from recommender.serving.user_phrases import UserPhrases
from recommender.state.reader import ReaderState
from winnow.domain.cards import Fallback
from winnow.domain.experiments import Variant

log = logging.getLogger(__name__)

T = TypeVar("T")


@dataclass(frozen=True)
class RankTask:
    """Work that is to be done in the ranking thread, with one reader's context."""

    reader_id: int
    work: Callable[[FeedPolicy, RankingContext], Any]
    variant: Variant
    max_age: timedelta
    uses_model: bool
    is_encoded: bool = False
    """Until it is, the result may be the `UserPhrases` that have to be encoded first."""


class RankingService:
    """Gives each task the policy and the context that it needs."""

    def __init__(self, resources: ServingResources, models: ModelManager) -> None:
        self._resources, self._models = resources, models
        self._batcher = Batcher(self._run_batch)

    async def submit(
        self,
        reader_id: int,
        work: Callable[[FeedPolicy, RankingContext], T],
        queries: Sequence[str] = (),
        variant: Variant = Variant.SERVED,
        max_age: timedelta | None = None,
        *,
        uses_model: bool = False,
    ) -> T | None:
        """None while there are no posts at all. `queries` are texts that the work will encode."""
        if queries:
            await self._models.phrases.encode_queries(queries)
        max_age = self._resources.window.age_limit(max_age)
        task = RankTask(reader_id, work, variant, max_age, uses_model)
        if isinstance(result := await self._batcher.submit(task), UserPhrases):
            await self._models.phrases.encode(result)
            result = await self._batcher.submit(replace(task, is_encoded=True))
        return result

    async def finish(self) -> None:
        await self._batcher.finish()

    async def _run_batch(self, batch: Batch[RankTask]) -> None:
        """The log is read after every task of the batch has arrived, so that each reader's last
        tap counts, whichever process stored it."""
        models = self._models
        async with models.state_lock:
            readers = await models.sync.readers({task.reader_id for task, _ in batch})
            ready: Batch[RankTask] = []
            for task, future in batch:
                typed = UserPhrases.of(readers[task.reader_id])
                if not len(models.sync.state.catalogue):
                    future.set_result(None)
                elif task.is_encoded or models.phrases.is_encoded(typed):
                    ready.append((task, future))
                else:
                    future.set_result(typed)
            if ready:
                await self._resources.executors.ranking(lambda: self._rank(ready, readers))

    def _rank(self, batch: Batch[RankTask], readers: dict[int, ReaderState]) -> None:
        inputs = [self._inputs(task, readers[task.reader_id]) for task, _ in batch]
        self._models.sync.model.bundle.prepare(
            [one for (task, _), (_, one) in zip(batch, inputs, strict=True) if task.uses_model]
        )
        for task, future in batch:
            try:
                # Popped, or the batch would hold every request's arrays.
                future.set_result(self._run(task, *inputs.pop(0)))
            except Exception as error:
                future.set_exception(error)

    def _run(self, task: RankTask, policy: FeedPolicy, context: RankingContext) -> Any:
        try:
            return task.work(policy, context)
        except Exception:
            if not (task.uses_model and self._models.sync.model.id):
                raise
            log.exception("Ranking with %s failed, so the untrained ranker answers", policy.name)
        policy, context = self._inputs(replace(task, variant=Variant.UNTRAINED), context.reader)
        return task.work(replace(policy, name=Fallback.UNTRAINED), context)

    def _inputs(self, task: RankTask, reader: ReaderState) -> tuple[FeedPolicy, RankingContext]:
        policy, resources = self._models.policy(task.variant, task.max_age), self._resources
        state = self._models.sync.state
        return policy, policy.context(state, reader, resources.clock(), resources.random)
