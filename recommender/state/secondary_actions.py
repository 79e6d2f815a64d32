from collections import defaultdict

from winnow.domain.events import UNDOING, Action, Event

_UNDOES = {undoing: action for action, undoing in UNDOING.items()}


class SecondaryActions:
    """What one reader has done on cards besides answering them, and has not taken back."""

    def __init__(self) -> None:
        self.posts: defaultdict[Action, set[int | None]] = defaultdict(set)
        # A source is also unmuted or unfollowed from a list, or from another of its cards.
        self._done_on: dict[tuple[Action, int | None], set[int | None]] = {}

    def apply(self, event: Event) -> None:
        if event.action in UNDOING:
            self.posts[event.action].add(event.post_id)
            if event.source_id:
                self._done_on.setdefault((event.action, event.source_id), set()).add(event.post_id)
        elif action := _UNDOES.get(event.action):
            self.posts[action] -= self._done_on.pop((action, event.source_id), {event.post_id})
