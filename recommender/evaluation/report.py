"""Tables as text, as JSON and as a picture."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from tabulate import tabulate

from recommender.evaluation.results import EVERYONE, Estimate, Table

PLOTTED_METRICS = ("AUC", "P@10", "coverage", "Recall@50")


def as_text(tables: Sequence[Table]) -> str:
    parts = []
    for table in tables:
        metrics = list(dict.fromkeys(name for line in table.lines for name in line.metrics))
        rows = [
            [line.segment, line.variant, line.count, *(_cell(line.metrics.get(m)) for m in metrics)]
            for line in table.lines
        ]
        grid = tabulate(rows, ["segment", "variant", "n", *metrics], disable_numparse=True)
        parts.append(f"{table.name.capitalize()}. {table.method}\n\n{grid}")
    return "\n\n".join([*parts, "In brackets: 95% bootstrap intervals."])


def _cell(estimate: Estimate | None) -> str:
    return f"{estimate.mean:.3f} ({estimate.low:.3f}, {estimate.high:.3f})" if estimate else ""


def as_json(tables: Sequence[Table]) -> str:
    def described(table: Table) -> dict[str, object]:
        lines = [
            asdict(line) | {"metrics": {name: one._asdict() for name, one in line.metrics.items()}}
            for line in table.lines
        ]
        return {"method": table.method, "lines": lines, "curves": table.curves}

    by_name = {table.name: described(table) for table in tables}
    return json.dumps(by_name, ensure_ascii=False, indent=2)


def plot(tables: Sequence[Table], path: Path) -> None:
    panels = [
        (table, metric)
        for table in tables
        for metric in (("",) if table.curves else PLOTTED_METRICS)
        if table.curves or metric in table.lines[0].metrics
    ]
    figure = Figure(figsize=(4 * len(panels), 3.6), layout="constrained")
    (row,) = figure.subplots(1, len(panels), squeeze=False)
    for axes, (table, metric) in zip(row, panels, strict=True):
        axes.spines[["top", "right"]].set_visible(False)
        if table.curves:
            _plot_curves(axes, table)
        else:
            _plot_intervals(axes, table, metric)
    figure.savefig(path, dpi=130)


def _plot_intervals(axes: Axes, table: Table, metric: str) -> None:
    lines = [line for line in table.lines if line.segment == EVERYONE]
    for place, line in enumerate(lines):
        mean, low, high = line.metrics[metric]
        colour = "C0" if place == 0 else "grey"
        axes.plot([low, high], [place, place], color=colour)
        axes.plot(mean, place, "o", color=colour)
    axes.set_yticks(range(len(lines)), [line.variant for line in lines])
    axes.invert_yaxis()
    axes.grid(axis="x", alpha=0.3)
    axes.set_title(f"{table.name}: {metric}")


def _plot_curves(axes: Axes, table: Table) -> None:
    for name, curve in table.curves.items():
        axes.plot(range(1, len(curve) + 1), curve, label=name)
    axes.set(title="learning from ratings alone", xlabel="card", ylabel="precision", ylim=(0, 1))
    axes.legend(frameon=False)
