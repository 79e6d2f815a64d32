"""Everything that rests on one encoder: its vectors, the live window, and the serving model."""

import asyncio
import logging
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from typing import Any, Self, TypeVar

from cachetools import TTLCache

from domain.cards import Fallback
from domain.errors import WinnowError
from domain.experiments import Variant
from domain.health import Health
from recommender.encoder import Encoder
from recommender.ranking.ranker import Ranker
from recommender.ranking.request import Request
from recommender.ranking.variants import build_ranker
from recommender.state.reader import ReaderState
from recommender.worker.batcher import Batch, Batcher
from recommender.worker.embedder import Embedder
from recommender.worker.mirror import CACHED_READERS, Mirror
from recommender.worker.versions import Version, load_version
from recommender.worker.workshop import Workshop
from storage import models, phrases, tuned_vectors, vectors
from storage.outages import is_outage

log = logging.getLogger(__name__)

T = TypeVar("T")

PREPARED_SECONDS = 3600


@dataclass(frozen=True)
class Question:
    reader_id: int
    work: Callable[[Ranker, Request], Any]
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
    def __init__(self, shop: Workshop, encoder: Encoder, encoder_id: int) -> None:
        self.encoder = encoder
        self.encoder_id = encoder_id
        self._shop = shop
        self._understanding = shop.understand(encoder)
        self._mirror = Mirror(shop, encoder_id, encoder.dimension, Version())
        self._rankers: dict[Hashable, Ranker] = {}
        self._prepared: TTLCache[int, _Wishes] = TTLCache(CACHED_READERS, PREPARED_SECONDS)
        self._batcher = Batcher(self._answer)
        self._embedder = Embedder(shop, encoder, encoder_id, self._current_mirror)
        self._state_lock = asyncio.Lock()
        self._loading_lock = asyncio.Lock()

    @classmethod
    async def start(cls, shop: Workshop, encoder: Encoder) -> Self:
        async with shop.database.transaction() as tx:
            engine = cls(shop, encoder, await vectors.encoder_id(tx, encoder.name))
        await engine._mirror.load()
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
        catalogue = self._mirror.state.catalogue
        return catalogue.space.calibration, int(catalogue.removed.sum())

    async def ask(
        self,
        reader_id: int,
        work: Callable[[Ranker, Request], T],
        texts: Sequence[str] = (),
        variant: Variant = Variant.SERVED,
        max_age: timedelta | None = None,
        *,
        ranks: bool = False,
    ) -> T | None:
        """None while there are no posts at all. `texts` are phrases that the work will encode."""
        if texts:
            await self._shop.threads.now(lambda: self._understanding.search.prepare(texts))
        max_age = self._shop.window.age_limit(max_age)
        question = Question(reader_id, work, variant, max_age, ranks)
        if isinstance(answer := await self._batcher.submit(question), _Wishes):
            await self._prepare(answer)
            answer = await self._batcher.submit(replace(question, is_prepared=True))
        return answer

    async def hold(self, post_id: int) -> None:
        async with self._state_lock:
            await self._mirror.catch_up([post_id])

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
        mirror = self._mirror
        async with self._shop.database.transaction() as tx:
            awaited = await models.awaited(tx, self.encoder.name)
            return Health(
                self.encoder.name,
                self.encoder.device,
                mirror.version.id,
                len(mirror.state.catalogue),
                await vectors.backlog(tx, self.encoder_id),
                await tuned_vectors.backlog(tx, self.encoder_id, awaited[1]) if awaited else 0,
            )

    async def embed_batch(self) -> int:
        embedded = await self._embedder.embed_batch()
        await self._reload_if_due()
        return embedded

    async def _current_mirror(self) -> Mirror:
        async with self._state_lock:
            await self._mirror.catch_up()
            return self._mirror

    async def _answer(self, batch: Batch[Question]) -> None:
        """The log is read after every question of the batch has arrived, so that each reader's
        last tap counts, whichever process stored it."""
        async with self._state_lock:
            readers = await self._mirror.readers({question.reader_id for question, _ in batch})
            ready: Batch[Question] = []
            for question, future in batch:
                wishes = _wishes(readers[question.reader_id])
                if not len(self._mirror.state.catalogue):
                    future.set_result(None)
                elif question.is_prepared or self._prepared.get(question.reader_id) == wishes:
                    ready.append((question, future))
                else:
                    future.set_result(wishes)
            if ready:
                await self._shop.threads.rank(lambda: self._rank(ready, readers))

    def _rank(self, batch: Batch[Question], readers: dict[int, ReaderState]) -> None:
        asked = [self._request(question, readers[question.reader_id]) for question, _ in batch]
        ranking = [one for (q, _), (_, one) in zip(batch, asked, strict=True) if q.ranks]
        self._mirror.version.stack.prepare(ranking)
        for question, future in batch:
            ranker, request = asked.pop(0)  # Or the batch would hold every request's arrays.
            try:
                future.set_result(self._work(question, ranker, request))
            except Exception as error:
                future.set_exception(error)

    def _work(self, question: Question, ranker: Ranker, request: Request) -> Any:
        try:
            return question.work(ranker, request)
        except Exception:
            if not (question.ranks and self._mirror.version.id):
                raise
            log.exception("Ranking with %s failed, so the untrained ranker answers", ranker.name)
        ranker, request = self._request(
            replace(question, variant=Variant.UNTRAINED), request.reader
        )
        return question.work(replace(ranker, name=Fallback.UNTRAINED), request)

    def _request(self, question: Question, reader: ReaderState) -> tuple[Ranker, Request]:
        ranker, shop = self._ranker(question.variant, question.max_age), self._shop
        return ranker, ranker.request(self._mirror.state, reader, shop.clock(), shop.random)

    def _ranker(self, variant: Variant, max_age: timedelta) -> Ranker:
        version, rankers = self._mirror.version, self._rankers
        if (variant, max_age) not in rankers:
            parts = version.name, version.stack, self.encoder, self._understanding
            rankers[variant, max_age] = build_ranker(variant, *parts, max_age)
        return rankers[variant, max_age]

    async def _prepare(self, wishes: _Wishes) -> None:
        understanding = self._understanding

        def encode() -> phrases.Meanings:
            understanding.prepare(wishes.interests, wishes.exclusions)
            typed = [*wishes.interests, *wishes.exclusions]
            return dict(zip(typed, understanding.search.queries(typed), strict=True))

        meanings = await self._shop.threads.now(encode)
        async with self._shop.database.transaction() as tx:
            await phrases.keep(tx, wishes.reader_id, self.encoder_id, meanings)
        self._prepared[wishes.reader_id] = wishes

    async def _reload_if_due(self) -> None:
        if self._mirror.is_due_for_reload:
            async with self._loading_lock:
                if self._mirror.is_due_for_reload:
                    await self._reload()

    async def _reload(self) -> None:
        mirror = Mirror(self._shop, self.encoder_id, self.encoder.dimension, self._mirror.version)
        await mirror.load()
        async with self._state_lock:
            if self._mirror.holds_erased_readers:
                self.encoder.forget_phrases()
                self._understanding = self._shop.understand(self.encoder)
                self._prepared.clear()
            self._understanding.forget_posts()
            self._mirror, self._rankers = mirror, {}

    async def _adopt_serving_model(self) -> None:
        """It is loaded and indexed beside the one that serves, which then gives way at once."""
        async with self._shop.database.transaction() as tx:
            model_id = await models.serving_id(tx, self.encoder.name)
        if model_id == self._mirror.version.id:
            return
        try:
            async with self._shop.database.transaction() as tx:
                version = await load_version(tx, self.encoder_id, model_id)
            reached = await self._mirror.prepare_for(version)
        except Exception as error:
            if is_outage(error):
                raise
            raise WinnowError(
                f"Model {model_id} cannot be loaded ({type(error).__name__}), so "
                f"{self._mirror.version.name} goes on ranking. /rollback sets it aside."
            ) from error
        async with self._state_lock:
            await self._mirror.prepare_for(version, since=reached)
            self._mirror.adopt(version)
            self._rankers = {}
        log.info("Now ranking with %s", version.name)


def _wishes(reader: ReaderState) -> _Wishes:
    typed = reader.preferences.interests, reader.preferences.exclusions
    return _Wishes(reader.id, *(tuple(phrases.values()) for phrases in typed))
