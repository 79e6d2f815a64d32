"""How each kind of outbox notice reads."""

from math import ceil

from bot.channels.joining import approval_screen
from bot.faults import fault_line
from bot.layout import into_messages
from bot.screens import Screen
from bot.texts import Say
from bot.trials import version_text
from jobs.train import Result
from storage import channels, models
from storage.database import Transaction
from storage.outbox import Notice, NoticeKind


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
        case NoticeKind.TRAINING if facts["result"] == Result.TRIED:
            versions = await models.versions(tx, facts["encoder"])
            return [
                Screen(version_text(one, say)) for one in versions if one.id == facts["model_id"]
            ]
        case NoticeKind.TRAINING:
            return [Screen(say(f"training-{facts['result']}", **facts))]
