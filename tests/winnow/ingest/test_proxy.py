import ssl
from ipaddress import ip_address

import pytest
import trustme

from tests.support import proxy_server
from tests.support.web_server import WebServer, rss
from winnow.ingest.errors import Fault, SourceError
from winnow.ingest.http import ssrf, transport
from winnow.ingest.http.proxy import Proxy

FEED = rss("News", [{"title": "One"}])
PUBLIC = "127.0.0.2"


@pytest.fixture(autouse=True)
def one_public_address(monkeypatch):
    """Nothing listens there, so only the proxy leads from it to the test's server."""
    for module in (ssrf, transport):
        monkeypatch.setattr(module, "is_public", lambda address: address == ip_address(PUBLIC))


@pytest.fixture(params=["http", "socks5"])
def scheme(request):
    return request.param


@pytest.fixture
async def secure_web(tmp_path, monkeypatch):
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("news.test").configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    async with WebServer(context) as server:
        server.serve("/feed", FEED)
        yield server


async def fault_of(fetcher, address):
    with pytest.raises(SourceError) as raised:
        await fetcher.poll(address, None)
    return raised.value.fault


async def test_plain_http_is_tunnelled_to_the_checked_address(web, make_fetcher, dns, scheme):
    dns["news.test"] = [PUBLIC]
    web.serve("/feed", FEED)
    async with (
        proxy_server.Proxy(web.url(), scheme, alias=PUBLIC) as proxy,
        make_fetcher((), Proxy(proxy.url)) as fetcher,
    ):
        assert (await fetcher.poll(web.url("/feed", "news.test"), None)).feed.title == "News"
    assert web.requests[0].headers["Host"] == f"news.test:{web.port}"


@pytest.mark.parametrize("answers", [[PUBLIC], ["198.18.0.7"], None])
async def test_https_works_whatever_the_local_dns_lacks(
    secure_web, make_fetcher, dns, scheme, answers
):
    dns.update({"news.test": answers} if answers else {})
    async with (
        proxy_server.Proxy(secure_web.url(), scheme, alias="news.test") as proxy,
        make_fetcher((), Proxy(proxy.url)) as fetcher,
    ):
        assert (await fetcher.poll(secure_web.url("/feed", "news.test"), None)).feed.entries


async def test_a_name_that_the_proxy_leads_elsewhere_gets_no_request(
    secure_web, make_fetcher, scheme
):
    async with (
        proxy_server.Proxy(secure_web.url(), scheme, alias="other.test") as proxy,
        make_fetcher((), Proxy(proxy.url)) as fetcher,
    ):
        assert await fault_of(fetcher, secure_web.url("/feed", "other.test")) is Fault.CERTIFICATE
    assert not secure_web.requests


async def test_private_addresses_never_reach_the_proxy(web, make_fetcher, dns, scheme):
    dns.update({"news.test": [PUBLIC], "intranet.test": ["127.0.0.1"]})
    web.redirect("/feed", web.url("/secret", "intranet.test"))
    async with (
        proxy_server.Proxy(web.url(), scheme, alias=PUBLIC) as proxy,
        make_fetcher((), Proxy(proxy.url)) as fetcher,
    ):
        for address in (web.url(), "https://intranet.test/", web.url("/feed", "news.test")):
            assert await fault_of(fetcher, address) is Fault.PRIVATE_ADDRESS
        for address in (web.url("/", "unknown.test"), "https://intranet/"):
            assert await fault_of(fetcher, address) is Fault.UNREACHABLE
    assert proxy.callers == 1


async def test_the_operators_own_hosts_are_reached_directly(web, make_fetcher, dns):
    dns["rss.lan.test"] = ["127.0.0.1"]
    web.serve("/feed", FEED)
    async with make_fetcher(["rss.lan.test"], Proxy("http://127.0.0.1:1")) as fetcher:
        assert (await fetcher.poll(web.url("/feed", "rss.lan.test"), None)).feed.entries


async def test_a_proxy_that_fails_is_named(web, make_fetcher, dns, scheme):
    dns["news.test"] = [PUBLIC]
    address = web.url("/feed", "news.test")
    async with proxy_server.Proxy(web.url(), scheme, alias=PUBLIC) as proxy:
        wrong = Proxy(proxy.url.replace(proxy_server.PASSWORD, "wrong"))
        async with make_fetcher((), wrong) as fetcher:
            assert await fault_of(fetcher, address) is Fault.PROXY
            proxy.is_up = False
            assert await fault_of(fetcher, address) is Fault.PROXY
    async with make_fetcher((), wrong) as fetcher:
        assert await fault_of(fetcher, address) is Fault.PROXY


async def test_a_tunnels_fake_address_is_named(fetcher, dns):
    dns["news.test"] = ["198.18.0.7"]
    assert await fault_of(fetcher, "https://news.test/") is Fault.FAKE_ADDRESS
    assert await fault_of(fetcher, "https://198.18.0.7/") is Fault.PRIVATE_ADDRESS
