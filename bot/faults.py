from bot.layout import NAME_UNITS, trim
from bot.texts import Say


def fault_line(say: Say, name: str, fault: str, http_status: int | None) -> str:
    """Names a source and says what is wrong with it."""
    cause = say(f"fault-{fault}", status=str(http_status))
    return say("source-fault", name=trim(name, NAME_UNITS), cause=cause)
