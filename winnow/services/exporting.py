"""Writes the catalogue and its ratings as a data set. Readers appear under internal numbers."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import starmap
from pathlib import Path
from typing import BinaryIO

from winnow.db.content import datasets
from winnow.db.database import Transaction
from winnow.db.interactions import events
from winnow.domain.errors import WinnowError
from winnow.domain.events import Event, without_undelivered
from winnow.domain.posts import Post
from winnow.domain.preferences import Preferences
from winnow.ingest.dataset import EventRecord, PostRecord, ReaderRecord, json_lines


@dataclass(frozen=True, slots=True)
class Exported:
    """How much an export wrote."""

    posts: int
    events: int
    readers: int


async def export_dataset(tx: Transaction, folder: Path) -> Exported:
    _make_empty_folder(folder)
    post_ids: set[int] = set()
    with _new_file(folder / "posts.jsonl") as file:
        async for batch in datasets.exportable_posts(tx):
            post_ids.update(post.id for post, _ in batch)
            file.writelines(json_lines(PostRecord, starmap(_post_record, batch)))

    log = await events.chronological(tx)
    answers = [event for event in without_undelivered(log) if event.post_id in post_ids]
    with _new_file(folder / "events.jsonl") as file:
        file.writelines(json_lines(EventRecord, map(_event_record, answers)))

    preferences: defaultdict[int, Preferences] = defaultdict(Preferences)
    for event in log:
        preferences[event.reader_id].apply(event)
    readers = [
        ReaderRecord(str(reader), as_typed(stated)) for reader, stated in preferences.items()
    ]
    with _new_file(folder / "readers.jsonl") as file:
        file.writelines(json_lines(ReaderRecord, readers))
    return Exported(len(post_ids), len(answers), len(readers))


def _post_record(post: Post, source: str) -> PostRecord:
    return PostRecord(str(post.id), source, post.title, post.text, post.published_at, post.url)


def _event_record(event: Event) -> EventRecord:
    reader, post = str(event.reader_id), str(event.post_id)
    return EventRecord(reader, post, event.time, event.action, event.request, event.context)


def as_typed(preferences: Preferences) -> str:
    """Text that reads back as these interests and exclusions. Quotes keep a phrase whole."""
    interests = (f"«{phrase}»" for phrase in preferences.interests.values())
    exclusions = (f"без «{phrase}»" for phrase in preferences.exclusions.values())
    return "\n".join([*interests, *exclusions])


@contextmanager
def _new_file(path: Path) -> Iterator[BinaryIO]:
    try:
        with path.open("wb") as file:
            yield file
    except ConnectionError:  # The database's, and not the file's.
        raise
    except OSError as error:
        raise WinnowError(f"Cannot write {path}: {error.strerror}") from None


def _make_empty_folder(folder: Path) -> None:
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if any(folder.iterdir()):
            raise WinnowError(f"{folder} is not empty. Export into a new folder.")
    except OSError as error:
        raise WinnowError(f"Cannot write to {folder}: {error.strerror}") from None
