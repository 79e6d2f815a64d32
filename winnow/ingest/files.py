"""A path on disk as whichever of the three importable things it is."""

from dataclasses import replace
from datetime import datetime
from pathlib import Path

from winnow.domain.errors import WinnowError
from winnow.ingest.dataset import Dataset, read_dataset, read_posts
from winnow.ingest.errors import Fault, SourceError
from winnow.ingest.parse.feeds import Feed, parse_feed
from winnow.ingest.parse.opml import Outline, parse_opml


def read_path(path: Path, now: datetime, max_bytes: int) -> Dataset | Feed | list[Outline]:
    if path.is_dir():
        return read_dataset(path)
    if path.name.lower().endswith((".jsonl", ".jsonl.gz")):
        return Dataset(read_posts(path))
    try:
        with path.open("rb") as file:
            content = file.read(max_bytes + 1)
        if len(content) > max_bytes:
            raise SourceError(Fault.TOO_LARGE, limit=f"{max_bytes // 2**20} MB")
        return _feed_or_opml(content, path.stem, now)
    except OSError as error:
        raise WinnowError(f"Cannot read {path}: {error.strerror}") from None
    except SourceError as error:
        raise WinnowError(f"{path}: {error}") from None


def _feed_or_opml(content: bytes, name: str, now: datetime) -> Feed | list[Outline]:
    try:
        return parse_opml(content)
    except SourceError as error:
        if error.fault is not Fault.NOT_OPML:
            raise
    feed = parse_feed(content, now=now)
    return replace(feed, title=feed.title or name)
