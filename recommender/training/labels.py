"""Which actions followed each example."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime, timedelta

import numpy as np

from recommender.core.arrays import Mask
from recommender.state.engagement import FEEDBACK_OF, Feedback
from recommender.state.secondary_actions import SecondaryActions
from recommender.training.examples import Examples
from winnow.domain.events import ANSWERS, UNDOING, Action, Event

LINGER = "linger"
# Sooner is a glance; later, the reader had put the phone down.
LINGERING = (timedelta(seconds=15), timedelta(minutes=15))

Card = tuple[int, int | None]


class ActionLabels:
    """Gives each example a yes or a no for every action that the ranker predicts."""

    def __init__(self, events: Sequence[Event]) -> None:
        self._marks: defaultdict[int, SecondaryActions] = defaultdict(SecondaryActions)
        self._lingered: set[Card] = set()
        unanswered: dict[Card, datetime] = {}
        for event in events:
            card = event.reader_id, event.post_id
            self._marks[event.reader_id].apply(event)
            if event.action is Action.SHOWN:
                unanswered[card] = event.time
            elif event.action in ANSWERS:
                taken = event.time - unanswered.pop(card, event.time)
                if LINGERING[0] <= taken <= LINGERING[1]:
                    self._lingered.add(card)

    def of(self, examples: Examples) -> dict[str, Mask]:
        """Time to answer is a label only where it helps: where lingering goes with liking."""
        cards = list(zip(examples.readers.tolist(), examples.posts.tolist(), strict=True))
        labels = {str(action): examples.answers == answer for action, answer in FEEDBACK_OF.items()}
        for action in UNDOING:
            marked = [post in self._marks[reader].posts[action] for reader, post in cards]
            labels[str(action)] = np.array(marked, bool)
        liked = examples.answers == Feedback.LIKE
        lingered = np.array([card in self._lingered for card in cards], bool)
        if lingered.any() and liked[lingered].mean() > liked.mean():
            labels[LINGER] = lingered
        return labels
