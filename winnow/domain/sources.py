from dataclasses import dataclass
from enum import StrEnum


class SourceKind(StrEnum):
    FEED = "feed"
    CHANNEL = "channel"
    IMPORT = "import"
    EXAMPLES = "examples"
    """What one reader has forwarded to the bot."""


class Visibility(StrEnum):
    """Who may see a source's posts, or anything derived from them."""

    EVERYONE = "everyone"
    SUBSCRIBERS = "subscribers"
    NOBODY = "nobody"


@dataclass(frozen=True, slots=True)
class Source:
    """Where posts come from: a feed, a channel, an import, or a reader's examples."""

    id: int
    kind: SourceKind
    title: str
    audience: Visibility
