"""Whatever is fetched here leads to the test's own server, so a broken guard harms nobody."""

import socket
from ipaddress import ip_address

import pytest

from tests.support.web_server import WebServer, rss
from winnow.domain.errors import WinnowError
from winnow.ingest.errors import Fault, SourceError
from winnow.ingest.http.ssrf import AddressGuard, is_public

FEED = rss("Inside", [])


@pytest.mark.parametrize(
    "address",
    [
        *("127.0.0.1", "0.0.0.0", "10.1.2.3", "172.16.0.1", "192.168.0.1", "169.254.0.1"),
        *("100.64.0.1", "192.0.0.100", "224.0.0.1", "255.255.255.255"),
        *("::", "::1", "fe80::1", "fec0::1", "fd00::1", "ff0e::1", "::10.0.0.1", "2001::1"),
        *("::ffff:10.0.0.1", "64:ff9b::10.0.0.1", "64:ff9b:1::1", "2002:a00:1::"),
    ],
)
def test_special_addresses_are_not_public(address):
    assert not is_public(ip_address(address))


@pytest.mark.parametrize("address", ["1.2.3.4", "2a00::1", "::ffff:1.2.3.4", "64:ff9b::1.2.3.4"])
def test_ordinary_addresses_are_public(address):
    assert is_public(ip_address(address))


async def test_one_private_answer_refuses_the_host(dns):
    dns.update({"public.test": ["1.2.3.4"], "mixed.test": ["1.2.3.4", "127.0.0.1"]})
    assert await AddressGuard([]).resolve("public.test", 80) == ["1.2.3.4"]
    with pytest.raises(SourceError, match="private network"):
        await AddressGuard([]).resolve("mixed.test", 80)


@pytest.mark.parametrize(
    "host", ["127.0.0.1", "inside.test", "127.1", "2130706433", "0x7f.1", "[::ffff:127.0.0.1]"]
)
async def test_no_spelling_reaches_a_private_server(web, make_fetcher, dns, host):
    dns["inside.test"] = ["127.0.0.1"]
    async with make_fetcher(allowed=[]) as fetcher:
        with pytest.raises(SourceError) as refusal:
            await fetcher.poll(web.url("/feed", host), None)
    assert (refusal.value.fault, web.requests) == (Fault.PRIVATE_ADDRESS, [])


async def test_neither_a_redirect_nor_a_page_leads_inside(web, make_fetcher):
    async with WebServer() as inside, make_fetcher(allowed=[f"127.0.0.1:{web.port}"]) as fetcher:
        web.redirect("/moved", inside.url())
        web.serve("/", f'<html><link rel=alternate type=application/rss+xml href="{inside.url()}">')
        with pytest.raises(SourceError, match="private network"):
            await fetcher.poll(web.url("/moved"), None)
        with pytest.raises(SourceError, match="not an RSS"):
            await fetcher.discover(web.url("/"))
    assert inside.requests == []


async def test_the_checked_answer_is_the_one_connected_to(web, fetcher, dns, monkeypatch):
    dns["once.test"] = ["127.0.0.1"]
    lookup = socket.getaddrinfo

    def answer_once(*arguments):
        answers = lookup(*arguments)
        dns.clear()
        return answers

    monkeypatch.setattr(socket, "getaddrinfo", answer_once)
    web.serve("/feed", FEED)
    assert (await fetcher.poll(web.url("/feed", "once.test"), None)).feed.title == "Inside"


@pytest.mark.parametrize(
    ("allowance", "answer"),
    [
        *(
            (entry, "10.0.0.1")
            for entry in ("NAS.test", "nas.test:80", "10.0.0.1", "10.0.0.0/8:80")
        ),
        *((entry, "fd00::1") for entry in ("fd00::1", "fd00::/8", "[fd00::1]:80")),
    ],
)
async def test_an_allowance_opens_only_what_it_names(dns, allowance, answer):
    dns.update({"nas.test": [answer], "other.test": ["192.168.0.1"]})
    guard = AddressGuard([allowance])
    assert await guard.resolve("nas.test", 80) == [answer]
    with pytest.raises(SourceError, match="private network"):
        await guard.resolve("other.test", 80)


@pytest.mark.parametrize("allowance", ["http://nas.test", "10.0.0.0/99", "*.test"])
def test_a_malformed_allowance_is_explained(allowance):
    with pytest.raises(WinnowError, match="CIDR"):
        AddressGuard([allowance])


async def test_telegram_is_refused_also_after_a_redirect(web, fetcher, dns):
    dns["t.me"] = ["127.0.0.1"]
    web.redirect("/moved", web.url("/s/news", "t.me"))
    for address in (web.url("/s/news", "t.me"), web.url("/moved")):
        with pytest.raises(SourceError) as refusal:
            await fetcher.discover(address)
        assert refusal.value.fault is Fault.TELEGRAM
    assert [seen.path for seen in web.requests] == ["/moved"]
