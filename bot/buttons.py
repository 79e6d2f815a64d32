"""What buttons carry. A client can forge any of it, so handlers look ids up by the reader."""

from enum import StrEnum
from typing import Annotated

from aiogram.filters.callback_data import CallbackData
from pydantic import Field

from domain.events import Action

RowId = Annotated[int, Field(ge=0, lt=2**63)]


class AnswerCard(CallbackData, prefix="card"):
    """Names the state to reach, never a toggle, so that a double tap changes nothing more."""

    card: RowId
    action: Action


class ShowCardMenu(CallbackData, prefix="menu"):
    card: RowId
    is_open: bool


class MarkCard(CallbackData, prefix="mark"):
    card: RowId
    action: Action


class ExplainCard(CallbackData, prefix="why"):
    card: RowId


class ShowSaved(CallbackData, prefix="saved"):
    page: int


class ShowHidden(CallbackData, prefix="hidden"):
    page: int


class ShowAnyway(CallbackData, prefix="anyway"):
    post: RowId


class OpenFeed(CallbackData, prefix="feed"):
    pass


class PhraseList(StrEnum):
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
    draft: RowId
    replace: bool


class JoinDoubt(CallbackData, prefix="join"):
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


class RemoveSource(CallbackData, prefix="remove"):
    source: RowId
    page: int = 0
    confirmed: bool = False


class ShowPacks(CallbackData, prefix="packs"):
    pass


class AddPack(CallbackData, prefix="pack"):
    key: str


class ChannelConsent(CallbackData, prefix="consent"):
    source: RowId
    agreed: bool


class ChannelVerdict(CallbackData, prefix="verdict"):
    source: RowId
    approved: bool


class ShowModels(CallbackData, prefix="models"):
    page: int


class SetRolledBack(CallbackData, prefix="rollback"):
    model: RowId
    rolled_back: bool
