from enum import StrEnum


class NoticeKind(StrEnum):
    """What the bot tells a reader unasked."""

    FEED_REPORT = "feed_report"
    CHANNEL_REQUEST = "channel_request"
    CHAT_PAUSED = "chat_paused"
