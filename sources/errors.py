from datetime import timedelta
from enum import StrEnum, auto

from domain.errors import WinnowError


class Fault(StrEnum):
    invalid_address = auto()
    private_address = auto()
    telegram = auto()
    unreachable = auto()
    certificate = auto()
    timeout = auto()
    too_large = auto()
    too_many_redirects = auto()
    http_status = auto()
    not_a_feed = auto()
    not_opml = auto()


_CAUSES = {
    Fault.invalid_address: "this is not a valid http or https address",
    Fault.private_address: (
        "the address leads to a private network that WINNOW_ALLOWED_PRIVATE_HOSTS does not list"
    ),
    Fault.telegram: "Telegram's terms forbid reading its pages",
    Fault.unreachable: "the server could not be reached, or broke off its answer",
    Fault.certificate: "the server's TLS certificate is not trusted",
    Fault.timeout: "the server did not finish answering in time",
    Fault.too_large: "the document is too large",
    Fault.too_many_redirects: "the server redirects too many times",
    Fault.http_status: "the server answered with an error",
    Fault.not_a_feed: "this is not an RSS, Atom or JSON feed",
    Fault.not_opml: "this is not an OPML file",
}


class SourceError(WinnowError):
    """A source could not be read.

    An address can hold a secret, so the message never quotes one. Libraries' errors do quote
    them: raise this `from None`.
    """

    def __init__(
        self,
        fault: Fault,
        *,
        status: int | None = None,
        retry_after: timedelta | None = None,
        limit: str | None = None,
    ) -> None:
        super().__init__(fault)
        self.fault = fault
        self.status = status
        self.retry_after = retry_after
        self._limit = limit

    def __str__(self) -> str:
        cause = _CAUSES[self.fault]
        if self.status is not None:
            return f"{cause} (HTTP {self.status})"
        return f"{cause} (the limit is {self._limit})" if self._limit else cause
