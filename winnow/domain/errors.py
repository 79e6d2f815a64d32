class WinnowError(Exception):
    """A fault that the operator can fix. The message names the cause and is shown as it is."""

    exit_status = 1


class TooLittleData(WinnowError):  # noqa: N818
    """Nothing is wrong, but there is nothing to work on yet."""

    exit_status = 3


class RankingUnavailable(WinnowError):  # noqa: N818
    """The worker is down or overloaded, or the models are still loading. It will pass."""


class OutOfMemory(WinnowError):  # noqa: N818
    """Heavy work was stopped, so that the bot could keep its memory."""

    exit_status = 4
