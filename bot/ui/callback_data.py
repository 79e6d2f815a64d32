"""What buttons carry. A client can forge any of it, so handlers look ids up by the reader."""

import hashlib
from enum import StrEnum
from typing import Annotated

from aiogram.filters.callback_data import CallbackData
from pydantic import Field

from winnow.domain.events import Action
from winnow.domain.notifications import Cadence
from winnow.domain.phrases import phrase_key

RowId = Annotated[int, Field(ge=0, lt=2**63)]
Hour = Annotated[int, Field(ge=0, lt=24)]


def tag(phrase: str) -> str:
    """Names a phrase within a button's 64 bytes. A position would shift under a double tap."""
    return hashlib.blake2s(phrase_key(phrase).encode(), digest_size=8).hexdigest()


class AnswerCard(CallbackData, prefix="card"):
    """Names the state to reach, never a toggle, so that a double tap changes nothing more."""

    card: RowId
    action: Action


class ShowCardMenu(CallbackData, prefix="menu"):
    card: RowId
    is_open: bool


class MarkCard(CallbackData, prefix="mark"):
    """Saves or reports a card's post, follows or mutes its source, or takes that back."""

    card: RowId
    action: Action


class ExplainCard(CallbackData, prefix="why"):
    card: RowId


class BlameTopic(CallbackData, prefix="topic"):
    """Says that a dislike was for the post's topic."""

    card: RowId


class MoreLikeThis(CallbackData, prefix="more"):
    card: RowId


class ShowPrevious(CallbackData, prefix="previous"):
    card: RowId


class RateInDigest(CallbackData, prefix="digest"):
    card: RowId
    action: Action


class ShowResults(CallbackData, prefix="results"):
    draft: RowId
    page: int


class OpenPost(CallbackData, prefix="open"):
    post: RowId


class KeepExample(CallbackData, prefix="example"):
    draft: RowId


class DropExample(CallbackData, prefix="no-example"):
    post: RowId | None
    """None if it was only offered."""
    draft: RowId


class ShowSaved(CallbackData, prefix="saved"):
    page: int


class ShowHidden(CallbackData, prefix="hidden"):
    page: int


class ShowAnyway(CallbackData, prefix="anyway"):
    """Sends a post that a filter hides."""

    post: RowId


class OpenFeed(CallbackData, prefix="feed"):
    pass


class PhraseList(StrEnum):
    """Which of a reader's two lists of phrases is meant."""

    INTERESTS = "interests"
    EXCLUSIONS = "exclusions"


class ShowPhrases(CallbackData, prefix="phrases"):
    of: PhraseList
    page: int = 0


class AskForPhrases(CallbackData, prefix="ask"):
    of: PhraseList


class AddPhrase(CallbackData, prefix="add"):
    to: PhraseList
    draft: RowId
    in_place: bool = True


class DropPhrase(CallbackData, prefix="drop"):
    of: PhraseList
    tag: str
    page: int


class ApplyText(CallbackData, prefix="apply"):
    """Adds the interests in a typed text, or with `replace` keeps only those."""

    draft: RowId
    replace: bool


class JoinDoubt(CallbackData, prefix="join"):
    """Reads an interest and an exclusion that were typed together as one interest."""

    draft: RowId
    doubt: int


class Dismiss(CallbackData, prefix="dismiss"):
    pass


class ShowMutedSites(CallbackData, prefix="muted"):
    page: int


class SetSourceMuted(CallbackData, prefix="mute-source"):
    source: RowId
    is_muted: bool
    page: int = 0


class SetDomainMuted(CallbackData, prefix="mute-domain"):
    tag: str
    is_muted: bool
    page: int = 0


class Setting(StrEnum):
    """A screen of /settings."""

    ALL = "all"
    DIGEST = "digest"
    TIME_ZONE = "time-zone"
    QUIET_HOURS = "quiet-hours"
    PAUSE = "pause"


class ShowSetting(CallbackData, prefix="setting"):
    which: Setting


class ChooseLanguage(CallbackData, prefix="speak"):
    code: str


class SetReplacing(CallbackData, prefix="replacing"):
    """Sets whether the next card takes the place of the one that was answered."""

    is_on: bool


class SetCadence(CallbackData, prefix="cadence"):
    cadence: Cadence


class SetHour(CallbackData, prefix="hour"):
    hour: Hour


class SetWeekday(CallbackData, prefix="weekday"):
    day: Annotated[int, Field(ge=0, lt=7)]


class SetQuietHours(CallbackData, prefix="quiet"):
    start: Hour
    end: Hour


class SetTimeZone(CallbackData, prefix="zone"):
    zone: str


class Pause(CallbackData, prefix="pause"):
    days: Annotated[int, Field(ge=0, le=365)] | None
    """0 resumes, and None lasts until then."""


class Forget(CallbackData, prefix="forget"):
    reader: RowId
    is_sure: bool


class ShowLanguages(CallbackData, prefix="languages"):
    page: int


class SetLanguage(CallbackData, prefix="language"):
    code: Annotated[str, Field(pattern="^[a-z]{2,3}$")]
    is_read: bool
    page: int = 0


class ReadAllLanguages(CallbackData, prefix="all-languages"):
    pass


class ShowSources(CallbackData, prefix="sources"):
    page: int = 0


class ShowSource(CallbackData, prefix="source"):
    source: RowId
    page: int = 0


class MarkSource(CallbackData, prefix="mark-source"):
    """Follows or mutes a source, or takes that back."""

    source: RowId
    action: Action
    page: int = 0


class ExportSources(CallbackData, prefix="opml"):
    pass


class RemoveSource(CallbackData, prefix="remove"):
    source: RowId
    page: int = 0
    confirmed: bool = False


class ShareSource(CallbackData, prefix="share"):
    source: RowId
    is_shared: bool
    page: int = 0


class ShowPacks(CallbackData, prefix="packs"):
    pass


class SuggestPacks(CallbackData, prefix="packs-for"):
    draft: RowId


class AddPack(CallbackData, prefix="pack"):
    key: str


class ChannelConsent(CallbackData, prefix="consent"):
    source: RowId
    agreed: bool


class ChannelApproval(CallbackData, prefix="verdict"):
    source: RowId
    approved: bool
