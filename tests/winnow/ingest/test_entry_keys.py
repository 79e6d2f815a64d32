from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.web_server import rss
from winnow.ingest.parse.feeds import parse_feed

HOME, ONE, TWO = "https://a.test/", "https://a.test/1", "https://a.test/2"


def item(guid=None, link=None, title=None, text=None):
    return {"guid": guid, "link": link, "title": title, "description": text}


def count_posts(*polls):
    """How many posts a store ends with, if an entry that shares any key is not new."""
    seen, posts = set(), 0
    for items in polls:
        for entry in parse_feed(rss("Feed", items), now=datetime(2026, 1, 1, tzinfo=UTC)).entries:
            posts += seen.isdisjoint(entry.keys)
            seen.update(entry.keys)
    return posts


SAME = {
    "new guid": (item("a", ONE, "A", "x"), item("b", ONE, "A", "y")),
    "new link": (item("a", ONE, "A"), item("a", TWO, "A")),
    "new link under a permalink guid": (item(ONE, ONE, "A"), item(ONE, TWO, "A")),
    "new tracking": (item(None, ONE, "A"), item(None, f"{ONE}?utm_source=x", "A")),
    "edited title": (item("a", ONE, "A"), item("a", ONE, "B")),
    "edited title, no guid": (item(None, ONE, "A"), item(None, ONE, "B")),
    "edited title, no link": (item("a", None, "A"), item("a", None, "B")),
    "edited untitled item": (item("a", ONE, None, "x"), item("a", ONE, None, "y")),
    "text alone": (item(text="x"), item(text="x")),
}
DIFFERENT = {
    "one guid": (item("a", ONE, "A"), item("a", TWO, "B")),
    "one title": (item("a", ONE, "A"), item("b", TWO, "A")),
    "one link": (item("a", ONE, "A"), item("b", ONE, "B")),
    "home page link": (item(None, HOME, "A"), item(None, HOME, "B")),
    "untitled, one link": (item("a", ONE, None, "x"), item("b", ONE, None, "y")),
    "untitled, one guid": (item("a", ONE, None, "x"), item("a", TWO, None, "y")),
    "one title, no link": (item(None, None, "A", "x"), item(None, None, "A", "y")),
    "guid alone": (item("a"), item("b")),
}


@pytest.mark.parametrize("change", SAME)
def test_a_changed_item_stays_one_post(change):
    before, after = SAME[change]
    assert count_posts([before], [after]) == 1


def test_a_repeat_within_a_document_is_one_post():
    assert count_posts(SAME["new guid"]) == 1


@pytest.mark.parametrize("likeness", DIFFERENT)
def test_similar_items_stay_two_posts(likeness):
    first, second = DIFFERENT[likeness]
    assert count_posts([first], [second]) == count_posts([first, second]) == 2


@pytest.mark.parametrize(
    "make",
    [
        lambda n: item(None, ONE, f"Post {n}"),
        lambda n: item("a", ONE, f"Post {n}"),
        lambda n: item("a", None, f"Post {n}"),
        lambda n: item("a", f"{ONE}/{n}", "Daily"),
        lambda n: item("a", ONE, None, f"Note {n}"),
        lambda n: item(None, HOME, "Status", f"Note {n}"),
    ],
)
def test_feeds_that_repeat_a_link_or_guid_lose_nothing(make):
    assert count_posts(*([make(n), make(n + 1)] for n in range(4))) == 5


def test_an_item_that_leaves_and_returns_is_one_post():
    a, b = item("a", ONE, "A"), item("b", TWO, "B")
    assert count_posts([a, b], [b], [a, b]) == 2


items = st.builds(
    item,
    st.sampled_from([None, "a", "b", ONE]),
    st.sampled_from([None, HOME, ONE, TWO]),
    st.sampled_from([None, "A", "B"]),
    st.sampled_from([None, "x", "y"]),
)


@settings(derandomize=True, database=None, deadline=None)
@given(st.lists(items, max_size=6))
def test_a_seen_item_is_never_new_whatever_its_neighbours(document):
    assert count_posts(document, *([one] for one in document)) == count_posts(document)
