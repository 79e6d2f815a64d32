"""The data set format: a folder of JSON Lines files (docs/data-sets.md)."""

import gzip
import re
import zlib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Annotated, TypeVar

import webencodings
from pydantic import AfterValidator, BeforeValidator, ConfigDict, TypeAdapter, ValidationError
from pydantic.dataclasses import dataclass as record

from winnow.domain.errors import WinnowError
from winnow.domain.events import POST_ACTIONS, Action, Event, Surface
from winnow.domain.posts import MAX_TEXT_CHARS, MAX_TITLE_CHARS
from winnow.ingest.parse.links import safe_link
from winnow.ingest.parse.text import clean_line, clean_text

T = TypeVar("T")

# Not `splitlines`, which also breaks at characters that JSON strings may hold.
_LINE_END = re.compile(r"\r\n?|\n")


def _from_iso(time: object) -> object:
    # Pydantic would take "20260301" for seconds since 1970.
    return datetime.fromisoformat(time.strip()) if isinstance(time, str) else time


def _in_utc(time: datetime) -> datetime:
    if not 1 < time.year < 9999:
        raise ValueError("the year is out of range")
    return time.replace(tzinfo=time.tzinfo or UTC).astimezone(UTC)


def _lower(name: object) -> object:
    return name.strip().lower() if isinstance(name, str) else name


def _post_action(name: object) -> object:
    name = _lower(name)
    if not isinstance(name, str) or name not in POST_ACTIONS:
        raise ValueError(f"{name!r} is none of {', '.join(sorted(POST_ACTIONS))}")
    return name


_NullAsEmpty = BeforeValidator(lambda text: "" if text is None else text)
Time = Annotated[datetime, BeforeValidator(_from_iso), AfterValidator(_in_utc)]
Name = Annotated[str, AfterValidator(lambda text: text.replace("\0", "").strip())]
Line = Annotated[str, _NullAsEmpty, AfterValidator(lambda text: clean_line(text)[:MAX_TITLE_CHARS])]
Text = Annotated[str, _NullAsEmpty, AfterValidator(lambda text: clean_text(text)[:MAX_TEXT_CHARS])]

_RULES = ConfigDict(coerce_numbers_to_str=True)


@record(frozen=True, slots=True, config=_RULES)
class PostRecord:
    """A line of a data set's posts.jsonl."""

    id: Name
    source: Line
    title: Line
    text: Text
    published_at: Time
    url: Annotated[str | None, AfterValidator(lambda url: safe_link(url or "", ""))] = None
    # Answers, which only the evaluation reads.
    tags: tuple[str, ...] | None = None
    story: str | None = None


@record(frozen=True, slots=True, config=_RULES)
class EventRecord:
    """A line of a data set's events.jsonl."""

    reader: Name
    post: Name
    time: Time
    action: Annotated[Action, BeforeValidator(_post_action)]
    request: Name | None = None
    context: Annotated[Surface | None, BeforeValidator(_lower)] = None


@record(frozen=True, slots=True, config=_RULES)
class ReaderRecord:
    """A line of a data set's readers.jsonl."""

    reader: Name
    interests: Text = ""
    wanted_tags: tuple[tuple[str, ...], ...] | None = None


@record(frozen=True, slots=True)
class _Description:
    """What a data set says about itself."""

    test_from: Time | None = None


@dataclass(frozen=True)
class Dataset:
    """The contents of a data set folder."""

    posts: list[PostRecord]
    events: list[EventRecord] = field(default_factory=list)
    readers: list[ReaderRecord] = field(default_factory=list)
    test_from: datetime | None = None

    def reader_names(self) -> list[str]:
        names = [one.reader for one in self.readers] + [one.reader for one in self.events]
        return list(dict.fromkeys(names))

    def log(
        self,
        reader_ids: Mapping[str, int],
        post_ids: Mapping[str, int | None],
        shift: timedelta = timedelta(),
    ) -> Iterator[Event]:
        """Where a set has requests, the posts outside them were found by the reader."""
        unasked = Surface.SEARCH if any(one.request for one in self.events) else Surface.FEED
        for one in self.events:
            yield Event(
                reader_ids[one.reader],
                one.time + shift,
                one.action,
                post_ids[one.post],
                request=one.request,
                context=one.context or (Surface.FEED if one.request else unasked),
            )


def read_dataset(folder: Path) -> Dataset:
    posts_file = find_file(folder, "posts.jsonl")
    if posts_file is None:
        raise WinnowError(f"{folder} is not a data set: it has no posts.jsonl or posts.jsonl.gz.")
    posts = read_posts(posts_file)
    known = {post.id for post in posts}
    events = []
    for place, event in read_records(find_file(folder, "events.jsonl"), EventRecord):
        if event.post not in known:
            raise WinnowError(f"{place}: the post {event.post!r} is not in {posts_file.name}.")
        events.append(event)
    readers = [
        reader for _, reader in read_records(find_file(folder, "readers.jsonl"), ReaderRecord)
    ]
    test_from = None
    if description := find_file(folder, "dataset.json"):
        test_from = _parse(
            TypeAdapter(_Description), _text(description), str(description)
        ).test_from
    return Dataset(posts, events, readers, test_from)


def read_posts(path: Path) -> list[PostRecord]:
    posts: dict[str, PostRecord] = {}
    for place, post in read_records(path, PostRecord):
        if posts.setdefault(post.id, post) != post:
            raise WinnowError(f"{place}: an earlier, different post has the id {post.id!r}.")
    return list(posts.values())


def json_lines(kind: type[T], records: Iterable[T]) -> Iterator[bytes]:
    adapter = TypeAdapter(kind)
    return (adapter.dump_json(one, exclude_none=True) + b"\n" for one in records)


def find_file(folder: Path, name: str) -> Path | None:
    return next((path for path in (folder / name, folder / f"{name}.gz") if path.exists()), None)


def read_records(path: Path | None, kind: type[T]) -> Iterator[tuple[str, T]]:
    """Each record with its file and line."""
    adapter = TypeAdapter(kind)
    for number, line in enumerate(_LINE_END.split(_text(path)) if path else (), 1):
        if line.startswith("["):
            raise WinnowError(f"{path} holds a JSON array. Write one object on each line instead.")
        if line.strip():
            place = f"{path}, line {number}"
            yield place, _parse(adapter, line, place)


def _text(path: Path) -> str:
    is_packed = path.suffix.lower() == ".gz"
    try:
        content = gzip.decompress(path.read_bytes()) if is_packed else path.read_bytes()
        return webencodings.decode(content, "utf-8", errors="strict")[0]
    except UnicodeDecodeError as error:
        raise WinnowError(
            f"{path} is not UTF-8 (at byte {error.start}). Save it as UTF-8."
        ) from None
    except (OSError, EOFError, zlib.error) as error:
        raise WinnowError(f"Cannot read {path}: {error}") from None


def _parse(adapter: TypeAdapter[T], text: str, place: str) -> T:
    try:
        return adapter.validate_json(text)
    except ValidationError as error:
        first = error.errors()[0]
        raise WinnowError(": ".join([place, *map(str, first["loc"][:1]), first["msg"]])) from None
