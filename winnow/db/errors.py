"""Tells a server that is down, overloaded or out of disk from a query that is wrong."""

import sqlalchemy as sa
from tenacity import RetryCallState

# Connection, resources, operator, system, and a server that has become read-only.
_STATES = ("08", "53", "57P", "58", "25006")
# asyncpg's own errors have no state. The second comes between a server's last message and its exit.
_HUNG_UP = ("connection is closed", "cannot switch to state")


def is_transient(error: BaseException) -> bool:
    """Whether the same work may succeed later, however often it has failed."""
    match error:
        case BaseExceptionGroup():
            return all(map(is_transient, error.exceptions))
        case sa.exc.DBAPIError():
            return error.connection_invalidated or _says_so(error.orig)
        case ConnectionError() | sa.exc.TimeoutError():
            return True
        case _:
            return _says_so(error)


def cause_of(outage: BaseException) -> str:
    """In the server's words, without the statement."""
    match outage:
        case BaseExceptionGroup():
            return cause_of(outage.exceptions[0])
        case sa.exc.DBAPIError():
            return str(outage.orig)
        case _:
            return str(outage)


def last_error(state: RetryCallState) -> BaseException:
    """For tenacity's callbacks that run only after a failed attempt."""
    error = state.outcome.exception() if state.outcome else None
    assert error is not None
    return error


def _says_so(error: BaseException | None) -> bool:
    state = str(getattr(error, "sqlstate", ""))
    return state.startswith(_STATES) or any(words in str(error) for words in _HUNG_UP)
