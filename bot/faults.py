from collections.abc import Sequence

from bot.layout import NAME_UNITS, trim
from bot.texts import Say

MOST_LISTED = 15


def fault_line(say: Say, name: str, fault: str, http_status: int | None) -> str:
    """Names a source and says what is wrong with it."""
    cause = say(f"fault-{fault}", status=str(http_status))
    return say("source-fault", name=trim(name, NAME_UNITS), cause=cause)


def fault_lines(say: Say, faults: Sequence[tuple[str, str, int | None]]) -> list[str]:
    """As many as fit in one message, and then the number of the rest."""
    lines = [fault_line(say, *fault) for fault in faults[:MOST_LISTED]]
    rest = len(faults) - len(lines)
    return [*lines, say("faults-more", count=rest)] if rest else lines
