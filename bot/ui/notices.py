"""How each kind of outbox notice reads."""

from collections.abc import Iterable, Mapping
from math import ceil
from typing import Any

from bot.handlers.admin.broadcast import broadcast_screen
from bot.handlers.admin.evaluation import evaluation_screens
from bot.handlers.channels.joining import approval_screen
from bot.ui.digests import digest_screen
from bot.ui.layout import NAME_UNITS, into_messages, trim
from bot.ui.models import version_text
from bot.ui.screens import Screen
from bot.ui.source_errors import fault_lines
from bot.ui.translator import Translator
from jobs.train import TrainingOutcome
from winnow.db.content import channels
from winnow.db.database import Transaction
from winnow.db.interactions import cards
from winnow.db.operations import broadcasts
from winnow.db.operations.outbox import Notice, NoticeKind
from winnow.db.trained import models


async def notice_screens(tx: Transaction, notice: Notice, t: Translator) -> list[Screen]:
    facts = notice.facts
    match notice.kind:
        case NoticeKind.DIGEST:
            posts = await cards.of_digest(tx, notice.reader_id, facts["id"])
            return [digest_screen(posts, t)] if posts else []
        case NoticeKind.FEED_REPORT:
            title = t("feeds-report", working=facts["working"], failed=len(facts["failed"]))
            return _with_faults(title, facts["failed"], t)
        case NoticeKind.DEAD_SOURCES:
            return _with_faults(t("sources-dead", count=len(facts["sources"])), facts["sources"], t)
        case NoticeKind.BROADCAST:
            broadcast = await broadcasts.get(tx, facts["id"])
            return [broadcast_screen(broadcast)] if broadcast else []
        case NoticeKind.CHANNEL_REQUEST:
            channel = await channels.of_source(tx, facts["source_id"])
            return [approval_screen(channel, t)] if channel and not channel.is_approved else []
        case NoticeKind.CHAT_PAUSED:
            minutes = ceil(facts["seconds"] / 60)
            return [Screen(t("chat-paused", chat=str(facts["chat_id"]), minutes=minutes))]
        case NoticeKind.ALERTS:
            lines = [_alert_text(alert, detail, t) for alert, detail in facts["new"].items()]
            lines += [t("alert-over", what=t(_name_of(alert))) for alert in facts["over"]]
            return [Screen(text) for text in into_messages([*lines, "/status"])]
        case NoticeKind.EVALUATION:
            return evaluation_screens(facts, notice.picture, t)
        case NoticeKind.TRAINING if facts["result"] == TrainingOutcome.TRIED:
            versions = await models.versions(tx, facts["encoder"])
            return [Screen(version_text(one, t)) for one in versions if one.id == facts["model_id"]]
        case NoticeKind.TRAINING:
            return [Screen(t(f"training-{facts['result']}", **facts))]


def _with_faults(title: str, feeds: Iterable[Mapping[str, Any]], t: Translator) -> list[Screen]:
    faults = [(feed["title"], feed["fault"], feed["http_status"]) for feed in feeds]
    return [Screen("\n".join([title, *fault_lines(t, faults)]))]


def _name_of(alert: str) -> str:
    return alert if alert.startswith("job-") else f"trouble-{alert}"


def _alert_text(alert: str, detail: str, t: Translator) -> str:
    if alert.startswith("job-"):
        return t("alert-job", job=t(alert), detail=trim(detail, 2 * NAME_UNITS))
    return t(f"alert-{alert}", detail=detail)
