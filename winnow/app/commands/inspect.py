import json
import sys
from dataclasses import asdict
from pathlib import Path
from urllib.parse import urlsplit

from winnow.app.settings import Settings
from winnow.app.wiring.fetching import open_fetcher
from winnow.domain.clock import system_clock
from winnow.ingest.addresses import find_addresses
from winnow.ingest.dataset import Dataset, PostRecord, json_lines
from winnow.ingest.files import read_path
from winnow.ingest.parse.feeds import Feed
from winnow.ingest.parse.opml import Outline


async def inspect(settings: Settings, target: str) -> None:
    content = await _read(settings, target)
    if isinstance(content, Feed):
        now = system_clock()
        content = Dataset(
            [
                PostRecord(
                    str(number), content.title, e.title, e.text, e.published_at or now, e.url
                )
                for number, e in enumerate(content.entries, 1)
            ]
        )
    if isinstance(content, Dataset):
        lines = list(json_lines(PostRecord, content.posts))
    else:
        lines = [f"{json.dumps(asdict(one), ensure_ascii=False)}\n".encode() for one in content]
    sys.stdout.buffer.writelines(lines)
    sys.stdout.flush()  # At exit, a closed pipe could no longer end the command quietly.
    if not lines:
        print("It is empty.", file=sys.stderr)


async def _read(settings: Settings, target: str) -> Dataset | Feed | list[Outline]:
    if not _is_address(target):
        return read_path(Path(target), system_clock(), settings.max_feed_mb * 2**20)
    async with open_fetcher(settings) as fetcher:
        fetched = await fetcher.discover(target)
    assert fetched.feed is not None
    return Feed(
        fetched.feed.title or urlsplit(fetched.address).hostname or "", fetched.feed.entries
    )


def _is_address(target: str) -> bool:
    return "://" in target or (find_addresses(target) == [target] and not Path(target).exists())
