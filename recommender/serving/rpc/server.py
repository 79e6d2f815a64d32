"""The worker's side of a call: checks it, and passes it to the local recommender."""

import logging
import secrets
from collections.abc import Awaitable, Callable

from prometheus_client import CollectorRegistry, Histogram
from pydantic import ValidationError
from starlette.requests import ClientDisconnect, Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from recommender.interface import Recommender
from recommender.serving.rpc.protocol import DATABASE_HEADER, WORKER_HEADER, RpcMethod
from winnow.db.errors import is_transient
from winnow.domain.errors import RankingUnavailable, WinnowError

log = logging.getLogger(__name__)

LONGEST_BODY = 2**20


def ranking_route(
    recommender: Recommender, secret: str, database: str, registry: CollectorRegistry
) -> Route:
    """`database` tells the one that the recommender reads from all others."""
    served: list[Callable[..., Awaitable[object]]] = [
        *(recommender.next, recommender.page, recommender.similar, recommender.search),
        *(recommender.popular_topics, recommender.subtopics, recommender.similarity),
        *(recommender.count_matches, recommender.suggest_interest, recommender.languages),
        *(recommender.explain, recommender.hidden, recommender.health),
        *(recommender.embed_batch, recommender.refresh, recommender.reload),
    ]
    methods = {call.__name__: (RpcMethod(call), call) for call in served}
    expected = f"Bearer {secret}".encode()
    seconds = Histogram(
        "winnow_worker_seconds", "Time to answer a request", ["method"], registry=registry
    )

    async def endpoint(request: Request) -> Response:
        response = await answer(request)
        response.headers[WORKER_HEADER] = "1"
        return response

    async def answer(request: Request) -> Response:
        name, headers = request.path_params["method"], request.headers
        if not secrets.compare_digest(headers.get("authorization", "").encode(), expected):
            return PlainTextResponse("Its WINNOW_WORKER_SECRET is another.", 401)
        if headers.get(DATABASE_HEADER, database) != database:
            return PlainTextResponse("It uses another database. Check WINNOW_DATABASE_URL.", 409)
        if not 0 < int(headers.get("content-length", 0)) <= LONGEST_BODY:
            return PlainTextResponse(f"A request is from 1 to {LONGEST_BODY} bytes long.", 413)
        try:
            method, call = methods[name]
            arguments = method.arguments.validate_json(await request.body())
        except (KeyError, ValidationError, ClientDisconnect):
            return PlainTextResponse("It does not know this request. Is it another version?", 400)
        try:
            with seconds.labels(name).time():
                result = await call(*arguments)
        except RankingUnavailable as error:
            return PlainTextResponse(str(error), 429)
        except WinnowError as error:
            return PlainTextResponse(str(error), 422)
        except Exception as error:
            if is_transient(error):
                return PlainTextResponse("It cannot use Postgres.", 503)
            log.exception("Could not answer a call of %s", name)
            return PlainTextResponse(f"It failed with {type(error).__name__}. See its log.", 500)
        return Response(method.result.dump_json(result), media_type="application/json")

    return Route("/v1/{method}", endpoint, methods=["POST"])
