"""Warnings are errors here, so a missing glyph or a collapsed layout fails."""

import io

import pytest
from matplotlib.image import imread

from bot.ui import charts
from bot.ui.translator import load_texts
from winnow.db.interactions.analytics import DailyActivity, RatingCounts

TEXTS = load_texts()


@pytest.fixture
def panels(monkeypatch):
    """Those of the last chart."""
    drawn, png = [], charts._png

    def spy(figure, t):
        drawn[:] = figure.axes
        return png(figure, t)

    monkeypatch.setattr(charts, "_png", spy)
    return drawn


def test_a_panel_without_data_says_so_and_keeps_its_size(panels):
    charts.audience_chart([DailyActivity(0, 1, RatingCounts())], 30, {}, TEXTS["ru"])
    assert [[text.get_text() for text in axes.texts] for axes in panels] == [
        [],
        ["Пока нет данных"],
        ["Пока нет данных"],
    ]
    assert all(axes.get_window_extent().height > 150 for axes in panels)


def test_any_interest_fits_and_the_bars_add_up_to_all_ratings(panels):
    names = [
        "распределённые базы данных и их изнанка!",
        "寿司 🍣",
        "🚀 space",
        "$\\frac$",
        "w" * 200,
    ]
    by_interest = {name: RatingCounts(20 - n, 1) for n, name in enumerate([*names, *"abcd", None])}
    picture = charts.reader_chart(by_interest, {0: RatingCounts(1, 0)}, TEXTS["en"])
    labels = [label.get_text() for label in panels[0].get_yticklabels()]
    assert labels[:4] == ["распределённые базы\nданных и их изнанка!", "…", "space", "$\\frac$"]
    assert labels[-1] == "everything else"
    assert sum(bar.get_width() for bar in panels[0].patches) == sum(map(sum, by_interest.values()))
    assert imread(io.BytesIO(picture))[:, [0, -1]].min() == 1, "something is cut off at the edge"
