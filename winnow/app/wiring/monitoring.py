"""`/health` and `/metrics`, for the bot and the worker alike."""

from collections.abc import Awaitable, Callable
from hmac import compare_digest
from http import HTTPStatus

from prometheus_client import CollectorRegistry, ProcessCollector
from prometheus_client.exposition import choose_encoder
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from recommender.serving.metrics import STAGE_POSTS, STAGE_SECONDS
from winnow.domain.errors import WinnowError

Probe = Callable[[], Awaitable[object]]


def new_registry() -> CollectorRegistry:
    """With the ranking's stages, and the process's memory, CPU time and open files."""
    registry = CollectorRegistry()
    ProcessCollector(registry=registry)
    registry.register(STAGE_SECONDS)
    registry.register(STAGE_POSTS)
    return registry


def monitoring_routes(
    registry: CollectorRegistry,
    check: Probe,
    *,
    measure: Probe | None = None,
    token: str | None = None,
) -> list[Route]:
    """`check` raises a WinnowError whose words anybody may read. `measure` sets gauges before
    each scrape. With a `token`, metrics are only for its bearer."""

    async def health(_: Request) -> Response:
        try:
            await check()
        except WinnowError as error:
            return PlainTextResponse(f"{error}\n", HTTPStatus.SERVICE_UNAVAILABLE)
        return PlainTextResponse("ok\n")

    async def metrics(request: Request) -> Response:
        offered = request.headers.get("Authorization", "")
        if token and not compare_digest(offered.encode(), f"Bearer {token}".encode()):
            return Response(None, HTTPStatus.UNAUTHORIZED, {"WWW-Authenticate": "Bearer"})
        if measure:
            await measure()
        encode, media_type = choose_encoder(request.headers.get("Accept", ""))
        return Response(encode(registry), media_type=media_type)

    return [Route("/health", health), Route("/metrics", metrics)]
