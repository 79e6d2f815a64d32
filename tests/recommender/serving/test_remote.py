"""The Recommender over HTTP."""

import inspect
import logging
from datetime import timedelta
from functools import wraps

import httpx
import pytest
from starlette.applications import Starlette
from starlette.responses import PlainTextResponse
from starlette.routing import Route

from recommender.interface import Recommender
from recommender.serving.rpc import client
from recommender.serving.rpc.client import remote_recommender
from recommender.serving.rpc.protocol import WORKER_HEADER
from recommender.serving.rpc.server import LONGEST_BODY
from tests.support.bot_in_process import free_port
from tests.support.factories import logs
from tests.support.factories.catalogues import ENCODER, topical_texts
from tests.support.factories.logs import DAY, START, running
from tests.support.processes import SECRET
from tests.support.replicas import DATABASE, about, link, listening, log, replica, worker_app
from winnow.app.wiring.monitoring import new_registry
from winnow.domain.errors import RankingUnavailable, WinnowError
from winnow.domain.events import Action
from winnow.domain.experiments import Variant

METHODS = dict(inspect.getmembers(Recommender, inspect.iscoroutinefunction))
CALLS = [
    ("next", 1),
    *(("next", 1, variant) for variant in Variant),
    ("next", 404),
    ("page", 1, 5, None),
    ("page", 1, 5, timedelta(weeks=1)),
    ("similar", 1, 11),
    ("search", 1, "rocket ракета 🚀"),
    ("popular_topics", 1, ["cooking", "knitting", "space"]),
    ("subtopics", 1, "space"),
    ("similarity", "space", ["orbit", "soup"]),
    ("count_matches", 1, ("space", "knitting")),
    ("suggest_interest", 1, 21),
    ("explain", 1, link(topical_texts()[0])),
    ("hidden", 1, 5),
    ("languages", 1),
    ("health",),
    ("embed_batch",),
    ("refresh",),
    ("reload",),
]


async def answers(recommender):
    return [await getattr(recommender, name)(*arguments) for name, *arguments in CALLS]


async def test_every_method_answers_as_it_does_in_process(topical):
    assert {name for name, *_ in CALLS} == METHODS.keys()
    await log(topical, 1, Action.ADD_INTEREST, text="space")
    await log(topical, 1, Action.ADD_EXCLUSION, text="football")
    for post in about("cooking")[:6]:
        await log(topical, 1, Action.LIKE, post)
    async with running(topical, ENCODER) as local, replica(topical) as far:
        expected = await answers(local)
        assert await answers(far) == expected
    empty = {name for (name, *_), answer in zip(CALLS, expected, strict=True) if not answer}
    assert empty <= {"subtopics", "languages", "embed_batch", "refresh", "reload"}


async def test_trained_networks_answer_as_they_do_in_process(trained):
    later = {"clock": lambda: START + 9 * DAY}
    async with (
        running(trained, **later) as local,
        replica(trained, logs.ENCODER, **later) as far,
    ):
        expected = await answers(local)
        assert await answers(far) == expected
    assert expected[0].model == "model 1"


class Stub:
    """A worker whose every method ends alike."""

    def __init__(self, outcome):
        self.calls, self._outcome = [], outcome
        self.app = worker_app(self)

    def __getattr__(self, name):
        @wraps(METHODS[name])
        async def method(*arguments):
            self.calls.append(name)
            if isinstance(self._outcome, Exception):
                raise self._outcome
            return self._outcome

        return method


async def failure(app, secret=SECRET, database=DATABASE, kind=RankingUnavailable):
    async with listening(app) as url, remote_recommender(url, secret, database) as client:
        with pytest.raises(kind) as raised:
            await client.next(1)
    assert isinstance(raised.value, RankingUnavailable) == (kind is RankingUnavailable)
    assert secret not in str(raised.value)
    assert SECRET not in str(raised.value)
    return str(raised.value)


async def test_another_secret_or_database_is_named_and_gets_no_answer():
    worker = Stub(None)
    assert "WINNOW_WORKER_SECRET" in await failure(worker.app, secret=SECRET + "x")
    assert "WINNOW_DATABASE_URL" in await failure(worker.app, database="another")
    assert worker.calls == []


BEARER = {"authorization": f"Bearer {SECRET}"}


@pytest.mark.parametrize(
    ("method", "headers", "body", "status"),
    [
        ("next", {}, b'[1, "served"]', 401),
        ("next", {"authorization": "Bearer"}, b'[1, "served"]', 401),
        ("next", {"authorization": "Bearer пароль".encode()}, b'[1, "served"]', 401),
        ("next", BEARER, b"\xff{[", 400),
        ("next", BEARER, b'["one", "served"]', 400),
        ("next", BEARER, b'[1, "no such variant"]', 400),
        ("next", BEARER, b"[" * 100_000, 400),
        ("finish", BEARER, b"[]", 400),
        ("health", BEARER, b"", 413),
        ("search", BEARER, b'[1, "%s"]' % (b"a" * LONGEST_BODY), 413),
    ],
    ids=range(10),
)
async def test_a_bad_request_is_refused_and_the_next_is_served(method, headers, body, status):
    worker = Stub(None)
    async with (
        listening(worker.app) as url,
        httpx.AsyncClient(base_url=url, trust_env=False) as web,
    ):
        assert (await web.post(f"v1/{method}", content=body, headers=headers)).status_code == status
        assert worker.calls == []
        assert (await web.post("v1/refresh", content=b"[]", headers=BEARER)).is_success
        metrics = (await web.get("metrics")).text
    assert 'winnow_worker_seconds_count{method="refresh"} 1' in metrics
    assert f'method="{method}"' not in metrics
    assert SECRET not in metrics


@pytest.mark.parametrize("status", [200, 302, 404, 422, 502])
@pytest.mark.parametrize("echoes", [True, False])
async def test_another_program_at_the_address_is_neither_believed_nor_quoted(status, echoes):
    def answer(request):
        return PlainTextResponse(request.headers["authorization"] if echoes else "null", status)

    app = Starlette(routes=[Route("/{path:path}", answer, methods=["POST"])])
    assert f"other than a worker answered {status}" in await failure(app)


async def test_an_answer_of_another_shape_is_blamed_on_the_version():
    def answer(_):
        return PlainTextResponse('{"post": 1}', headers={WORKER_HEADER: "1"})

    app = Starlette(routes=[Route("/v1/next", answer, methods=["POST"])])
    assert "another version" in await failure(app)


async def test_the_metrics_count_each_stage_of_a_card(topical):
    def posts_into_selection():
        labels = {"stage": "selection", "direction": "in"}
        return new_registry().get_sample_value("winnow_stage_posts_total", labels) or 0

    before = posts_into_selection()
    async with replica(topical) as far:
        assert await far.next(1)
    assert posts_into_selection() > before


async def test_an_address_where_nothing_listens_is_named():
    async with remote_recommender(f"http://127.0.0.1:{free_port()}", SECRET, DATABASE) as client:
        with pytest.raises(RankingUnavailable, match="WINNOW_WORKER_URL cannot be reached"):
            await client.health()


async def test_the_workers_own_complaint_arrives_as_it_is():
    worker = Stub(WinnowError("Model 3 cannot be loaded."))
    assert await failure(worker.app, kind=WinnowError) == "Model 3 cannot be loaded."


@pytest.mark.parametrize(
    ("error", "words", "tries"),
    [
        (RankingUnavailable("Too many are waiting."), "Too many are waiting.", 1),
        (ConnectionRefusedError(), "cannot use Postgres", client.ATTEMPTS),
        (KeyError("a reader's words"), "failed with KeyError", client.ATTEMPTS),
    ],
)
async def test_only_what_another_replica_might_answer_is_tried_again(error, words, tries, caplog):
    worker = Stub(error)
    said = await failure(worker.app)
    assert words in said
    assert "a reader's words" not in said
    assert len(worker.calls) == tries
    is_logged = any(record.levelno >= logging.ERROR for record in caplog.records)
    assert is_logged == isinstance(error, KeyError)
