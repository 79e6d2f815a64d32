"""The pictures of /stats and /status. Importing this module loads matplotlib."""

import io
import warnings
from collections.abc import Mapping, Sequence

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from bot.layout import trim
from bot.texts import Say
from storage.activity import Day, Ratings

LIKES, DISLIKES, PLAIN = "#2e8b57", "#c9ccd1", "#3b76af"
INTERESTS_DRAWN = 8


def reader_chart(
    by_interest: Mapping[str | None, Ratings], by_week: Mapping[int, Ratings], say: Say
) -> bytes:
    figure, (top, bottom) = _panels(say("chart-interests"), say("chart-like-rate"))
    most = sorted(by_interest, key=lambda name: sum(by_interest[name]))[-INTERESTS_DRAWN:]
    places, ratings = range(len(most)), [by_interest[name] for name in most]
    likes = [one.likes for one in ratings]
    top.barh(places, likes, color=LIKES, label=say("chart-liked"))
    bars = top.barh(
        places,
        [one.dislikes for one in ratings],
        left=likes,
        color=DISLIKES,
        label=say("chart-disliked"),
    )
    top.bar_label(bars, [f"{one.like_rate or 0:.0%}" for one in ratings], padding=4)
    labels = [trim(name or say("chart-other"), 22) for name in most]
    top.set_yticks(places, labels, parse_math=False)
    top.margins(x=0.15)
    top.xaxis.set_major_locator(MaxNLocator(integer=True))
    top.legend(frameon=False, loc="upper right", bbox_to_anchor=(1, -0.1), ncols=2)
    _rates(bottom, {ago: one.like_rate for ago, one in by_week.items()})
    _backwards(bottom, max([4, *by_week]), say("chart-weeks-ago"))
    return _png(figure)


def audience_chart(
    days: Sequence[Day], span: int, retention: Mapping[int, float], say: Say
) -> bytes:
    figure, (readers, likes, stay) = _panels(
        say("chart-readers"), say("chart-like-rate"), say("chart-retention")
    )
    readers.bar([day.days_ago for day in days], [day.readers for day in days], color=PLAIN)
    readers.yaxis.set_major_locator(MaxNLocator(4, integer=True))
    _rates(likes, {day.days_ago: day.ratings.like_rate for day in days})
    for axes in (readers, likes):
        _backwards(axes, span - 1, say("chart-days-ago"))
    _rates(stay, {week + 1: share for week, share in retention.items()}, PLAIN)
    stay.set(xlabel=say("chart-week-after-joining"), xlim=(0.5, max([3, *retention]) + 1.5))
    return _png(figure)


def _panels(*titles: str) -> tuple[Figure, Sequence[Axes]]:
    figure = Figure(figsize=(6, 1 + 2.4 * len(titles)), layout="constrained")
    panels = figure.subplots(len(titles))
    for axes, title in zip(panels, titles, strict=True):
        axes.set_title(title, loc="left", fontweight="bold")
        axes.spines[["top", "right"]].set_visible(False)
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    return figure, panels


def _rates(axes: Axes, rates: Mapping[int, float | None], colour: str = LIKES) -> None:
    known = {place: rate for place, rate in sorted(rates.items()) if rate is not None}
    axes.plot(list(known), list(known.values()), "o-", color=colour, markersize=4, clip_on=False)
    axes.set_ylim(0, 1)
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.grid(axis="y", alpha=0.3)


def _backwards(axes: Axes, longest_ago: int, label: str) -> None:
    axes.set(xlim=(longest_ago + 0.6, -0.6), xlabel=label)


def _png(figure: Figure) -> bytes:
    buffer = io.BytesIO()
    # The warning of a missing glyph would put a reader's words in the log.
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        figure.savefig(buffer, format="png", dpi=120)
    return buffer.getvalue()
