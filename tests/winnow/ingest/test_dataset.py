import gzip
import json
from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from winnow.domain.errors import WinnowError
from winnow.ingest.dataset import PostRecord, json_lines, read_dataset
from winnow.ingest.files import read_path

TIME = datetime(2026, 3, 1, 10, tzinfo=UTC)
POST = {"id": "1", "source": "Наука", "title": "Ёж", "text": "", "published_at": TIME.isoformat()}
EVENT = {"reader": "ann", "post": "1", "time": TIME.isoformat(), "action": "like"}
EXPECTED = [PostRecord("1", "Наука", "Ёж", "", TIME)]


def lines(*records):
    return "".join(f"{json.dumps(record, ensure_ascii=False)}\n" for record in records)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("posts.jsonl", lines(POST).encode("utf-8-sig")),
        ("posts.jsonl", lines(POST).encode("utf-16")),
        ("posts.jsonl", f"\n{lines(POST, POST)} \n".replace("\n", "\r\n").encode()),
        ("posts.jsonl", json.dumps(POST).encode()),
        ("posts.jsonl.gz", gzip.compress(lines(POST).encode(), mtime=0)),
    ],
    ids=["bom", "utf-16", "crlf, blank and repeated lines", "escapes, no last newline", "gzip"],
)
def test_files_read_the_same_however_they_were_saved(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    assert read_dataset(tmp_path).posts == EXPECTED


@pytest.mark.parametrize(
    "spelling",
    [
        {"id": 1},
        {"text": None, "url": None, "unknown": [1]},
        {"title": " Ёж\0\u2028"},
        {"url": "javascript:alert(1)"},
        {"published_at": "2026-03-01 10:00:00"},
        {"published_at": "20260301T100000Z"},
        {"published_at": TIME.timestamp() * 1000},
        {"published_at": "2026-03-01T13:00:00+03:00"},
    ],
)
def test_fields_read_the_same_however_they_were_spelt(tmp_path, spelling):
    (tmp_path / "posts.jsonl").write_bytes(lines(POST | spelling).encode())
    assert read_dataset(tmp_path).posts == EXPECTED


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("posts.jsonl", lines(POST) + "{oops", r"posts\.jsonl, line 2: Invalid JSON"),
        ("posts.jsonl", lines({"id": "1"}), "line 1: source: Field required"),
        ("posts.jsonl", lines(POST | {"published_at": "01/02/2026"}), "line 1: published_at"),
        ("posts.jsonl", lines(POST | {"published_at": "2026"}), "line 1: published_at"),
        ("posts.jsonl", lines(POST, POST | {"title": "Уж"}), "line 2: .* has the id '1'"),
        ("events.jsonl", lines(EVENT, EVENT | {"post": 9}), r"events\.jsonl, line 2: the post '9'"),
        ("events.jsonl", lines(EVENT | {"action": "click"}), "'click' is none of dislike, "),
        ("events.jsonl.gz", lines(EVENT), r"Cannot read .*events\.jsonl\.gz"),
        ("dataset.json", '{"test_from": "soon"}', r"dataset\.json: test_from"),
    ],
)
def test_an_error_names_its_file_and_line(tmp_path, name, content, message):
    (tmp_path / "posts.jsonl").write_bytes(lines(POST).encode())
    (tmp_path / name).write_bytes(content.encode())
    with pytest.raises(WinnowError, match=message):
        read_dataset(tmp_path)


def test_another_encoding_is_refused(tmp_path):
    (tmp_path / "posts.jsonl").write_bytes(lines(POST).encode("cp1251"))
    with pytest.raises(WinnowError, match="Save it as UTF-8"):
        read_dataset(tmp_path)


@settings(derandomize=True, database=None, deadline=None, max_examples=50)
@given(title=st.text(), text=st.text())
def test_what_is_written_reads_back(tmp_path_factory, title, text):
    folder = tmp_path_factory.mktemp("set")
    posts = [PostRecord("1", "Source", title, text, TIME)]
    (folder / "posts.jsonl").write_bytes(b"".join(json_lines(PostRecord, posts)))
    assert read_dataset(folder).posts == posts


def test_a_file_with_a_capital_ending_and_old_mac_line_ends_is_read(tmp_path):
    post = {"source": "A", "title": "One", "text": "", "published_at": "2026-03-01"}
    path = tmp_path / "POSTS.JSONL.GZ"
    path.write_bytes(gzip.compress("\r".join(json.dumps(post | {"id": n}) for n in "12").encode()))
    assert [post.id for post in read_path(path, None, 0).posts] == ["1", "2"]


def test_a_json_array_is_named_as_the_cause(tmp_path):
    (tmp_path / "posts.jsonl").write_text("[\n{}\n]")
    with pytest.raises(WinnowError, match="one object on each line"):
        read_dataset(tmp_path)
