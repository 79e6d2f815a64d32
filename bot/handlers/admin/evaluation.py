"""How the result of /evaluate reads."""

from typing import Any

from aiogram.utils.formatting import Pre, as_list
from tabulate import tabulate

from bot.ui.screens import Screen
from bot.ui.translator import Translator

FEWEST_READERS = 10
"""For a bootstrap interval to mean much."""


def evaluation_screens(facts: dict[str, Any], plot: bytes | None, t: Translator) -> list[Screen]:
    if "error" in facts:
        return [Screen(t("evaluation-failed", error=facts["error"]))]
    if not facts["lines"]:
        return [Screen(t("evaluation-too-little"))]
    rows = [
        [line["variant"], f"{auc['mean']:.2f}", f"{auc['low']:.2f}–{auc['high']:.2f}"]
        for line in facts["lines"]
        for auc in [line["metrics"]["AUC"]]
    ]
    # Narrow enough for a phone.
    table = tabulate(rows, ["", "AUC", "95%"], "plain", disable_numparse=True)
    count = facts["lines"][0]["count"]
    parts = [t("evaluation", count=count), Pre(table), t("evaluation-key")]
    if count < FEWEST_READERS:
        parts.append(t("evaluation-few"))
    text, entities = as_list(*parts, sep="\n\n").render()
    return [Screen(text, entities=entities), Screen(t("evaluation-plot"), picture=plot)]
