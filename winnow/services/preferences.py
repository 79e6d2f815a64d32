from collections.abc import Iterable, Sequence
from contextlib import suppress

from recommender.interests.parsing.parser import MAX_PHRASE_CHARS, MAX_PHRASES, TooMuchText
from winnow.db.content import sources
from winnow.db.interactions import events
from winnow.domain.errors import RankingUnavailable
from winnow.domain.events import Action, Event
from winnow.domain.phrases import phrase_key
from winnow.domain.preferences import Preferences
from winnow.domain.sources import Source
from winnow.services.base import Service


class PreferenceService(Service):
    """A reader's interests, exclusions and languages, and what they follow or mute."""

    async def get(self, reader_id: int) -> Preferences:
        async with self.database.transaction() as tx:
            return await events.preferences(tx, reader_id)

    async def change(self, reader_id: int, changes: Iterable[tuple[Action, str]]) -> None:
        """Logs those that make a difference: all of them or, past the limit, none."""
        async with self.database.transaction() as tx:
            preferences = await events.preferences(tx, reader_id)
            asked = [Event(reader_id, self.clock(), action, text=text) for action, text in changes]
            effective = [event for event in asked if preferences.apply(event)]
            if max(len(preferences.interests), len(preferences.exclusions)) > MAX_PHRASES:
                raise TooMuchText("phrases", MAX_PHRASES)
            if any(len(event.text or "") > MAX_PHRASE_CHARS for event in effective):
                raise TooMuchText("phrase", MAX_PHRASE_CHARS)
            await events.append(tx, effective)
        if any(event.action is Action.ADD_EXCLUSION for event in effective):
            # Any request has the ranking store the exclusion's vector, which the fallback needs.
            with suppress(RankingUnavailable):
                await self.recommender.count_matches(reader_id, [])

    async def add_phrases(
        self, reader_id: int, interests: Sequence[str], exclusions: Sequence[str], *, replace: bool
    ) -> list[str]:
        """Returns the earlier interests that neither list names. `replace` drops them."""
        named = set(map(phrase_key, [*interests, *exclusions]))
        had = (await self.get(reader_id)).interests
        others = [phrase for key, phrase in had.items() if key not in named]
        changes = [(Action.DROP_INTEREST, phrase) for phrase in others if replace]
        changes += [(Action.ADD_INTEREST, phrase) for phrase in interests]
        changes += [(Action.ADD_EXCLUSION, phrase) for phrase in exclusions]
        await self.change(reader_id, changes)
        return others

    async def suggest_topics(self, reader_id: int, topics: Iterable[str]) -> list[str]:
        """Those that are not yet interests, by how many posts the reader's sources have on them."""
        has = (await self.get(reader_id)).interests
        new = [topic for topic in topics if phrase_key(topic) not in has]
        return await self.recommender.popular_topics(reader_id, new)

    async def count_matches(self, reader_id: int, interests: Sequence[str]) -> dict[str, int]:
        """The number of posts on each. Empty while the ranking is unavailable."""
        with suppress(RankingUnavailable):
            counts = await self.recommender.count_matches(reader_id, interests)
            return dict(zip(interests, counts, strict=True))
        return {}

    async def subtopics(self, reader_id: int, interest: str) -> list[str]:
        return await self.recommender.subtopics(reader_id, interest)

    async def languages(self, reader_id: int) -> tuple[set[str], dict[str, int]]:
        """Those that the reader has chosen, and the number of posts in each that is on offer."""
        chosen = (await self.get(reader_id)).languages
        # A chosen language stays on offer after its last post has gone, or it could not be dropped.
        return chosen, dict.fromkeys(chosen, 0) | await self.recommender.languages(reader_id)

    async def mark_source(self, reader_id: int, source_id: int, action: Action) -> Source | None:
        """Follows or mutes a source, or stops to. None if the reader may not see it."""
        async with self.database.transaction() as tx:
            visible = await sources.visible(tx, reader_id, [source_id])
            event = Event(reader_id, self.clock(), action, source_id=source_id)
            if visible and (await events.preferences(tx, reader_id)).apply(event):
                await events.append(tx, [event])
        return next(iter(visible), None)

    async def muted_sites(self, reader_id: int) -> tuple[list[str], list[Source]]:
        """The muted domains and the muted sources, each in alphabetical order."""
        async with self.database.transaction() as tx:
            preferences = await events.preferences(tx, reader_id)
            muted = await sources.visible(tx, reader_id, preferences.muted_sources)
        return sorted(preferences.muted_domains), muted

    async def domains_ever_muted(self, reader_id: int) -> list[str]:
        async with self.database.transaction() as tx:
            return await events.domains_ever_muted(tx, reader_id)
