import asyncio
import gzip
import logging
import ssl
import traceback
import tracemalloc
import zlib
from datetime import timedelta

import pytest
import trustme
from aiohttp.web import Response

from tests.support.web_server import WebServer, rss
from winnow.ingest.errors import Fault, SourceError
from winnow.ingest.http.host_limiter import OWN_HOST_REQUESTS

FEED = rss("Луна", [{"title": "One", "link": "/1"}])
MODIFIED = "Thu, 19 Mar 2026 10:00:00 GMT"
GZIP = {"Content-Encoding": "gzip"}


@pytest.fixture
def unlisted(web, dns):
    """Addresses under a name that the operator has not listed, which is treated as a stranger's."""
    dns["stranger.test"] = ["127.0.0.1"]
    return lambda path: web.url(path, "stranger.test")


async def failure(fetching):
    with pytest.raises(SourceError) as raised:
        await fetching
    return raised.value


async def test_an_unchanged_feed_is_not_sent_again(web, fetcher):
    web.serve("/feed", FEED, headers={"ETag": '"1"', "Last-Modified": MODIFIED})
    first = await fetcher.poll(web.url("/feed"), None)
    second = await fetcher.poll(first.address, first.validators)
    assert first.feed.entries[0].url == web.url("/1")
    assert (second.feed, second.validators) == (None, first.validators)
    assert web.requests[1].headers["If-Modified-Since"] == MODIFIED


async def test_a_feed_without_validators_is_read_only_when_it_changes(web, fetcher):
    web.serve("/feed", FEED)
    first = await fetcher.poll(web.url("/feed"), None)
    assert (await fetcher.poll(first.address, first.validators)).feed is None
    web.serve("/feed", FEED.replace(b"One", b"Two"))
    assert (await fetcher.poll(first.address, first.validators)).feed.entries[0].title == "Two"


async def test_an_etag_that_cannot_be_sent_back_is_dropped(web, fetcher):
    web.serve("/feed", FEED, headers={"ETag": '"ё"'})
    assert (await fetcher.poll(web.url("/feed"), None)).validators.etag is None


async def test_gzip_and_the_http_charset_are_honoured(web, fetcher):
    body = gzip.compress("<rss><channel><title>Луна</title></channel></rss>".encode("cp1251"))
    web.serve("/feed", body, content_type="text/xml; charset=windows-1251", headers=GZIP)
    assert (await fetcher.poll(web.url("/feed"), None)).feed.title == "Луна"


@pytest.mark.parametrize(
    ("first", "second", "address"), [(301, 308, "/c"), (301, 302, "/b"), (307, 301, "/a")]
)
async def test_only_permanent_redirects_move_a_feed(web, fetcher, first, second, address):
    web.redirect("/a", "/b", first)
    web.redirect("/b", web.url("/c#top"), second)
    web.serve("/c", FEED)
    fetched = await fetcher.poll(web.url("/a"), None)
    assert (fetched.address, fetched.lands_on) == (web.url(address), web.url("/c"))


@pytest.mark.parametrize(
    ("to", "fault"),
    [
        ("/a", Fault.TOO_MANY_REDIRECTS),
        ("ftp://a.test/feed", Fault.INVALID_ADDRESS),
        ("http://[broken", Fault.INVALID_ADDRESS),
        ("http://unknown.test/", Fault.UNREACHABLE),
    ],
)
async def test_a_bad_redirect_is_named(web, fetcher, to, fault):
    web.redirect("/a", to)
    assert (await failure(fetcher.poll(web.url("/a"), None))).fault is fault


async def test_credentials_stay_within_their_origin(web, fetcher):
    async with WebServer() as other:
        web.redirect("/a", web.url("/b"))
        web.redirect("/b", other.url("/c"))
        other.serve("/c", FEED)
        fetched = await fetcher.poll(web.url("/a", host="me:p%40ss@127.0.0.1"), None)
    assert [seen.headers["Authorization"] for seen in web.requests] == ["Basic bWU6cEBzcw=="] * 2
    assert "Authorization" not in other.requests[0].headers
    assert fetched.address == other.url("/c")


async def test_no_cookie_is_kept_and_no_proxy_is_used(web, make_fetcher, monkeypatch):
    web.serve("/feed", FEED, headers={"Set-Cookie": "id=1"})
    async with WebServer() as proxy:
        monkeypatch.setenv("http_proxy", proxy.url())
        monkeypatch.setenv("no_proxy", "")
        async with make_fetcher() as fetcher:
            await fetcher.poll(web.url("/feed"), None)
            await fetcher.poll(web.url("/feed"), None)
    assert proxy.requests == []
    assert "Cookie" not in web.requests[1].headers
    assert web.requests[1].headers["User-Agent"].startswith("Winnow")


@pytest.mark.parametrize(
    ("status", "header", "wait"),
    [
        (429, "120", timedelta(minutes=2)),
        (503, "Fri, 20 Mar 2026 13:00:00 GMT", timedelta(hours=1)),
        (503, MODIFIED, timedelta(0)),
        (429, "9" * 30, timedelta(days=1)),
        (500, "soon", None),
        (304, "", None),
    ],
)
async def test_an_error_tells_its_status_and_when_to_retry(web, fetcher, status, header, wait):
    web.serve("/feed", "", status=status, headers={"Retry-After": header})
    error = await failure(fetcher.poll(web.url("/feed"), None))
    assert (error.fault, error.status, error.retry_after) == (Fault.HTTP_STATUS, status, wait)
    assert f"HTTP {status}" in str(error)


@pytest.mark.parametrize("body", [b"not gzip", gzip.compress(FEED)[:-20]], ids=["false", "cut"])
async def test_a_broken_body_is_not_taken_for_the_feed(web, fetcher, body):
    web.serve("/feed", body, headers=GZIP)
    assert (await failure(fetcher.poll(web.url("/feed"), None))).fault is Fault.UNREACHABLE


async def test_size_is_limited_before_and_after_decompression(web, make_fetcher):
    web.serve("/plain", b" " * 100_001)
    web.serve("/bomb", gzip.compress(b" " * 30_000_000), headers=GZIP)
    async with make_fetcher(max_bytes=100_000) as fetcher:
        assert (await failure(fetcher.poll(web.url("/plain"), None))).fault is Fault.TOO_LARGE
        tracemalloc.start()
        error = await failure(fetcher.poll(web.url("/bomb"), None))
        _, peak = tracemalloc.get_traced_memory()
        tracemalloc.stop()
    assert error.fault is Fault.TOO_LARGE
    assert peak < 5_000_000


@pytest.mark.parametrize(
    ("encoding", "compress", "fault"),
    [
        ("deflate", zlib.compress, Fault.TOO_LARGE),
        ("X-Gzip", gzip.compress, Fault.TOO_LARGE),
        ("gzip, gzip", lambda body: gzip.compress(gzip.compress(body)), Fault.NOT_A_FEED),
        ("br", gzip.compress, Fault.NOT_A_FEED),
        ("zstd", gzip.compress, Fault.NOT_A_FEED),
    ],
)
async def test_other_encodings_are_bounded_or_left_packed(
    web, make_fetcher, encoding, compress, fault
):
    web.serve("/bomb", compress(FEED + b" " * 1_000_000), headers={"Content-Encoding": encoding})
    async with make_fetcher(max_bytes=100_000) as fetcher:
        assert (await failure(fetcher.poll(web.url("/bomb"), None))).fault is fault


async def test_a_server_that_never_finishes_holds_up_no_other(web, fetcher):
    web.hang("/stuck")
    stuck = asyncio.create_task(fetcher.poll(web.url("/stuck"), None))
    async with WebServer() as other:
        other.serve("/feed", FEED)
        assert (await fetcher.poll(other.url("/feed"), None)).feed.title == "Луна"
    assert not stuck.done()
    stuck.cancel()
    await asyncio.wait([stuck])


async def test_the_deadline_ends_a_poll_but_spares_the_one_waiting_behind(
    web, make_fetcher, unlisted
):
    web.hang("/stuck")
    web.serve("/feed", FEED)
    async with make_fetcher(seconds=1) as fetcher:
        error, fetched = await asyncio.gather(
            failure(fetcher.poll(unlisted("/stuck"), None)), fetcher.poll(unlisted("/feed"), None)
        )
    assert (error.fault, fetched.feed.title) == (Fault.TIMEOUT, "Луна")


async def test_a_host_gets_one_request_at_a_time(web, fetcher, unlisted):
    events = []

    async def slowly(request):
        events.append("start")
        await asyncio.sleep(0.02)
        events.append("end")
        return Response(body=FEED)

    web.handle("/feed", slowly)
    await asyncio.gather(*(fetcher.poll(unlisted("/feed"), None) for _ in range(3)))
    assert events == ["start", "end"] * 3


async def test_a_listed_host_gets_a_few_requests_at_once_and_no_gap(web, make_fetcher):
    together = asyncio.Barrier(OWN_HOST_REQUESTS)
    under_way = []

    async def when_all_have_come(request):
        under_way.append(together.n_waiting + 1)
        await together.wait()
        return Response(body=FEED)

    web.handle("/feed", when_all_have_come)
    async with make_fetcher(host_gap_seconds=3600) as fetcher, asyncio.timeout(30):
        polls = (fetcher.poll(web.url("/feed"), None) for _ in range(2 * OWN_HOST_REQUESTS))
        await asyncio.gather(*polls)
    assert under_way == [*range(1, OWN_HOST_REQUESTS + 1)] * 2


async def test_the_gap_separates_polls_and_not_redirects(web, make_fetcher, unlisted):
    web.redirect("/a", "/feed")
    web.serve("/feed", FEED)
    async with make_fetcher(host_gap_seconds=3600) as fetcher:
        await fetcher.poll(unlisted("/a"), None)
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(fetcher.poll(unlisted("/feed"), None), 0.1)
    assert len(web.requests) == 2


async def test_a_secret_address_reaches_neither_errors_nor_logs(web, fetcher, caplog):
    caplog.set_level(logging.INFO)
    web.serve("/page", "<error>unknown key hunter2 in the request</error>")
    web.redirect("/moved", "http://a.test:hunter2/")
    for path in ("/page", "/moved", "/missing"):
        address = web.url(f"{path}?key=hunter2", host="me:hunter2@127.0.0.1")
        error = await failure(fetcher.poll(address, None))
        assert "hunter2" not in "".join(traceback.format_exception(error)) + caplog.text


async def test_certificates_are_checked_against_the_name(make_fetcher, dns, monkeypatch):
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("a.test").configure_cert(context)
    dns["a.test"] = dns["b.test"] = ["127.0.0.1"]
    with authority.cert_pem.tempfile() as trusted:
        monkeypatch.setenv("SSL_CERT_FILE", trusted)
        async with WebServer(context) as web, make_fetcher() as fetcher:
            web.serve("/feed", FEED)
            await fetcher.poll(web.url("/feed", host="a.test"), None)
            error = await failure(fetcher.poll(web.url("/feed", host="b.test"), None))
    assert error.fault is Fault.CERTIFICATE
    assert [seen.headers["Host"] for seen in web.requests] == [f"a.test:{web.port}"]
