from datetime import timedelta
from enum import StrEnum, auto

from winnow.domain.errors import WinnowError


class Fault(StrEnum):
    """Why a source could not be read. Each has a text in bot/locales."""

    INVALID_ADDRESS = auto()
    PRIVATE_ADDRESS = auto()
    FAKE_ADDRESS = auto()
    PROXY = auto()
    SECRET = auto()
    TELEGRAM = auto()
    UNREACHABLE = auto()
    CERTIFICATE = auto()
    TIMEOUT = auto()
    TOO_LARGE = auto()
    TOO_MANY_REDIRECTS = auto()
    HTTP_STATUS = auto()
    NOT_A_FEED = auto()
    NOT_OPML = auto()
    INTERNAL = auto()


_CAUSES = {
    Fault.INVALID_ADDRESS: "this is not a valid http or https address",
    Fault.PRIVATE_ADDRESS: (
        "the address leads to a private network that WINNOW_ALLOWED_PRIVATE_HOSTS does not list"
    ),
    Fault.FAKE_ADDRESS: (
        "a VPN or tunnel gives this machine fake addresses for every name; see `winnow doctor`"
    ),
    Fault.PROXY: "the proxy could not be reached, or would not connect to the server",
    Fault.SECRET: (
        "its address seems to hold a key, and the catalogue is for every reader; send it to the "
        "bot in the chat, where it can be kept private or shared"
    ),
    Fault.TELEGRAM: "Telegram's terms forbid reading its pages",
    Fault.UNREACHABLE: "the server could not be reached, or broke off its answer",
    Fault.CERTIFICATE: "the server's TLS certificate is not trusted",
    Fault.TIMEOUT: "the server did not finish answering in time",
    Fault.TOO_LARGE: "the document is too large",
    Fault.TOO_MANY_REDIRECTS: "the server redirects too many times",
    Fault.HTTP_STATUS: "the server answered with an error",
    Fault.NOT_A_FEED: "this is not an RSS, Atom or JSON feed",
    Fault.NOT_OPML: "this is not an OPML file",
    Fault.INTERNAL: "Winnow failed to read or store it",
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
