"""Everything that rests on one encoder: its vectors, the live window, and the serving model."""

import asyncio
import logging
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from typing import Any, Self, TypeVar

from cachetools import TTLCache

from recommender.context.context import RankingContext
from recommender.core.encoder import Encoder
from recommender.pipeline.policy import FeedPolicy
from recommender.pipeline.variants import build_policy
from recommender.serving.batcher import Batch, Batcher
from recommender.serving.embedder import Embedder
from recommender.serving.model_store import LoadedModel, load_model
from recommender.serving.resources import ServingResources
from recommender.serving.state_sync import CACHED_READERS, StateSync
from recommender.state.reader import ReaderState
from winnow.db.accounts import phrases
from winnow.db.content import vectors
from winnow.db.errors import is_transient
from winnow.db.trained import models, tuned_vectors
from winnow.domain.cards import Fallback
from winnow.domain.errors import WinnowError
from winnow.domain.experiments import Variant
from winnow.domain.health import Health

log = logging.getLogger(__name__)

T = TypeVar("T")

PREPARED_SECONDS = 3600


@dataclass(frozen=True)
class Question:
    reader_id: int
    work: Callable[[FeedPolicy, RankingContext], Any]
    variant: Variant
    max_age: timedelta
    ranks: bool
    """Whether the work will read the networks."""
    is_prepared: bool = False


@dataclass(frozen=True)
class _Wishes:
    """A reader's phrases. As an answer, they have to be encoded first, outside any batch."""

    reader_id: int
    interests: tuple[str, ...]
    exclusions: tuple[str, ...]


class Engine:
    def __init__(self, resources: ServingResources, encoder: Encoder, encoder_id: int) -> None:
        self.encoder = encoder
        self.encoder_id = encoder_id
        self._resources = resources
        self._user_models = resources.understand(encoder)
        self._sync = StateSync(resources, encoder_id, encoder.dimension, LoadedModel())
        self._rankers: dict[Hashable, FeedPolicy] = {}
        self._prepared: TTLCache[int, _Wishes] = TTLCache(CACHED_READERS, PREPARED_SECONDS)
        self._batcher = Batcher(self._answer)
        self._embedder = Embedder(resources, encoder, encoder_id, self._current_mirror)
        self._state_lock = asyncio.Lock()
        self._loading_lock = asyncio.Lock()

    @classmethod
    async def start(cls, resources: ServingResources, encoder: Encoder) -> Self:
        async with resources.database.transaction() as tx:
            engine = cls(resources, encoder, await vectors.encoder_id(tx, encoder.name))
        await engine._sync.load()
        try:
            await engine.refresh()
        except WinnowError as error:
            log.error("%s", error)
        return engine

    async def finish(self) -> None:
        await self._batcher.finish()

    @property
    def catalogue_version(self) -> Hashable:
        """Changes whenever readers' interests will have to be searched for again."""
        catalogue = self._sync.state.catalogue
        return catalogue.space.calibration, int(catalogue.removed.sum())

    async def ask(
        self,
        reader_id: int,
        work: Callable[[FeedPolicy, RankingContext], T],
        texts: Sequence[str] = (),
        variant: Variant = Variant.SERVED,
        max_age: timedelta | None = None,
        *,
        ranks: bool = False,
    ) -> T | None:
        """None while there are no posts at all. `texts` are phrases that the work will encode."""
        if texts:
            await self._resources.threads.now(lambda: self._user_models.search.prepare(texts))
        max_age = self._resources.window.age_limit(max_age)
        question = Question(reader_id, work, variant, max_age, ranks)
        if isinstance(answer := await self._batcher.submit(question), _Wishes):
            await self._prepare(answer)
            answer = await self._batcher.submit(replace(question, is_prepared=True))
        return answer

    async def hold(self, post_id: int) -> None:
        async with self._state_lock:
            await self._sync.catch_up([post_id])

    async def refresh(self) -> None:
        await self._current_mirror()
        await self._reload_if_due()
        async with self._loading_lock:
            await self._adopt_serving_model()

    async def reload(self) -> None:
        async with self._loading_lock:
            await self._reload()
            await self._adopt_serving_model()

    async def health(self) -> Health:
        sync = self._sync
        async with self._resources.database.transaction() as tx:
            awaited = await models.awaited(tx, self.encoder.name)
            return Health(
                self.encoder.name,
                self.encoder.device,
                sync.version.id,
                len(sync.state.catalogue),
                await vectors.backlog(tx, self.encoder_id),
                await tuned_vectors.backlog(tx, self.encoder_id, awaited[1]) if awaited else 0,
            )

    async def embed_batch(self) -> int:
        embedded = await self._embedder.embed_batch()
        await self._reload_if_due()
        return embedded

    async def _current_mirror(self) -> StateSync:
        async with self._state_lock:
            await self._sync.catch_up()
            return self._sync

    async def _answer(self, batch: Batch[Question]) -> None:
        """The log is read after every question of the batch has arrived, so that each reader's
        last tap counts, whichever process stored it."""
        async with self._state_lock:
            readers = await self._sync.readers({question.reader_id for question, _ in batch})
            ready: Batch[Question] = []
            for question, future in batch:
                wishes = _wishes(readers[question.reader_id])
                if not len(self._sync.state.catalogue):
                    future.set_result(None)
                elif question.is_prepared or self._prepared.get(question.reader_id) == wishes:
                    ready.append((question, future))
                else:
                    future.set_result(wishes)
            if ready:
                await self._resources.threads.rank(lambda: self._rank(ready, readers))

    def _rank(self, batch: Batch[Question], readers: dict[int, ReaderState]) -> None:
        asked = [self._request(question, readers[question.reader_id]) for question, _ in batch]
        ranking = [one for (q, _), (_, one) in zip(batch, asked, strict=True) if q.ranks]
        self._sync.version.stack.prepare(ranking)
        for question, future in batch:
            ranker, context = asked.pop(0)  # Or the batch would hold every request's arrays.
            try:
                future.set_result(self._work(question, ranker, context))
            except Exception as error:
                future.set_exception(error)

    def _work(self, question: Question, ranker: FeedPolicy, context: RankingContext) -> Any:
        try:
            return question.work(ranker, context)
        except Exception:
            if not (question.ranks and self._sync.version.id):
                raise
            log.exception("Ranking with %s failed, so the untrained ranker answers", ranker.name)
        ranker, context = self._request(
            replace(question, variant=Variant.UNTRAINED), context.reader
        )
        return question.work(replace(ranker, name=Fallback.UNTRAINED), context)

    def _request(
        self, question: Question, reader: ReaderState
    ) -> tuple[FeedPolicy, RankingContext]:
        ranker, resources = self._ranker(question.variant, question.max_age), self._resources
        return ranker, ranker.context(self._sync.state, reader, resources.clock(), resources.random)

    def _ranker(self, variant: Variant, max_age: timedelta) -> FeedPolicy:
        version, rankers = self._sync.version, self._rankers
        if (variant, max_age) not in rankers:
            parts = version.name, version.stack, self.encoder, self._user_models
            rankers[variant, max_age] = build_policy(variant, *parts, max_age)
        return rankers[variant, max_age]

    async def _prepare(self, wishes: _Wishes) -> None:
        user_models = self._user_models

        def encode() -> phrases.Meanings:
            user_models.prepare(wishes.interests, wishes.exclusions)
            typed = [*wishes.interests, *wishes.exclusions]
            return dict(zip(typed, user_models.search.queries(typed), strict=True))

        meanings = await self._resources.threads.now(encode)
        async with self._resources.database.transaction() as tx:
            await phrases.keep(tx, wishes.reader_id, self.encoder_id, meanings)
        self._prepared[wishes.reader_id] = wishes

    async def _reload_if_due(self) -> None:
        if self._sync.is_due_for_reload:
            async with self._loading_lock:
                if self._sync.is_due_for_reload:
                    await self._reload()

    async def _reload(self) -> None:
        sync = StateSync(
            self._resources, self.encoder_id, self.encoder.dimension, self._sync.version
        )
        await sync.load()
        async with self._state_lock:
            if self._sync.holds_erased_readers:
                self.encoder.forget_phrases()
                self._user_models = self._resources.understand(self.encoder)
                self._prepared.clear()
            self._user_models.forget_posts()
            self._sync, self._rankers = sync, {}

    async def _adopt_serving_model(self) -> None:
        """It is loaded and indexed beside the one that serves, which then gives way at once."""
        async with self._resources.database.transaction() as tx:
            model_id = await models.serving_id(tx, self.encoder.name)
        if model_id == self._sync.version.id:
            return
        try:
            async with self._resources.database.transaction() as tx:
                version = await load_model(tx, self.encoder_id, model_id)
            reached = await self._sync.prepare_for(version)
        except Exception as error:
            if is_transient(error):
                raise
            raise WinnowError(
                f"Model {model_id} cannot be loaded ({type(error).__name__}), so "
                f"{self._sync.version.name} goes on ranking. /rollback sets it aside."
            ) from error
        async with self._state_lock:
            await self._sync.prepare_for(version, since=reached)
            self._sync.adopt(version)
            self._rankers = {}
        log.info("Now ranking with %s", version.name)


def _wishes(reader: ReaderState) -> _Wishes:
    typed = reader.preferences.interests, reader.preferences.exclusions
    return _Wishes(reader.id, *(tuple(phrases.values()) for phrases in typed))
