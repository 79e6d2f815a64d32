"""The bot's side of a call to a worker. It loads no ranking code."""

from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager
from datetime import timedelta
from functools import cache
from typing import TypeVar, TypeVarTuple

import httpx
from pydantic import ValidationError
from tenacity import retry, retry_if_exception_type, stop_after_attempt

from recommender.interface import Recommender
from recommender.serving.rpc.protocol import DATABASE_HEADER, WORKER_HEADER, RpcMethod
from winnow.domain.cards import Recommendation
from winnow.domain.errors import RankingUnavailable, WinnowError
from winnow.domain.experiments import Variant
from winnow.domain.explanations import Explanation
from winnow.domain.health import Health

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")

ATTEMPTS = 3
"""Every method may be repeated, and behind a balancer the next try reaches another replica."""
CONNECT_SECONDS, ANSWER_SECONDS, UPKEEP_SECONDS = 2, 15, 3600

_rpc_method = cache(RpcMethod)


class _ReplicaError(RankingUnavailable):
    """A failure that another replica might not have."""


class RemoteRecommender:
    """Implements `Recommender` with one HTTP request for each call."""

    def __init__(self, http: httpx.AsyncClient) -> None:
        self._http = http

    async def next(
        self, reader_id: int, variant: Variant = Variant.SERVED
    ) -> Recommendation | None:
        return await self._call(Recommender.next, reader_id, variant)

    async def page(
        self, reader_id: int, count: int, max_age: timedelta | None
    ) -> list[Recommendation]:
        return await self._call(Recommender.page, reader_id, count, max_age)

    async def similar(self, reader_id: int, post_id: int) -> Recommendation | None:
        return await self._call(Recommender.similar, reader_id, post_id)

    async def search(self, reader_id: int, text: str) -> list[int]:
        return await self._call(Recommender.search, reader_id, text)

    async def popular_topics(self, reader_id: int, topics: Sequence[str]) -> list[str]:
        return await self._call(Recommender.popular_topics, reader_id, topics)

    async def subtopics(self, reader_id: int, phrase: str) -> list[str]:
        return await self._call(Recommender.subtopics, reader_id, phrase)

    async def similarity(self, phrase: str, others: Sequence[str]) -> list[float]:
        return await self._call(Recommender.similarity, phrase, others)

    async def count_matches(self, reader_id: int, phrases: Sequence[str]) -> list[int]:
        return await self._call(Recommender.count_matches, reader_id, phrases)

    async def suggest_interest(self, reader_id: int, liked_post_id: int) -> str | None:
        return await self._call(Recommender.suggest_interest, reader_id, liked_post_id)

    async def explain(self, reader_id: int, link: str) -> Explanation:
        return await self._call(Recommender.explain, reader_id, link)

    async def hidden(self, reader_id: int, limit: int) -> list[Explanation]:
        return await self._call(Recommender.hidden, reader_id, limit)

    async def languages(self, reader_id: int) -> dict[str, int]:
        return await self._call(Recommender.languages, reader_id)

    async def health(self) -> Health:
        return await self._call(Recommender.health)

    async def embed_batch(self) -> int:
        return await self._call(Recommender.embed_batch, is_slow=True)

    async def refresh(self) -> None:
        await self._call(Recommender.refresh, is_slow=True)

    async def reload(self) -> None:
        await self._call(Recommender.reload, is_slow=True)

    async def _call(
        self,
        declared: Callable[[Recommender, *Arguments], Awaitable[T]],
        *arguments: *Arguments,
        is_slow: bool = False,
    ) -> T:
        method, seconds = _rpc_method(declared), UPKEEP_SECONDS if is_slow else ANSWER_SECONDS
        body = await self._post(method.name, method.arguments.dump_json(arguments), seconds)
        try:
            return method.result.validate_json(body)
        except ValidationError:
            raise RankingUnavailable(
                "The worker at WINNOW_WORKER_URL is of another version."
            ) from None

    @retry(
        retry=retry_if_exception_type(_ReplicaError),
        stop=stop_after_attempt(ATTEMPTS),
        reraise=True,
    )
    async def _post(self, name: str, body: bytes, seconds: float) -> bytes:
        timeout = httpx.Timeout(seconds, connect=CONNECT_SECONDS)
        try:
            response = await self._http.post(f"v1/{name}", content=body, timeout=timeout)
        except httpx.TimeoutException:
            raise RankingUnavailable("The worker at WINNOW_WORKER_URL timed out.") from None
        except httpx.HTTPError as error:
            cause = f"The worker at WINNOW_WORKER_URL cannot be reached ({type(error).__name__})."
            raise _ReplicaError(cause) from None
        status = response.status_code
        failure = _ReplicaError if response.is_server_error else RankingUnavailable
        if WORKER_HEADER not in response.headers:  # Its words are not quoted: they may echo ours.
            raise failure(f"Something other than a worker answered {status} at WINNOW_WORKER_URL.")
        if status == httpx.codes.UNPROCESSABLE_ENTITY:
            raise WinnowError(response.text)
        if not response.is_success:
            raise failure(f"The worker answered {status}: {response.text}")
        return response.content


@asynccontextmanager
async def remote_recommender(url: str, secret: str, database: str) -> AsyncIterator[Recommender]:
    headers = {"authorization": f"Bearer {secret}", DATABASE_HEADER: database}
    # A proxy from the environment would see the secret.
    async with httpx.AsyncClient(base_url=url, headers=headers, trust_env=False) as http:
        yield RemoteRecommender(http)
