"""How each kind of outbox notice reads."""

from collections.abc import Iterable, Mapping
from math import ceil
from typing import Any

from bot.admin.broadcast import broadcast_screen
from bot.admin.evaluation import evaluation_screens
from bot.channels.joining import approval_screen
from bot.digests import digest_screen
from bot.faults import fault_lines
from bot.layout import NAME_UNITS, into_messages, trim
from bot.screens import Screen
from bot.texts import Say
from bot.trials import version_text
from jobs.train import Result
from storage import broadcasts, cards, channels, models
from storage.database import Transaction
from storage.outbox import Notice, NoticeKind


async def notice_screens(tx: Transaction, notice: Notice, say: Say) -> list[Screen]:
    facts = notice.facts
    match notice.kind:
        case NoticeKind.DIGEST:
            posts = await cards.of_digest(tx, notice.reader_id, facts["id"])
            return [digest_screen(posts, say)] if posts else []
        case NoticeKind.FEED_REPORT:
            title = say("feeds-report", working=facts["working"], failed=len(facts["failed"]))
            return _with_faults(title, facts["failed"], say)
        case NoticeKind.DEAD_SOURCES:
            return _with_faults(
                say("sources-dead", count=len(facts["sources"])), facts["sources"], say
            )
        case NoticeKind.BROADCAST:
            broadcast = await broadcasts.get(tx, facts["id"])
            return [broadcast_screen(broadcast)] if broadcast else []
        case NoticeKind.CHANNEL_REQUEST:
            channel = await channels.of_source(tx, facts["source_id"])
            return [approval_screen(channel, say)] if channel and not channel.is_approved else []
        case NoticeKind.CHAT_PAUSED:
            minutes = ceil(facts["seconds"] / 60)
            return [Screen(say("chat-paused", chat=str(facts["chat_id"]), minutes=minutes))]
        case NoticeKind.ALERTS:
            lines = [_alert(trouble, detail, say) for trouble, detail in facts["new"].items()]
            lines += [say("alert-over", what=say(_name_of(trouble))) for trouble in facts["over"]]
            return [Screen(text) for text in into_messages([*lines, "/status"])]
        case NoticeKind.EVALUATION:
            return evaluation_screens(facts, notice.picture, say)
        case NoticeKind.TRAINING if facts["result"] == Result.TRIED:
            versions = await models.versions(tx, facts["encoder"])
            return [
                Screen(version_text(one, say)) for one in versions if one.id == facts["model_id"]
            ]
        case NoticeKind.TRAINING:
            return [Screen(say(f"training-{facts['result']}", **facts))]


def _with_faults(title: str, feeds: Iterable[Mapping[str, Any]], say: Say) -> list[Screen]:
    faults = [(feed["title"], feed["fault"], feed["http_status"]) for feed in feeds]
    return [Screen("\n".join([title, *fault_lines(say, faults)]))]


def _name_of(trouble: str) -> str:
    return trouble if trouble.startswith("job-") else f"trouble-{trouble}"


def _alert(trouble: str, detail: str, say: Say) -> str:
    if trouble.startswith("job-"):
        return say("alert-job", job=say(trouble), detail=trim(detail, 2 * NAME_UNITS))
    return say(f"alert-{trouble}", detail=detail)
