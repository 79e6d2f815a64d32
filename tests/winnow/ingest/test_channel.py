from datetime import UTC, datetime

import pytest

from winnow.ingest.parse.channel import HEADLINE_CHARS, channel_entry


def entry(*texts):
    return channel_entry("1", texts, "https://a.test/1", datetime(2026, 3, 20, tzinfo=UTC))


def test_the_first_line_is_the_title():
    post = entry("Заголовок\n\nТекст")
    assert (post.title, post.text) == ("Заголовок", "Текст")


def test_an_album_joins_its_distinct_captions():
    post = entry("", "First", "First", "Second")
    assert (post.title, post.text) == ("First", "Second")


def test_a_message_without_text_is_no_post():
    assert entry("", " \n") is None


@pytest.mark.parametrize("line", ["слово " * 50 + "конец", "字" * 300])
def test_a_long_first_line_gives_its_opening_and_stays_whole(line):
    post = entry(line)
    assert 20 < len(post.title) < HEADLINE_CHARS
    assert line.startswith(post.title.removesuffix("…"))
    assert post.text == line
