"""The Recommender that is a worker somewhere else. It loads no ranking code."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

import httpx
from pydantic import ValidationError

from recommender.interface import Recommender
from recommender.serving.rpc.protocol import (
    DATABASE_HEADER,
    UPKEEP,
    WORKER_HEADER,
    answered_by,
    methods,
)
from winnow.domain.errors import RankingUnavailable, WinnowError

ATTEMPTS = 3
"""Every method may be repeated, and behind a balancer the next try reaches another replica."""
CONNECT_SECONDS, ANSWER_SECONDS, UPKEEP_SECONDS = 2, 15, 3600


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
                    "The worker at WINNOW_WORKER_URL is of another version."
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
        status = response.status_code
        if WORKER_HEADER not in response.headers:  # Its words are not quoted: they may echo ours.
            cause = f"Something other than a worker answered {status} at WINNOW_WORKER_URL."
        elif response.is_success:
            return response
        elif status == httpx.codes.UNPROCESSABLE_ENTITY:
            raise WinnowError(response.text)
        else:
            cause = f"The worker answered {status}: {response.text}"
        if not response.is_server_error:
            break
    raise RankingUnavailable(cause)
