"""Each document is read in a process whose memory and processor time are capped."""

import subprocess
import sys

import pytest

from tests.support.paths import ROOT

READER = """
import resource, sys
from datetime import UTC, datetime
from pathlib import Path
from winnow.domain.errors import WinnowError
from winnow.ingest.files import read_path

resource.setrlimit(resource.RLIMIT_AS, (2**29, 2**29))
resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
try:
    print("read", len(repr(read_path(Path(sys.argv[1]), datetime.now(UTC), 10 * 2**20))))
except WinnowError as error:
    print(error)
"""
LAUGHS = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(12))
DOCTYPE = f'<!DOCTYPE rss [<!ENTITY e0 "ha">{LAUGHS}]>'
JSON_FEED = '{"version": "https://jsonfeed.org/version/1", "items": '


def item(content):
    return f"<rss><channel><item><title>One</title>{content}</item></channel></rss>"


@pytest.mark.parametrize(
    ("name", "document", "outcome"),
    [
        ("large.xml", lambda: item(" " * 11 * 2**20), "10 MB"),
        ("laughs.xml", lambda: DOCTYPE + item("<description>&e12;</description>"), "read"),
        ("tags.xml", lambda: item("<a/>" * 2_000_000), "500,000 tags"),
        ("deep.xml", lambda: item("<a>" * 200_000 + "</a>" * 200_000), "read"),
        ("items.xml", lambda: item("</item><item>" * 200_000), "10,000 items"),
        ("deep.json", lambda: JSON_FEED + "[" * 900_000, "not an RSS"),
        ("wide.json", lambda: JSON_FEED + "[" + "[[]]," * 2_000_000 + "[]]}", "1,000,000 values"),
        ("laughs.opml", lambda: f'{DOCTYPE}<opml><outline xmlUrl="&e12;"/></opml>', "read"),
        ("deep.opml", lambda: "<opml>" + "<outline>" * 1_000_000, "10,000 outlines"),
        ("deep.jsonl", lambda: '{"id": ' + "[" * 1_000_000, "line 1"),
    ],
)
def test_it_is_read_harmlessly_or_refused_clearly(tmp_path, name, document, outcome):
    (tmp_path / name).write_text(document())
    command = [sys.executable, "-c", READER, tmp_path / name]
    run = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert outcome in run.stdout, run.stderr
    if outcome == "read":
        assert int(run.stdout.removeprefix("read")) < 1000
