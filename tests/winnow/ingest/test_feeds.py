import json
from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.web_server import rss
from winnow.domain.posts import MAX_TEXT_CHARS, MAX_TITLE_CHARS
from winnow.ingest.errors import Fault, SourceError
from winnow.ingest.parse.feeds import MAX_ELEMENTS, MAX_ITEMS, Feed, parse_feed
from winnow.ingest.parse.text import clean_text

NOW = datetime(2026, 3, 20, 12, tzinfo=UTC)
CROWDED_TAG = "<a " + " ".join(f'a{n}=""' for n in range(50_000)) + "/>"
seeded = settings(derandomize=True, database=None, deadline=None, max_examples=200)


def raw_rss(item, prologue=""):
    return f"{prologue}<rss><channel><title>Feed</title><item>{item}</item></channel></rss>"


def atom(entry, attributes=""):
    return f'<feed xmlns="http://www.w3.org/2005/Atom" {attributes}><entry>{entry}</entry></feed>'


def json_feed(**item):
    return json.dumps({"version": "https://jsonfeed.org/version/1.1", "items": [item]})


def only_entry(document, **options):
    content = document.encode() if isinstance(document, str) else document
    [entry] = parse_feed(content, now=NOW, **options).entries
    return entry


@pytest.mark.parametrize(
    "document",
    [
        raw_rss(
            "<title>Луна</title><link>https://a.test/1</link><description>Текст</description>"
            "<pubDate>Thu, 19 Mar 2026 13:00:00 MSK</pubDate>"
        ),
        atom(
            '<title>Луна</title><link rel="replies" href="https://a.test/c"/>'
            '<link href="https://a.test/1"/><summary>Текст</summary>'
            "<updated>2026-03-19T13:00:00+03:00</updated>"
        ),
        '<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" '
        'xmlns="http://purl.org/rss/1.0/" xmlns:dc="http://purl.org/dc/elements/1.1/"><item>'
        "<title>Луна</title><link>https://a.test/1</link><description>Текст</description>"
        "<dc:date>2026-03-19T10:00:00Z</dc:date></item></rdf:RDF>",
        json_feed(
            id=1,
            title="Луна",
            url="https://a.test/1",
            content_html="<p>Текст</p>",
            date_published="2026-03-19T10:00:00Z",
        ),
    ],
    ids=["rss", "atom", "rdf", "json"],
)
def test_every_format_gives_the_same_entry(document):
    entry = only_entry(document)
    assert (entry.title, entry.text, entry.url) == ("Луна", "Текст", "https://a.test/1")
    assert entry.published_at == datetime(2026, 3, 19, 10, tzinfo=UTC)


@pytest.mark.parametrize(
    ("written", "title"),
    [
        ("<![CDATA[&#1055;]]>", "П"),
        ("a &amp;#8211; b &#8211; c", "a – b – c"),
        ("a\x13b&#19;c", "abc"),
        ("vector&lt;int&gt; &amp; co", "vector<int> & co"),
        ("<![CDATA[vector<int> & co]]>", "vector<int> & co"),
        ("vector<int> & co", "vector<int> & co"),
        ("Why &lt;div&gt; is 1 < 2", "Why <div> is 1 < 2"),
        ("&lt;b&gt;Bold &lt;i&gt;news&lt;/i&gt;&lt;/b&gt;", "Bold news"),
        ("R&D&nbsp;&laquo;Луна&raquo;\n today", "R&D «Луна» today"),
    ],
)
def test_titles_read_as_their_authors_meant(written, title):
    entry = only_entry(raw_rss(f"<title>{written}</title><link>https://a.test/?a=1&copy=2</link>"))
    assert (entry.title, entry.url) == (title, "https://a.test/?a=1&copy=2")


@pytest.mark.parametrize("fault", ["<x:y>&#0;</x:y>", "<author>Ann<br>Lee</author>"])
def test_a_broken_item_does_not_damage_the_next(fault):
    document = raw_rss(f"{fault}</item><item><description>&lt;p&gt;R&amp;D</description>")
    assert parse_feed(document.encode(), now=NOW).entries[1].text == "R&D"


def test_a_feeds_name_stays_intact():
    assert parse_feed(rss("vector<int> & co", []), now=NOW) == Feed("vector<int> & co", [])


@pytest.mark.parametrize(
    ("body", "text"),
    [
        ("<p>One\n<b>bo</b>ld</p><p>Two<br>lines&nbsp;&amp;</p>", "One bold\n\nTwo\nlines &"),
        ("<ul><li>a<li>b</ul><table><tr><td>1<td>2</table>", "a\nb\n\n1 2"),
        ("<style>p{}</style>Seen<script>no()</script> <!-- no -->too", "Seen too"),
        ("<pre>a\nb&lt;int&gt;</pre>", "a\nb<int>"),
        ("Plain vector<int>\nif a < b", "Plain vector<int>\nif a < b"),
        ("<!-- nothing -->", ""),
        pytest.param(f"<p>{'я&amp;' * 5_000}</p>end", "я&" * 5_000 + "\n\nend", id="long"),
    ],
)
def test_bodies_become_plain_text(body, text):
    assert only_entry(rss("Feed", [{"description": body}])).text == text


@pytest.mark.parametrize(
    "document",
    [
        raw_rss("<description><p>The whole story</p></description>"),
        atom("<summary>Short</summary><content>The whole story</content>"),
        atom("<summary>The whole story</summary><content>Short</content>"),
        atom('<summary type="xhtml"><div>The <b>whole</b> story</div></summary>'),
        atom('<content type="xhtml"><div><style>p{}</style>The whole story</div></content>'),
        atom(
            '<m:group><m:content url="https://a.test/v"/>'
            "<m:description>The whole story</m:description></m:group>",
            'xmlns:m="http://search.yahoo.com/mrss/"',
        ),
        json_feed(title=None, content_text="The\0 whole\ud800 story"),
    ],
)
def test_the_fullest_text_is_taken_wherever_it_is(document):
    assert only_entry(document).text == "The whole story"


def test_long_fields_are_cut_to_the_limits():
    entry = only_entry(rss("Feed", [{"title": "я" * 9_000, "description": "я" * 90_000}]))
    assert (len(entry.title), len(entry.text)) == (MAX_TITLE_CHARS, MAX_TEXT_CHARS)


@pytest.mark.parametrize(
    ("link", "url"),
    [
        ("/posts/1", "https://a.test/posts/1"),
        ("my post", "https://a.test/blog/my%20post"),
        ("#one", "https://a.test/blog/feed#one"),
        ("//b.test/1", "https://b.test/1"),
        ("javascript:alert(1)", None),
        ("http://[broken", None),
        ("", None),
    ],
)
def test_links_are_absolute_and_inherit_no_secret(link, url):
    address = "https://me:secret@a.test/blog/feed?key=secret"
    assert only_entry(rss("Feed", [{"link": link}]), address=address).url == url


def test_a_file_resolves_links_by_what_it_says_of_itself():
    with_home = (
        "<rss><channel><link>https://a.test</link><item><link>1</link></item></channel></rss>"
    )
    assert only_entry(with_home).url == "https://a.test/1"
    with_base = atom('<link href="1"/>', 'xml:base="https://a.test/b/"').replace(
        "<entry>", "<title>Feed</title><entry>"
    )
    assert only_entry(with_base).url == "https://a.test/b/1"
    assert only_entry(raw_rss("<link>/1</link>")).url is None


@pytest.mark.parametrize(
    ("item", "date"),
    [
        ({"pubDate": "Thu, 01 Jan 2099 00:00:00 GMT"}, None),
        ({"pubDate": "Thu, 01 Jan 1970 00:00:00 GMT"}, None),
        ({"pubDate": "Fri, 20 Mar 2026 12:05:00 GMT"}, NOW),
        ({"pubDate": "soon"}, None),
        ({"guid": "2020"}, None),
        ({}, None),
    ],
)
def test_only_believable_dates_are_kept(item, date):
    assert only_entry(rss("Feed", [item])).published_at == date


@pytest.mark.parametrize(
    ("declared", "saved", "charset"),
    [
        ("windows-1251", "cp1251", None),
        ("KOI8-R", "koi8-r", "utf-8"),
        (None, "cp1251", "windows-1251"),
        (None, "utf-8", "nonsense"),
        ("windows-1251", "utf-8-sig", None),
        ("utf-8", "utf-16", None),
        ("UTF-16", "utf-8", None),
    ],
)
def test_encodings_and_leading_blank_lines_change_nothing(declared, saved, charset):
    declaration = f'<?xml version="1.0" encoding="{declared}"?>' if declared else ""
    document = raw_rss("<title>Ёжик</title>", f"\r\n\r\n{declaration}\r\n")
    assert only_entry(document.encode(saved), charset=charset).title == "Ёжик"


@pytest.mark.parametrize(
    "content",
    [
        *(b"", b"http://127.0.0.1:1/", b"\x89PNG\r\n", b"<!doctype html><p>Hi", b"<opml/>"),
        *(b'{"error": 1}', b'{"items": [1]}'),
        pytest.param(b'{"items":' + b"[" * 100_000, id="deep"),
    ],
)
def test_anything_else_is_not_a_feed(content):
    with pytest.raises(SourceError) as refusal:
        parse_feed(content, now=NOW)
    assert refusal.value.fault is Fault.NOT_A_FEED


def test_entities_are_neither_expanded_nor_loaded(tmp_path):
    private = tmp_path / "private.txt"
    private.write_text("secret")
    bomb = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
    doctype = f'<!DOCTYPE rss [<!ENTITY e0 "x">{bomb}<!ENTITY file SYSTEM "{private.as_uri()}">]>'
    document = raw_rss("<title>&e9; &file;</title>", f'<?xml version="1.0"?>{doctype}')
    assert only_entry(document).title == "&e9; &file;"


@pytest.mark.parametrize(
    "rest",
    [
        "<a>" * 50_000 + "</a>" * 50_000,
        f"<description><![CDATA[{'<div>' * 50_000}{'</p>' * 50_000}]]></description>",
        CROWDED_TAG,
        f"<description><![CDATA[{CROWDED_TAG}]]></description>",
    ],
    ids=["deep xml", "deep html", "xml attributes", "html attributes"],
)
def test_monstrous_markup_is_harmless(rest):
    assert only_entry(raw_rss(f"<title>Kept</title>{rest}")).title == "Kept"


@pytest.mark.parametrize(("tag", "limit"), [("<item/>", MAX_ITEMS), ("<a/>", MAX_ELEMENTS)])
def test_a_feed_past_the_limits_is_refused(tag, limit):
    with pytest.raises(SourceError, match=f"too large .* {limit:,}"):
        parse_feed(f"<rss><channel>{tag * (limit + 1)}</channel></rss>".encode(), now=NOW)


FRAGMENTS = [
    *("<", ">", "&", "\0", "я", " ", "&#xD800;", "&#0;", "&#99999999999;", "<![CDATA[", "]]>"),
    *("<!--", "-->", "<?x?>", "http://a.test/", "2020-01-01", "&lt;p>", "</item><item>"),
    *(f"<{end}{tag}>" for tag in ("title", "link", "guid", "description") for end in ("", "/")),
]
json_values = st.recursive(
    st.none() | st.integers() | st.text(st.characters(), max_size=5),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.just("name"), inner),
    max_leaves=3,
)
JSON_FIELDS = ["id", "title", "url", "content_html", "content_text", "date_published", "author"]


@seeded
@given(
    st.lists(st.sampled_from(FRAGMENTS)).map("".join).map(raw_rss)
    | st.dictionaries(st.sampled_from(JSON_FIELDS), json_values).map(lambda i: json_feed(**i))
)
def test_damaged_feeds_give_clean_entries_or_a_refusal(document):
    try:
        feed = parse_feed(document.encode(), now=NOW, address="https://a.test/feed")
    except SourceError:
        return
    for entry in feed.entries:
        assert entry.keys
        assert b"\0" not in f"{entry.title}{entry.text}{entry.url}".encode()
        assert entry.url is None or entry.url.startswith(("http://", "https://"))


def test_clean_text_keeps_paragraphs_markup_and_emoji():
    dirty = "\ufeff a\0\ud800\t<b>\xa0&amp; \r\n\r\n\r\n👩\u200d🔧 и\u0306\u202e\n"
    assert clean_text(dirty) == "a <b> &amp;\n\n👩\u200d🔧 й"


@seeded
@given(st.text(st.characters()))
def test_cleaning_twice_changes_nothing(text):
    assert clean_text(clean_text(text)) == clean_text(text)


@pytest.mark.parametrize(
    "odd",
    [
        {"date_published": 1767225600},
        {"date_published": 1767225600000},
        {"date_published": "2026-01-01T00:00:00Z", "authors": ["x"], "author": "y", "tags": 3},
        {"date_modified": 1767225600, "date_published": {}, "attachments": ["a"], "summary": []},
    ],
)
def test_an_odd_json_item_costs_nothing(odd):
    items = [{"id": 1, "title": "Odd", "content_text": "Text", **odd}, None, {"title": "Plain"}]
    document = {"version": "https://jsonfeed.org/version/1.1", "authors": ["x"], "items": items}
    feed = parse_feed(json.dumps(document).encode(), now=datetime(2026, 3, 1, tzinfo=UTC))
    assert [(one.title, one.text) for one in feed.entries] == [("Odd", "Text"), ("Plain", "")]
    assert feed.entries[0].published_at == datetime(2026, 1, 1, tzinfo=UTC)
