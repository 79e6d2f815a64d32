from collections.abc import Sequence

from bot.ui.layout import NAME_UNITS, trim
from bot.ui.translator import Translator

MOST_LISTED = 15


def fault_line(t: Translator, name: str, fault: str, http_status: int | None) -> str:
    """Names a source and says what is wrong with it."""
    cause = t(f"fault-{fault}", status=str(http_status))
    return t("source-fault", name=trim(name, NAME_UNITS), cause=cause)


def fault_lines(t: Translator, faults: Sequence[tuple[str, str, int | None]]) -> list[str]:
    """As many as fit in one message, and then the number of the rest."""
    lines = [fault_line(t, *fault) for fault in faults[:MOST_LISTED]]
    rest = len(faults) - len(lines)
    return [*lines, t("faults-more", count=rest)] if rest else lines
