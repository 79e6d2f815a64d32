"""One reader's interests and exclusions: changing them, and showing them back."""

import hashlib
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

from bot.handlers.pending_input import PendingInput, expect
from bot.ui.callback_data import (
    AddPhrase,
    AskForPhrases,
    DropPhrase,
    OpenFeed,
    PhraseList,
    ShowPhrases,
    SuggestPacks,
)
from bot.ui.layout import NAME_UNITS, Page, Row, button, in_rows, keyboard, trim
from bot.ui.screens import Screen
from bot.ui.translator import Translator
from recommender.interests.parsing.parser import MAX_PHRASE_CHARS, MAX_PHRASES, TooMuchText
from recommender.interface import Recommender
from winnow.db.accounts import drafts
from winnow.db.accounts.readers import Reader
from winnow.db.database import Database
from winnow.db.interactions import events
from winnow.domain.clock import Clock
from winnow.domain.errors import RankingUnavailable
from winnow.domain.events import Action, Event
from winnow.domain.phrases import phrase_key
from winnow.domain.preferences import Preferences

Change = tuple[Action, str]

ADD = {
    PhraseList.INTERESTS: Action.ADD_INTEREST,
    PhraseList.EXCLUSIONS: Action.ADD_EXCLUSION,
}
DROP = {
    PhraseList.INTERESTS: Action.DROP_INTEREST,
    PhraseList.EXCLUSIONS: Action.DROP_EXCLUSION,
}
TOPICS_OFFERED = 8
EMPTY_ADVISED = 2


def phrases_in(preferences: Preferences, of: PhraseList) -> list[str]:
    phrases = preferences.interests if of is PhraseList.INTERESTS else preferences.exclusions
    return list(phrases.values())


def tag(phrase: str) -> str:
    """Names a phrase within a button's 64 bytes. A position would shift under a double tap."""
    return hashlib.blake2s(phrase_key(phrase).encode(), digest_size=8).hexdigest()


@dataclass(frozen=True)
class PhraseBook:
    reader: Reader
    t: Translator
    database: Database
    recommender: Recommender
    clock: Clock

    async def preferences(self) -> Preferences:
        async with self.database.transaction() as tx:
            return await events.preferences(tx, self.reader.id)

    async def change(self, changes: Iterable[Change]) -> None:
        """Logs those that make a difference: all of them or, past the limit, none."""
        async with self.database.transaction() as tx:
            preferences = await events.preferences(tx, self.reader.id)
            asked = [
                Event(self.reader.id, self.clock(), action, text=text) for action, text in changes
            ]
            effective = [event for event in asked if preferences.apply(event)]
            if max(len(preferences.interests), len(preferences.exclusions)) > MAX_PHRASES:
                raise TooMuchText("phrases", MAX_PHRASES)
            if any(len(event.text or "") > MAX_PHRASE_CHARS for event in effective):
                raise TooMuchText("phrase", MAX_PHRASE_CHARS)
            await events.append(tx, effective)
        if any(event.action is Action.ADD_EXCLUSION for event in effective):
            # Any question has the ranking store what the mute means, which the plain feed needs.
            with suppress(RankingUnavailable):
                await self.recommender.count_matches(self.reader.id, [])

    async def expect(self, question: PhraseList | PendingInput | None) -> None:
        """Says what, if anything, the reader's next plain message answers."""
        await expect(self.database, self.reader, question)

    async def keep_draft(self, text: str) -> int:
        async with self.database.transaction() as tx:
            return await drafts.keep(tx, self.reader.id, text, self.clock())

    async def draft(self, draft_id: int) -> str | None:
        async with self.database.transaction() as tx:
            return await drafts.find(tx, self.reader.id, draft_id)

    async def screen(
        self, of: PhraseList, *extra: Row, page_number: int = 0, new: Collection[str] = ()
    ) -> Screen:
        """The list with a button to remove each phrase, newest page last. For the interests whose
        keys are `new`, it also offers a way on."""
        preferences = await self.preferences()
        page = Page.of(phrases_in(preferences, of), page_number)
        lines = [self.t(f"{of}-title" if page.items else f"{of}-none")]
        if of is PhraseList.INTERESTS:
            interests, remarks, offers = await self._counted(page.items, new)
            lines, extra = lines + interests + remarks, (*extra, *offers)
            if hidden := ", ".join(preferences.exclusions.values()):
                lines += ["", self.t("interests-hidden", phrases=trim(hidden, 4 * NAME_UNITS))]
        else:
            lines += [f"• {phrase}" for phrase in page.items]
        removers = (
            button(f"✖ {phrase}", DropPhrase(of=of, tag=tag(phrase), page=page.number))
            for phrase in page.items
        )
        return Screen(
            "\n".join(lines),
            keyboard(
                [
                    button(self.t("button-feed"), OpenFeed(), "primary"),
                    button(self.t("button-add"), AskForPhrases(of=of)),
                ],
                *extra,
                *in_rows(removers, 2),
                page.turners(lambda number: ShowPhrases(of=of, page=number)),
            ),
        )

    async def screen_with(self, of: PhraseList, phrases: Iterable[str], *extra: Row) -> Screen:
        """The first page that holds any of `phrases`."""
        keys = set(map(phrase_key, phrases))
        listed = phrases_in(await self.preferences(), of)
        page = Page.holding(listed, lambda phrase: phrase_key(phrase) in keys)
        return await self.screen(of, *extra, page_number=page.number, new=keys)

    async def asking_screen(self, of: PhraseList) -> Screen:
        """The list, and the question that the next plain message answers."""
        await self.expect(of)
        screen = await self.screen(of)
        return Screen(f"{screen.text}\n\n{self.t(f'{of}-ask')}", screen.buttons)

    async def topics_screen(self, lead: str, *extra: Row) -> Screen:
        """Offers those broad topics on which this reader's sources have the most posts."""
        has = (await self.preferences()).interests
        topics = [topic for topic in self.t("topics").split(", ") if phrase_key(topic) not in has]
        found = (await self.recommender.commonest(self.reader.id, topics))[:TOPICS_OFFERED]
        text = f"{self.t(lead)}\n{self.t('topics-offer')}" if found else self.t(lead)
        return Screen(text, keyboard(*await self._offers(found), *extra))

    async def _counted(
        self, interests: Sequence[str], new: Collection[str]
    ) -> tuple[list[str], list[str], list[Row]]:
        """A line for each interest, then the advice on those that are new."""
        try:
            found = await self.recommender.count_matches(self.reader.id, interests)
        except RankingUnavailable:
            return [f"• {phrase}" for phrase in interests], [], []
        counts = dict(zip(interests, found, strict=True))
        lines = [self.t("interest-line", interest=one, count=counts[one]) for one in interests]
        return lines, *await self._advice({p: n for p, n in counts.items() if phrase_key(p) in new})

    async def _advice(self, counts: Mapping[str, int]) -> tuple[list[str], list[Row]]:
        """Sources for the interests without posts, and directions within the broadest."""
        rows = [
            [
                button(
                    self.t("button-find-sources", interest=phrase),
                    SuggestPacks(draft=await self.keep_draft(phrase)),
                )
            ]
            for phrase in [phrase for phrase, count in counts.items() if not count][:EMPTY_ADVISED]
        ]
        broadest = max(counts, key=counts.__getitem__, default=None)
        if broadest and (directions := await self.recommender.narrower(self.reader.id, broadest)):
            return ["", self.t("interest-broad", interest=broadest)], rows + await self._offers(
                directions, "➕ "
            )
        return [], rows

    async def _offers(self, phrases: Sequence[str], mark: str = "") -> list[Row]:
        async with self.database.transaction() as tx:
            kept = [
                await drafts.keep(tx, self.reader.id, phrase, self.clock()) for phrase in phrases
            ]
        offers = (
            button(mark + phrase, AddPhrase(to=PhraseList.INTERESTS, draft=draft))
            for phrase, draft in zip(phrases, kept, strict=True)
        )
        return in_rows(offers, 2)
