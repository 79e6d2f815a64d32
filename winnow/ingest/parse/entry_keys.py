"""Which items of one source are the same post.

Feeds renew guids, reuse guids, move links and edit titles, so no one field is trusted: any two of
guid, link and title that agree make one post. A pair that the document itself gives to different
items is no evidence, and is left out.
"""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from winnow.domain.links import canonical_link
from winnow.domain.posts import Entry

_Key = TypeVar("_Key")


@dataclass(frozen=True, slots=True)
class _Identifiers:
    """The parts of a feed item that may tell it from the others."""

    guid: str
    """The link stands in for a missing guid."""
    link: str
    name: str
    """The title, or whatever else tells an untitled item from its neighbours."""
    text: str


def with_keys(items: Sequence[tuple[str, Entry]], home_page: str | None) -> list[Entry]:
    """Give keys to the entries of one document, each paired with its guid or an empty string."""
    marks = [_marks(guid, entry) for guid, entry in items]
    home = canonical_link(home_page or "")
    shared_links = _ambiguous((item.link, item.name) for item in marks)
    shared_guid_links = _ambiguous(
        ((item.guid, item.link), item.name + item.text) for item in marks
    )
    shared_guid_names = _ambiguous(((item.guid, item.name), item.link) for item in marks)
    shared_link_names = _ambiguous(((item.link, item.name), item.text) for item in marks)

    def keys(item: _Identifiers) -> Iterable[str]:
        guid, link, name = item.guid, item.link, item.name
        leads_home = link == home or set(link).isdisjoint("/?#")
        yield _key("content", link, name, item.text)
        has_namesakes = (leads_home or link in shared_links) and (link, name) in shared_link_names
        if link and not has_namesakes:
            yield _key("link+name", link, name)
        if guid and not has_namesakes and (guid, name) not in shared_guid_names:
            yield _key("guid+name", guid, name)
        if guid and (guid, link) not in shared_guid_links and not (guid == link and leads_home):
            yield _key("guid+link", guid, link)

    return [
        replace(entry, keys=tuple(keys(item)))
        for item, (_, entry) in zip(marks, items, strict=True)
    ]


def _marks(guid: str, entry: Entry) -> _Identifiers:
    link = canonical_link(entry.url or "")
    if guid.startswith(("http://", "https://")):
        guid = canonical_link(guid)
    name = entry.title or entry.text or guid
    return _Identifiers(guid or link, link, name, entry.text)


def _ambiguous(pairs: Iterable[tuple[_Key, str]]) -> set[_Key]:
    """The keys that come with more than one value."""
    values: defaultdict[_Key, set[str]] = defaultdict(set)
    for key, value in pairs:
        values[key].add(value)
    return {key for key, found in values.items() if len(found) > 1}


def _key(*parts: str) -> str:
    # A digest is short enough to index, and as a tombstone it keeps nothing of the post.
    return hashlib.blake2b("\0".join(parts).encode(), digest_size=16).hexdigest()
