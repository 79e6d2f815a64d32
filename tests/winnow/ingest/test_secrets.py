import pytest

from winnow.ingest.secrets import holds_secret


@pytest.mark.parametrize(
    "address",
    [
        "https://ann:hunter2@news.test/feed",
        "https://news.test/feed?token=abc",
        "https://news.test/rss?user=ann&key=1",
        "https://news.test/rss?apiKey=abc",
        "https://news.test/rss/show?auth=abc",
        "https://news.test/feed/private/ann.rss",
        "https://news.test/feed/3f2a9c1e-7b4d-4e8a-9c6f-1a2b3c4d5e6f.rss",
        "https://news.test/f/a8Kq3Zx91LmP0wRt7Vb2",
        "https://news.test/.rss?feed=9f86d081884c7d659a2feaa0c55ad015&user=ann",
    ],
)
def test_an_address_with_a_key(address):
    assert holds_secret(address)


@pytest.mark.parametrize(
    "address",
    [
        "https://news.test/feed/",
        "https://news.test/rss?keyword=keys&author=ann&fl=ru",
        "https://news.test/topics/private-equity/rss",
        "https://news.test/2026/Top10StoriesOfTheYear.xml",
        "https://video.test/feeds/videos.xml?channel_id=UC4a8Kq3Zx91LmP0wRt7Vb2g",
    ],
)
def test_an_ordinary_address(address):
    assert not holds_secret(address)
