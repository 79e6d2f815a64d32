import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from winnow.domain.links import canonical_link
from winnow.ingest.addresses import find_addresses, is_telegram, normalise_address
from winnow.ingest.errors import Fault, SourceError

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=300)
PIECES = [*"/:@.?#%[]() \0я", "http://", "feed:", "www.", "a", ".com", ".рф", "xn--", "::1", "80"]
address_like = st.lists(st.sampled_from(PIECES)).map("".join)


@pytest.mark.parametrize(
    ("message", "addresses"),
    [
        ("https://a.test/rss?x=1&y=2", ["https://a.test/rss?x=1&y=2"]),
        ("добавь habr.com и lenta.ru/rss, пожалуйста", ["habr.com", "lenta.ru/rss"]),
        ("Habr.com,meduza.io.", ["Habr.com", "meduza.io"]),
        ("http://a.test/1,http://b.test/2", ["http://a.test/1", "http://b.test/2"]),
        ("(www.a.test/feed).", ["www.a.test/feed"]),
        ("«https://a.test/x»!", ["https://a.test/x"]),
        ("(see https://a.test/Go_(game))", ["https://a.test/Go_(game)"]),
        ("feed://a.test/x feed:https://b.test", ["feed://a.test/x", "feed:https://b.test"]),
        ("http://me:pw@127.0.0.1:8080/f", ["http://me:pw@127.0.0.1:8080/f"]),
        ("вотhttp://[::1]:81", ["http://[::1]:81"]),
        ("наука.рф t.me/news bbc.co.uk", ["наука.рф", "t.me/news", "bbc.co.uk"]),
    ],
)
def test_addresses_are_found_as_they_stand(message, addresses):
    assert find_addresses(message) == addresses


@pytest.mark.parametrize(
    "message",
    [
        "C++, C#, .NET, Node.js, 1С, R, Go",
        "ASP.NET, asp.net core, ASP.NET/C#, Math.NET, Node.js/React",
        "Web 3.0, socket.io, main.py, README.md, AI/ML, CI/CD",
        "me@habr.com, first.ru@mail.example.org, info.dev+x@a.com",
        "космос.История, т.е. наука, System.Net.Http",
    ],
)
def test_interests_and_mailboxes_are_not_addresses(message):
    assert find_addresses(message) == []


@pytest.mark.parametrize(
    ("typed", "normal"),
    [
        (" Habr.COM ", "https://habr.com/"),
        ("HTTP://A.test:80/Feed?Key=S#top", "http://a.test/Feed?Key=S"),
        ("https://Me:p%40ss@a.test.:443/f", "https://Me:p%40ss@a.test/f"),
        ("a.test:8080/f", "https://a.test:8080/f"),
        ("feed://a.test/f", "https://a.test/f"),
        ("feed:http://a.test/f", "http://a.test/f"),
        ("Пример.рф/я", "https://xn--e1afmkfd.xn--p1ai/%D1%8F"),
        ("http://[::1]:81", "http://[::1]:81/"),
    ],
)
def test_spellings_of_an_address_become_one(typed, normal):
    assert normalise_address(typed) == normal


@pytest.mark.parametrize(
    "typed",
    [
        *("", "two words", "http://", "http://a..test", "http://a.test:99999", "http://[::1"),
        *("ftp://a.test", "file:///feed.xml", "javascript:alert(1)", "mailto:me@a.test"),
        pytest.param("a.test/" + "x" * 2000, id="long"),
    ],
)
def test_what_is_not_a_web_address_is_refused(typed):
    with pytest.raises(SourceError) as refusal:
        normalise_address(typed)
    assert refusal.value.fault is Fault.INVALID_ADDRESS


def test_telegram_is_known_by_its_host():
    assert all(
        map(is_telegram, ["T.ME/s/x", "http://x.t.me.", "core.telegram.org", "telegram.dog"])
    )
    assert not any(map(is_telegram, ["chat.me", "t.me.a.test", "a.test/t.me", "t.me@a.test", ""]))


@seeded
@given(address_like)
def test_normalising_twice_changes_nothing(text):
    try:
        normal = normalise_address(text)
    except SourceError:
        return
    assert normal.startswith(("http://", "https://"))
    assert normalise_address(normal) == normal


@seeded
@given(address_like)
def test_found_addresses_can_be_cut_from_the_message(text):
    assert all(address and address in text for address in find_addresses(text))


@pytest.mark.parametrize(
    "link",
    [
        "http://www.A.test:80/я/?b=2&a=1",
        "https://a.test/%d1%8f?utm_source=x&a=1&b=2&fbclid=3",
        "https://a.test/я?a=1&b=2#utm_medium=rss",
    ],
)
def test_spellings_of_a_link_share_an_identity(link):
    assert canonical_link(link) == canonical_link("https://a.test/я?a=1&b=2")


def test_different_pages_keep_their_identities():
    endings = ["/p", "/P", "/p?id=1", "/p?id=2", "/p#one", "/p?q=%E0", "/p?q=%E1", ":81/p", ":x/p"]
    assert len({canonical_link(f"https://a.test{ending}") for ending in endings}) == len(endings)
