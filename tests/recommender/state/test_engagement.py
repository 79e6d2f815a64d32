import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from recommender.state.engagement import FEEDBACK_OF, HALF_LIVES, HOUR, Engagement, Feedback, Reach
from tests.support.factories.world import ANN, World
from winnow.domain.events import ANSWERS, Action

POSTS, END = 3, 20 * HOUR
# A post's row, a reader, an answer and its time.
LOGS = st.lists(
    st.tuples(
        st.integers(0, POSTS - 1),
        st.integers(1, 3),
        st.sampled_from(sorted(ANSWERS)),
        st.integers(0, int(END)),
    ),
    unique_by=lambda answer: answer[-1],
    max_size=30,
)


def engagement_after(log):
    engagement = Engagement()
    engagement.grow(POSTS, sources=2)
    for row, reader, action, time in log:
        engagement.apply(row, row % 2, reader, action, time, Reach.EVERYONE)
    return engagement


@settings(derandomize=True, database=None, deadline=None)
@given(LOGS, st.integers(1, 2))
def test_counts_are_those_of_the_last_answers_whatever_their_times_and_applied_twice(log, times):
    standing = {(row, reader): (action, time) for row, reader, action, time in log}
    expected, likes = np.zeros((POSTS, len(HALF_LIVES), len(Feedback))), set()
    for (row, reader), (action, time) in standing.items():
        if action in FEEDBACK_OF:
            decay = [0.5 ** ((END - time) / half_life) for half_life in HALF_LIVES.values()]
            expected[row, :, FEEDBACK_OF[action]] += decay
        if action is Action.LIKE:
            likes.add((row, reader, time))

    engagement = engagement_after(log * times)
    assert engagement.by_post.at(np.arange(POSTS), END) == pytest.approx(expected, abs=1e-9)
    assert engagement.overall(END) == pytest.approx(expected.sum(axis=0), abs=1e-9)
    assert engagement.by_source[0] == pytest.approx(expected[::2, -1].sum(axis=0))
    assert set(zip(*engagement.likes(), strict=True)) == likes


@pytest.mark.parametrize(
    ("correction", "totals", "history"),
    [
        (Action.LIKE, [1, 0, 0], [Feedback.LIKE]),
        (Action.DISLIKE, [0, 1, 0], [Feedback.DISLIKE]),
        (Action.SKIP, [0, 0, 1], [Feedback.SKIP]),
        (Action.UNRATE, [0, 0, 0], []),
    ],
)
def test_a_correction_replaces_the_rating_and_the_post_stays_seen(correction, totals, history):
    world = World()
    (post,) = world.publish("comet")
    world.do(Action.LIKE, post)
    world.do(correction, post)
    assert world.state.engagement.by_post.totals.tolist() == [totals]
    assert world.request(ANN).profile.history.answers.tolist() == history
    assert world.card() is None
