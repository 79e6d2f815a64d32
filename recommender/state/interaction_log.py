"""A recorded log, and the replay of it that shows each request only its past."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import groupby

import numpy as np

from recommender.core.arrays import Rows
from recommender.state.catalogue import LIVE_POSTS
from recommender.state.engagement import FEEDBACK_OF
from recommender.state.reader import ReaderState
from recommender.state.store import FeatureStore
from winnow.domain.events import ANSWERS, RECOMMENDED, Action, Event
from winnow.domain.posts import EmbeddedPosts
from winnow.domain.sources import Source, Visibility


@dataclass(frozen=True)
class InteractionLog:
    """The sources, posts and events that training or an evaluation replays."""

    sources: Sequence[Source]
    posts: EmbeddedPosts
    """Oldest first."""
    events: Sequence[Event]
    """Oldest first."""
    window: int = LIVE_POSTS

    def before(self, time: datetime) -> "InteractionLog":
        return replace(self, events=[event for event in self.events if event.time < time])

    def of_readers(self, reader_ids: Collection[int]) -> "InteractionLog":
        return replace(self, events=[one for one in self.events if one.reader_id in reader_ids])

    def shared(self) -> "InteractionLog":
        """Without private sources, from which no model that serves everybody may learn."""
        shared = {source.id for source in self.sources if source.audience is Visibility.EVERYONE}
        kept = [place for place, post in enumerate(self.posts.posts) if post.source_id in shared]
        if len(kept) == len(self.posts.posts):
            return self
        posts = self.posts.take(kept)
        known = {None, *(post.id for post in posts.posts)}
        return replace(self, posts=posts, events=[e for e in self.events if e.post_id in known])

    def empty_state(self) -> FeatureStore:
        state = FeatureStore(self.posts.vectors.shape[1], window=self.window)
        state.put_sources(self.sources)
        return state


@dataclass(frozen=True, slots=True)
class Impression:
    """Posts that one reader was shown at one moment, each with the answer that it got."""

    reader_id: int
    time: datetime
    answers: list[Event]


def impressions(events: Sequence[Event]) -> list[Impression]:
    """In time order. A card that was never answered says nothing, and is left out.

    Where the log says when a card was shown, that is its moment and its last answer is its label.
    """
    shown_at: dict[tuple[int, int | None], datetime] = {}
    last_answers: dict[tuple[int, int | None, datetime], Event] = {}
    for event in events:
        card = event.reader_id, event.post_id
        if event.action is Action.SHOWN:
            shown_at.setdefault(card, event.time)
        elif event.action in ANSWERS and event.context in RECOMMENDED:
            last_answers[*card, shown_at.get(card, event.time)] = event
    grouped = defaultdict(list)
    for (reader_id, _, time), answer in last_answers.items():
        if answer.action in FEEDBACK_OF:
            grouped[time, reader_id].append(answer)
    return [Impression(reader, time, grouped[time, reader]) for time, reader in sorted(grouped)]


def walk(
    interactions: InteractionLog, selected: Sequence[Impression]
) -> Iterator[tuple[FeatureStore, ReaderState, Impression, Rows]]:
    """Replays the log, and pauses at each selected impression, before that moment's events."""
    state, posts = interactions.empty_state(), interactions.posts
    published = [post.published_at for post in posts.posts]
    position = {post.id: index for index, post in enumerate(posts.posts)}
    is_stored = np.zeros(len(published), bool)
    due = 0
    pending = iter(selected)
    impression = next(pending, None)

    for time, group in groupby(interactions.events, key=lambda event: event.time):
        if impression is None:
            return
        events = list(group)
        newly_due = range(due, due := max(due, bisect_right(published, time)))
        # A post that is answered before its stated date evidently exists already.
        mentioned = (position[event.post_id] for event in events if event.post_id in position)
        if arrivals := sorted({i for i in (*newly_due, *mentioned) if not is_stored[i]}):
            is_stored[arrivals] = True
            state.put_posts(posts.take(arrivals))
        for event in events:
            if event.reader_id not in state.readers:
                state.readers[event.reader_id] = ReaderState(event.reader_id)
        while impression and impression.time <= time:
            rows = state.catalogue.rows(answer.post_id or 0 for answer in impression.answers)
            yield state, state.readers[impression.reader_id], impression, rows
            impression = next(pending, None)
        for event in events:
            state.apply(event)
