import pytest

from tests.support.web_server import rss
from winnow.ingest.errors import Fault, SourceError

FEED = rss("Posts", [{"title": "One"}])


def page(*feeds):
    links = "".join(f'<LINK rel=Alternate type="application/atom+xml" href="{f}">' for f in feeds)
    return f'<!doctype html><link rel="alternate" hreflang="en" href="/en">{links}<p>Привет'


async def test_a_feed_is_its_own_discovery(web, fetcher):
    web.serve("/posts", FEED, content_type="text/html")
    assert (await fetcher.discover(web.url("/posts"))).address == web.url("/posts")
    assert len(web.requests) == 1


async def test_a_page_leads_to_its_first_working_feed_of_posts(web, fetcher):
    web.redirect("/", "/blog/", 302)
    web.serve("/blog/", page("/comments", "javascript:x", "gone", "all?a=1&amp;b=2"), "text/html")
    web.serve("/comments", rss("Comments", []))
    web.serve("/blog/all", FEED)
    fetched = await fetcher.discover(web.url("/"))
    assert (fetched.feed.title, fetched.address) == ("Posts", web.url("/blog/all?a=1&b=2"))


@pytest.mark.parametrize("path", ["/blog/feed", "/rss", "/index.xml"])
async def test_the_usual_places_are_tried(web, fetcher, path):
    web.serve("/blog", page(), "text/html")
    web.serve(path, FEED)
    assert (await fetcher.discover(web.url("/blog"))).address == web.url(path)


@pytest.mark.parametrize("body", [page(), ""])
async def test_a_site_without_a_feed_is_not_a_feed(web, fetcher, body):
    web.serve("/", body, "text/html")
    with pytest.raises(SourceError) as refusal:
        await fetcher.discover(web.url("/"))
    assert refusal.value.fault is Fault.NOT_A_FEED


async def test_a_poll_does_not_go_looking(web, fetcher):
    web.serve("/", page("/feed"), "text/html")
    web.serve("/feed", FEED)
    with pytest.raises(SourceError, match="not an RSS"):
        await fetcher.poll(web.url("/"), None)


async def test_the_search_stops_when_the_site_asks(web, fetcher):
    web.serve("/", page(), "text/html")
    web.serve("/feed", "", status=429)
    with pytest.raises(SourceError, match="429"):
        await fetcher.discover(web.url("/"))
    assert [seen.path for seen in web.requests] == ["/", "/feed"]
