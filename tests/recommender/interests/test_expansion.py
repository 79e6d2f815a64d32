import asyncio
import json
import logging

import numpy as np
import pytest
from aiohttp import web

from recommender.interests.expansion import Expansion
from recommender.interests.hybrid import HybridSearch
from recommender.interests.language_model import LanguageModel
from tests.support.factories.catalogues import ENCODER, scope_of, topical_texts
from tests.support.web_server import WebServer

PATH = "/v1/chat/completions"
KEY = "sk-not-for-logs"

pytestmark = pytest.mark.parametrize("vector_each", [False, True], ids=["B", "B+A"])


@pytest.fixture(scope="module")
def scope():
    return scope_of(topical_texts())


@pytest.fixture
async def server():
    async with WebServer() as server:
        yield server


@pytest.fixture
def read(server, scope, vector_each):
    async def read(*phrases, seconds=10, times=1):
        model = LanguageModel(server.url("/v1/"), "small", KEY, seconds)
        expansion = Expansion(ENCODER, model, HybridSearch(ENCODER), vector_each=vector_each)
        for _ in range(times):
            await asyncio.to_thread(expansion.prepare, phrases)
        return expansion.relevance(phrases, scope)

    return read


def completion(content):
    return json.dumps({"choices": [{"message": {"content": content}}]})


def is_default(found, scope):
    (default,) = HybridSearch(ENCODER).relevance(["space"], scope)
    return np.array_equal(found.score, default.score)


async def test_subtopics_rank_the_posts(server, read, scope, vector_each):
    subtopics = {"space": ["comet", "orbit"], "cooking": ["soup"]}

    async def answer(request):
        interest = (await request.json())["messages"][-1]["content"]
        return web.Response(text=completion(f"```json\n{json.dumps(subtopics[interest])}\n```"))

    server.handle(PATH, answer)
    found = await read("space", "cooking")

    texts = subtopics.values() if vector_each else [["space, cooking, comet, orbit, soup"]]
    for one, asked in zip(found, texts, strict=True):
        cosines = (ENCODER.phrases(asked) @ scope.catalogue.space.raw.T).max(axis=0)
        assert np.corrcoef(one.score, cosines)[0, 1] == pytest.approx(1)
        assert one.drift > 0
    assert sum(one.matches.sum() for one in found) == 20


async def test_an_invented_subtopic_is_dropped(server, read, scope):
    server.serve(PATH, completion('["comet"]'))
    (faithful,) = await read("space")
    server.serve(PATH, completion('["comet", "soup and dough"]'))
    (embellished,) = await read("space")
    assert np.array_equal(embellished.score, faithful.score)
    assert not is_default(faithful, scope)


@pytest.mark.parametrize(
    "body",
    [
        completion('["soup and dough"]'),
        completion("Space is big."),
        completion('["comet", '),
        completion('[1, null, ["comet"], " "]'),
        completion(json.dumps(["comet " * 100])),
        completion(None),
        '{"choices": []}',
        "[]",
        "<html>",
    ],
    ids=lambda body: body[-30:],
)
async def test_nonsense_falls_back_to_the_default(server, read, scope, body):
    server.serve(PATH, body)
    assert is_default(*await read("space"), scope)


async def test_an_error_falls_back_and_is_not_asked_again(server, read, scope, caplog):
    server.serve(PATH, completion('["comet"]'), status=503)
    assert is_default(*await read("space", times=2), scope)
    assert len(server.requests) == 1
    assert "503" in caplog.text


async def test_an_answer_that_trickles_in_meets_the_deadline(server, read, scope, caplog):
    async def answer(request):
        response = web.StreamResponse()
        await response.prepare(request)
        for _ in range(100):
            await response.write(b" ")
            await asyncio.sleep(0.02)
        await response.write(completion('["comet"]').encode())
        return response

    server.handle(PATH, answer)
    assert is_default(*await read("space", seconds=0.3), scope)
    assert "TimeoutError" in caplog.text


async def test_the_key_is_sent_and_never_logged(server, read, caplog):
    caplog.set_level(logging.DEBUG)
    server.serve(PATH, f"Incorrect API key: {KEY}", status=401)
    await read("space")
    assert server.requests[0].headers["Authorization"] == f"Bearer {KEY}"
    assert "401" in caplog.text
    assert KEY not in caplog.text + repr(LanguageModel(server.url(), "small", KEY))
