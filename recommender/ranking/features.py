"""What the rankers know of a post, in groups. A feature is named `group.name`, and each trained
network is a group too."""

from collections.abc import Callable, Iterable, Mapping, Sequence

import numpy as np

from recommender.context.context import RankingContext
from recommender.core.arrays import Floats, Rows, l2_normalize
from recommender.ranking.quorum import crowd_mask
from recommender.state.engagement import EVER, HALF_LIVES, HOUR, RATING, TODAY, Feedback

Features = Mapping[str, Floats]
Group = dict[str, Floats | float]

SMOOTHING = 4.0
CROWD_SMOOTHING = 10.0
MOOD_ANSWERS = 10
HABIT_LIKES = 20


def post(context: RankingContext, rows: Rows) -> Group:
    title, text = context.catalogue.lengths[rows].T
    return {"hours": context.posts.age(rows) / HOUR, "title_length": title, "text_length": text}


def interest(context: RankingContext, rows: Rows) -> Group:
    return {
        "fit": context.typed.fit(rows),
        "penalty": context.typed.penalty[rows] if context.typed.exclusions else 0.0,
    }


def crowd(context: RankingContext, rows: Rows) -> Group:
    """Shares and lifts, not counts, so that they keep their meaning as the audience grows."""
    engagement, now = context.crowd.engagement, context.now.timestamp()
    counts, overall = engagement.by_post.at(rows, now), engagement.overall(now)
    counts *= crowd_mask(context, rows)[:, None, None]
    answered, all_answered = counts.sum(axis=2), overall.sum(axis=1)
    usual = (overall + 1) / (all_answered[:, None] + len(Feedback))
    excess = counts - answered[..., None] * usual
    by_half_life = {
        "answer_share": answered / (all_answered + 1),
        "like_share": counts[..., Feedback.LIKE] / (overall[:, Feedback.LIKE] + 1),
        "like_lift": excess[..., Feedback.LIKE] / (answered + SMOOTHING) / usual[:, Feedback.LIKE],
    }
    approval = excess @ RATING / (answered + CROWD_SMOOTHING)
    return {
        **{
            f"{name}_{half_life}": values[:, index]
            for name, values in by_half_life.items()
            for index, half_life in enumerate(HALF_LIVES)
        },
        "dislike_excess": excess[:, EVER, Feedback.DISLIKE] / (answered[:, EVER] + SMOOTHING),
        "approval_today": approval[:, TODAY],
        "approval_ever": approval[:, EVER],
    }


def source(context: RankingContext, rows: Rows) -> Group:
    """The source's standing with everybody, and with this reader."""
    history, all_sources = context.profile.history, context.catalogue.source_ids
    counts, sources = context.crowd.engagement.by_source, all_sources[rows]
    answered, likes = counts[sources].sum(axis=1), counts[sources, Feedback.LIKE]
    known = context.crowd.is_shared.copy()
    known[list(context.reader.preferences.subscribed)] = True
    all_answered, all_likes = counts[known].sum() + 1, counts[known, Feedback.LIKE].sum() + 1

    def own(weights: Floats) -> Floats:
        return np.bincount(all_sources[history.rows], weights, len(counts))[sources].astype(float)

    ratings = RATING[history.answers]
    todays_likes = history.todays_likes
    surplus = ratings - ratings.sum() / max(len(history), 1)
    return {
        "lift": (likes * all_answered / all_likes + SMOOTHING) / (answered + SMOOTHING),
        "share": answered / all_answered,
        "own_lift": (own(history.is_like * 1.0) + 2)
        / (len(context.profile.liked) * likes / all_likes + 2),
        "own_rating": own(surplus) / (own(np.ones(len(history))) + SMOOTHING),
        "own_today": own(todays_likes) / (todays_likes.sum() + 1),
        "in_network": context.posts.in_network[rows] * 1.0,
    }


def reader(context: RankingContext, rows: Rows) -> Group:
    """Alone these order nothing, but they tell a model how far to trust the rest."""
    history, age = context.profile.history, context.posts.age(rows)
    away = history.age[0] if len(history) else context.now.timestamp()
    latest_likes = history[np.flatnonzero(history.is_like)[:HABIT_LIKES]]
    ages_when_liked = context.posts.age(latest_likes.rows) - latest_likes.age
    usual_age = np.median(ages_when_liked) if len(latest_likes) else 0
    latest = RATING[history.answers[:MOOD_ANSWERS]]
    return {
        "answers": len(context.reader.seen),
        "like_rate": (len(context.profile.liked) + 0.5) / (len(history) + 1),
        "dislike_rate": float((history.answers == Feedback.DISLIKE).sum()) / (len(history) + 1),
        "mood": float(latest.sum()) / (len(latest) + 1),
        "hours_away": away / HOUR,
        "age_to_absence": age / (away + HOUR / 100),
        "age_to_habit": age / (abs(usual_age) + HOUR / 6),
        "answers_since_published": np.searchsorted(history.age, age, "right") * 1.0,
    }


def taste(context: RankingContext, rows: Rows) -> Group:
    to_likes, to_others, today = context.profile.affinities(rows)
    mean = context.profile.taste.mean(rows)
    return {"shift": mean, "to_likes": to_likes, "to_others": to_others, "today": today}


def nearest(context: RankingContext, rows: Rows) -> Group:
    vectors, history = context.catalogue.space.vectors, context.profile.history
    posts = vectors[rows]
    to_likes = posts @ vectors[context.profile.liked].T
    disliked = history.rows[history.answers == Feedback.DISLIKE]
    return {
        "like": to_likes.max(axis=1, initial=0),
        "five_likes": np.sort(to_likes)[:, -5:].sum(axis=1),
        "of_last_three": to_likes[:, :3].max(axis=1, initial=-1),
        "dislike": (posts @ vectors[disliked].T).max(axis=1, initial=0),
    }


def likers(context: RankingContext, rows: Rows) -> Group:
    space = context.catalogue.space
    own_taste = l2_normalize(space.vectors[context.profile.liked].sum(axis=0))
    liker_similarity = context.crowd.likers.liker_similarity(rows, own_taste, space)
    return {"kinship": liker_similarity * crowd_mask(context, rows)}


GROUPS: dict[str, Callable[[RankingContext, Rows], Group]] = {
    group.__name__: group
    for group in (post, interest, crowd, source, reader, taste, nearest, likers)
}
COSTLY_GROUPS = frozenset({"nearest", "likers", "argus", "argus-daily"})
"""Those that the light ranker does without."""


class LiveFeatures(dict[str, Floats]):
    """Some posts' features for one request. A group is computed when it is first read."""

    def __init__(self, context: RankingContext, rows: Rows) -> None:
        self._context = context
        self._rows = rows

    def __missing__(self, name: str) -> Floats:
        self._compute(group_of(name))
        if name not in self:
            raise KeyError(name)
        return self[name]

    def complete(self, groups: Iterable[str] = GROUPS) -> Features:
        for group in groups:
            self._compute(group)
        return self

    def _compute(self, group: str) -> None:
        context, rows, compute = self._context, self._rows, GROUPS.get(group)
        found = compute(context, rows) if compute else context.network_scores(group)(rows)
        for name, values in found.items():
            column = values if isinstance(values, np.ndarray) else np.full(len(rows), values)
            self[f"{group}.{name}"] = column


def group_of(name: str) -> str:
    return name.partition(".")[0]


def as_matrix(features: Features, names: Sequence[str]) -> Floats:
    return np.array([features[name] for name in names], np.float32).T
