"""Tells a server that is down, overloaded or out of disk from a query that is wrong."""

import asyncpg
import sqlalchemy as sa

# Connection, resources, operator, system, and a server that has become read-only.
_STATES = ("08", "53", "57P", "58", "25006")


def is_outage(error: BaseException) -> bool:
    """Whether the same work may succeed later, however often it has failed."""
    match error:
        case BaseExceptionGroup():
            return all(map(is_outage, error.exceptions))
        case sa.exc.DBAPIError():
            return error.connection_invalidated or _has_outage_state(error.orig)
        case ConnectionError() | sa.exc.TimeoutError():
            return True
        case asyncpg.InterfaceError():
            return "closed" in str(error)
        case _:
            return _has_outage_state(error)


def cause_of(outage: BaseException) -> str:
    """In the server's words, without the statement."""
    match outage:
        case BaseExceptionGroup():
            return cause_of(outage.exceptions[0])
        case sa.exc.DBAPIError():
            return str(outage.orig)
        case _:
            return str(outage)


def _has_outage_state(error: BaseException | None) -> bool:
    return str(getattr(error, "sqlstate", "")).startswith(_STATES)
