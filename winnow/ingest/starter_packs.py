"""Well-known feeds by topic, offered to the owner of an empty catalogue."""

import tomllib
from dataclasses import dataclass
from importlib.resources import files

from winnow.ingest.parse.opml import Outline


@dataclass(frozen=True)
class StarterPack:
    """Well-known feeds on one topic, which a reader can add with a tap."""

    key: str
    """ASCII and at most 24 characters, to fit in a button's callback data."""
    language: str
    title: str
    feeds: tuple[Outline, ...]


def starter_packs() -> list[StarterPack]:
    packs = tomllib.loads(files(__package__).joinpath("starter_packs.toml").read_text("utf-8"))
    return [
        StarterPack(
            key=key,
            language=pack["language"],
            title=pack["title"],
            feeds=tuple(Outline(address, title) for title, address in pack["feeds"].items()),
        )
        for key, pack in packs.items()
    ]
