from xml.sax.saxutils import quoteattr

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from winnow.ingest.addresses import is_telegram, normalise_address
from winnow.ingest.errors import Fault, SourceError
from winnow.ingest.parse.opml import MAX_OUTLINES, Outline, parse_opml, write_opml
from winnow.ingest.starter_packs import starter_packs


def opml(body):
    return f'\r\n<?xml version="1.0"?>\r\n<opml version="2.0"><body>{body}</body></opml>'


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_feeds_come_from_every_folder(encoding):
    document = opml(
        '<outline text="Folder" xmlUrl=""><outline text="Inner">'
        '<outline text="Наука" xmlUrl=" a.test/rss?a=1&amp;b=2 "/></outline></outline>'
        "<outline\n xmlurl='feed://b.test' title='B' text='Other'></outline>"
        '<outline xmlUrl="c.test"/>'
    )
    assert parse_opml(document.encode(encoding)) == [
        Outline("a.test/rss?a=1&b=2", "Наука"),
        Outline("feed://b.test", "B"),
        Outline("c.test", ""),
    ]


def test_unescaped_attributes_lose_no_feed():
    document = opml(
        '<outline text="Газета "Утро". R&D" xmlUrl="https://a.test/?a=1&copy=2"/>'
        '<outline text="vector<int>" description="<a href="x">y</a>" xmlUrl="https://b.test"/>'
    )
    assert parse_opml(document.encode()) == [
        Outline("https://a.test/?a=1&copy=2", 'Газета "Утро". R&D'),
        Outline("https://b.test", "vector<int>"),
    ]


def test_commented_out_and_cut_off_outlines_are_skipped():
    document = b'<opml><!-- <outline xmlUrl="a"/> --><outline xmlUrl="b"/><outline xmlUrl="htt'
    assert parse_opml(document) == [Outline("b", "")]


def test_entities_and_deep_folders_are_harmless():
    outlines = "<outline>" * 5_000 + '<outline text="&big;" xmlUrl="a"/>'
    document = f'<!DOCTYPE opml [<!ENTITY big "expanded">]><opml>{outlines}'
    assert parse_opml(document.encode()) == [Outline("a", "&big;")]


@pytest.mark.parametrize("content", [b"", b"https://a.test", b"<rss><opml/></rss>", b"PK\x03\x04"])
def test_anything_else_is_not_opml(content):
    with pytest.raises(SourceError) as refusal:
        parse_opml(content)
    assert refusal.value.fault is Fault.NOT_OPML


def test_a_list_past_the_limit_is_refused():
    with pytest.raises(SourceError, match="10,000 outlines"):
        parse_opml(opml("<outline/>" * (MAX_OUTLINES + 1)).encode())


words = st.text("aя\"'<>&=/", min_size=1)


@settings(derandomize=True, database=None, deadline=None)
@given(st.lists(st.tuples(words, words)))
def test_well_formed_addresses_survive_any_neighbouring_text(pairs):
    body = "".join(f"<outline text={quoteattr(t)} xmlUrl={quoteattr(a)}/>" for t, a in pairs)
    assert [o.address for o in parse_opml(opml(body).encode())] == [a for _, a in pairs]


def test_starter_packs_are_ready_to_add():
    packs = starter_packs()
    assert {pack.language for pack in packs} == {"ru", "en"}
    assert all(p.key.isascii() and len(p.key) <= 24 and 4 <= len(p.feeds) <= 6 for p in packs)
    addresses = [feed.address for pack in packs for feed in pack.feeds]
    assert len(set(addresses)) == len(addresses)
    assert all(normalise_address(a) == a and not is_telegram(a) for a in addresses)


def test_a_written_file_is_read_back_and_every_outline_has_a_type():
    outlines = [
        Outline("https://a.test/feed?a=1&b=2", "vector<int> & co"),
        Outline("https://b.test/rss", '«Ёж» и "уж"'),
    ]
    written = write_opml("Mine", outlines)
    assert parse_opml(written) == outlines
    assert written.count(b'<outline type="rss"') == 2
