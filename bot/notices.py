"""How each kind of outbox notice reads."""

from math import ceil

from bot.channels.joining import approval_screen
from bot.faults import fault_line
from bot.layout import into_messages
from bot.screens import Screen
from bot.texts import Say
from domain.notices import NoticeKind
from storage import channels
from storage.database import Transaction
from storage.outbox import Notice


async def notice_screens(tx: Transaction, notice: Notice, say: Say) -> list[Screen]:
    facts = notice.facts
    match notice.kind:
        case NoticeKind.FEED_REPORT:
            lines = [say("feeds-report", working=facts["working"], failed=len(facts["failed"]))]
            lines += [
                fault_line(say, feed["title"], feed["fault"], feed["http_status"])
                for feed in facts["failed"]
            ]
            return [Screen(text) for text in into_messages(lines)]
        case NoticeKind.CHANNEL_REQUEST:
            channel = await channels.of_source(tx, facts["source_id"])
            return [approval_screen(channel, say)] if channel and not channel.is_approved else []
        case NoticeKind.CHAT_PAUSED:
            minutes = ceil(facts["seconds"] / 60)
            return [Screen(say("chat-paused", chat=str(facts["chat_id"]), minutes=minutes))]
