"""Which actions followed each example."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime, timedelta

import numpy as np

from domain.events import ANSWERS, UNDOING, Action, Event
from recommender.arrays import Mask
from recommender.state.engagement import ANSWER_OF, Answer
from recommender.training.examples import Examples

LINGER = "linger"
# Sooner is a glance; later, the reader had put the phone down.
LINGERING = (timedelta(seconds=15), timedelta(minutes=15))

Card = tuple[int, int | None]


class Labels:
    def __init__(self, events: Sequence[Event]) -> None:
        undoes = {undoing: action for action, undoing in UNDOING.items()}
        self._cards: defaultdict[str, set[Card]] = defaultdict(set)
        unanswered: dict[Card, datetime] = {}
        # A source is also unmuted or unfollowed from a list, or from another of its cards.
        by_source: dict[tuple[Action, int, int], Card] = {}
        for event in events:
            card = event.reader_id, event.post_id
            if event.action is Action.SHOWN:
                unanswered[card] = event.time
            elif event.action in UNDOING:
                self._cards[event.action].add(card)
                if event.source_id:
                    by_source[event.action, event.reader_id, event.source_id] = card
            elif action := undoes.get(event.action):
                done_on = by_source.pop((action, event.reader_id, event.source_id or 0), card)
                self._cards[action].discard(done_on)
            elif event.action in ANSWERS:
                taken = event.time - unanswered.pop(card, event.time)
                if LINGERING[0] <= taken <= LINGERING[1]:
                    self._cards[LINGER].add(card)

    def of(self, examples: Examples) -> dict[str, Mask]:
        """Time to answer is a label only where it helps: where lingering goes with liking."""
        cards = list(zip(examples.readers.tolist(), examples.posts.tolist(), strict=True))
        labels = {str(action): examples.answers == answer for action, answer in ANSWER_OF.items()}
        for action in (*UNDOING, LINGER):
            labels[str(action)] = np.array([card in self._cards[action] for card in cards], bool)
        liked, lingered = examples.answers == Answer.LIKE, labels[LINGER]
        if not (lingered.any() and liked[lingered].mean() > liked.mean()):
            del labels[LINGER]
        return labels
