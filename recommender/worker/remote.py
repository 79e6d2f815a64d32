"""The Recommender that is a worker somewhere else. It loads no ranking code."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

import httpx
from pydantic import ValidationError

from domain.errors import RankingUnavailable, WinnowError
from recommender.interface import Recommender
from recommender.worker.calls import DATABASE_HEADER, UPKEEP, answered_by, methods

ATTEMPTS = 3
"""Every method may be repeated, and behind a balancer the next try reaches another replica."""
CONNECT_SECONDS, ANSWER_SECONDS, UPKEEP_SECONDS = 2, 15, 3600
CAUSE_CHARS = 200


@asynccontextmanager
async def remote_recommender(url: str, secret: str, database: str) -> AsyncIterator[Recommender]:
    headers = {"authorization": f"Bearer {secret}", DATABASE_HEADER: database}
    # A proxy from the environment would see the secret.
    async with httpx.AsyncClient(base_url=url, headers=headers, trust_env=False) as client:

        async def call(name: str, arguments: tuple[Any, ...]) -> Any:
            method = methods()[name]
            response = await _post(client, name, method.arguments.dump_json(arguments))
            try:
                return method.result.validate_json(response.content)
            except ValidationError:
                raise RankingUnavailable(
                    "What answers at WINNOW_WORKER_URL is no worker of this version."
                ) from None

        yield answered_by(call)


async def _post(client: httpx.AsyncClient, name: str, body: bytes) -> httpx.Response:
    seconds = UPKEEP_SECONDS if name in UPKEEP else ANSWER_SECONDS
    timeout = httpx.Timeout(seconds, connect=CONNECT_SECONDS)
    for _ in range(ATTEMPTS):
        try:
            response = await client.post(f"v1/{name}", content=body, timeout=timeout)
        except httpx.TimeoutException:
            raise RankingUnavailable("The worker at WINNOW_WORKER_URL timed out.") from None
        except httpx.HTTPError as error:
            cause = f"The worker at WINNOW_WORKER_URL cannot be reached ({type(error).__name__})."
            continue
        if response.is_success:
            return response
        if response.status_code == httpx.codes.UNPROCESSABLE_ENTITY:
            raise WinnowError(response.text)
        said = response.text.partition("\n")[0][:CAUSE_CHARS]
        cause = f"The worker answered {response.status_code}: {said}"
        if not response.is_server_error:
            break
    raise RankingUnavailable(cause)
