"""The pictures of /stats and /status. Importing this module loads matplotlib."""

import io
import textwrap
from collections.abc import Mapping, Sequence

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, findfont, get_font
from matplotlib.ticker import MaxNLocator, PercentFormatter

from bot.ui.translator import Translator
from winnow.db.interactions.analytics import DailyActivity, RatingCounts

LIKES, DISLIKES, PLAIN = "#2e8b57", "#c9ccd1", "#3b76af"
INTERESTS_DRAWN, FEWEST_ROWS = 7, 4
LABEL_CHARS = 22


def reader_chart(
    by_interest: Mapping[str | None, RatingCounts],
    by_week: Mapping[int, RatingCounts],
    t: Translator,
) -> bytes:
    figure, (top, bottom) = _panels(t("chart-interests"), t("chart-like-rate"), height=3.4)
    if rows := _rows(by_interest, t):
        _rating_bars(top, rows, t)
    _rates(bottom, {ago: one.like_rate for ago, one in by_week.items()})
    _backwards(bottom, max([4, *by_week]), t("chart-weeks-ago"))
    return _png(figure, t)


def audience_chart(
    days: Sequence[DailyActivity], span: int, retention: Mapping[int, float], t: Translator
) -> bytes:
    figure, (readers, likes, stay) = _panels(
        t("chart-readers"), t("chart-like-rate"), t("chart-retention"), height=2.7
    )
    readers.bar([day.days_ago for day in days], [day.readers for day in days], color=PLAIN)
    readers.yaxis.set_major_locator(_whole_numbers())
    _rates(likes, {day.days_ago: day.ratings.like_rate for day in days})
    for axes in (readers, likes):
        _backwards(axes, span - 1, t("chart-days-ago"))
    _rates(stay, {week + 1: share for week, share in retention.items()}, PLAIN)
    stay.set(xlabel=t("chart-week-after-joining"), xlim=(0.5, max([3, *retention]) + 1.5))
    return _png(figure, t)


def _rows(
    by_interest: Mapping[str | None, RatingCounts], t: Translator
) -> list[tuple[str, RatingCounts]]:
    """The most rated interests, and last all other ratings together."""
    named = sorted(filter(None, by_interest), key=lambda name: -sum(by_interest[name]))
    drawn = named[:INTERESTS_DRAWN]
    others = (ratings for name, ratings in by_interest.items() if name not in drawn)
    rows = [(_label(name), by_interest[name]) for name in drawn]
    rest = RatingCounts(*map(sum, zip(*others, strict=True)))
    return [*rows, (t("chart-other"), rest)] if any(rest) else rows


def _label(interest: str) -> str:
    """Without what the font lacks, such as emoji: matplotlib would draw boxes, and put the
    reader's words in the log."""
    font = get_font(findfont(FontProperties()))
    drawable = "".join(char if font.get_char_index(ord(char)) else " " for char in interest)
    return textwrap.fill(drawable.strip(), LABEL_CHARS, max_lines=2, placeholder="…") or "…"


def _rating_bars(axes: Axes, rows: Sequence[tuple[str, RatingCounts]], t: Translator) -> None:
    labels, ratings = zip(*rows, strict=True)
    likes, dislikes = zip(*ratings, strict=True)
    places = range(len(rows))
    axes.barh(places, likes, color=LIKES, label=t("chart-liked"))
    bars = axes.barh(places, dislikes, left=likes, color=DISLIKES, label=t("chart-disliked"))
    axes.bar_label(bars, [f"{one.like_rate or 0:.0%}" for one in ratings], padding=4)
    axes.set_yticks(places, labels, parse_math=False, linespacing=0.9)
    axes.set_xlim(0, 1.15 * max(1, *map(sum, ratings)))
    axes.set_ylim(max(len(rows), FEWEST_ROWS) - 0.4, -0.6)
    axes.legend(frameon=False, loc="upper right", bbox_to_anchor=(1, -0.1), ncols=2)


def _panels(*titles: str, height: float) -> tuple[Figure, list[Axes]]:
    """Each in a subfigure, so that one's long labels do not narrow the others."""
    figure = Figure(figsize=(6, height * len(titles)))
    figure.set_layout_engine("constrained", w_pad=0.12, h_pad=0.08)
    panels = []
    for part, title in zip(figure.subfigures(len(titles), squeeze=False).flat, titles, strict=True):
        panels.append(axes := part.subplots())
        axes.set_title(title, loc="left", fontweight="bold", pad=10)
        axes.spines[["top", "right"]].set_visible(False)
        axes.xaxis.set_major_locator(_whole_numbers())
    return figure, panels


def _whole_numbers() -> MaxNLocator:
    return MaxNLocator(8, integer=True, steps=[1, 2, 5, 10])


def _rates(axes: Axes, rates: Mapping[int, float | None], colour: str = LIKES) -> None:
    if known := {place: rate for place, rate in sorted(rates.items()) if rate is not None}:
        axes.plot([*known], [*known.values()], "o-", color=colour, markersize=5, clip_on=False)
    axes.set_ylim(0, 1)
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.grid(axis="y", alpha=0.3)


def _backwards(axes: Axes, longest_ago: int, label: str) -> None:
    axes.set(xlim=(longest_ago + 0.6, -0.6), xlabel=label)


def _png(figure: Figure, t: Translator) -> bytes:
    for axes in figure.axes:
        if not axes.has_data():
            axes.set_axis_off()
            middle = 0.5, 0.5
            axes.text(*middle, t("chart-empty"), ha="center", c="grey", transform=axes.transAxes)
    buffer = io.BytesIO()
    figure.savefig(buffer, format="png", dpi=120)
    return buffer.getvalue()
