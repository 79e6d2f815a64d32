"""Compares the database with what the simulated readers did, and with what Telegram delivered."""

import re
import signal
from collections import Counter

import sqlalchemy as sa
from tabulate import tabulate

from benchmarks.reliability.steady_load import BROADCAST, card_id
from bot.ui.callback_data import RateInDigest
from tests.support.chatting import data_of, eventually, is_card, listed
from winnow.db import tables
from winnow.db.operations import inbox, outbox
from winnow.domain.events import ANSWERS, Action

RECOVERY_SECONDS = 60
NAMES_POSTGRES = re.compile("^(Postgres has failed|Cannot connect to Postgres)", re.MULTILINE)


async def settle(deployment):
    """Waits until everything is up again, and nothing is left to handle or to send."""
    harness = deployment.harness

    async def is_quiet():
        async with harness.database.transaction() as tx:
            waiting = await inbox.waiting(tx) + await outbox.waiting(tx)
        return not (waiting or harness.telegram.unconfirmed)

    await deployment.healthy()
    await eventually(is_quiet)


async def tally(deployment):
    """For each promise, how many cases there were and how many broke it."""
    cases, broken = Counter(), Counter()
    for reader in deployment.load.readers:
        async for promise, is_kept in _cases(deployment.harness, reader):
            cases[promise] += 1
            broken[promise] += not is_kept
    return {promise: (cases[promise], broken[promise]) for promise in sorted(cases)}


def tally_processes(services):
    """Call it once they have stopped."""
    logs = {service: service.log.read_text() for service in services}
    servers = [service for service in services if service.command != "train"]
    ends = [status for server in servers for status in server.statuses[:-1]]
    explained = sum(len(NAMES_POSTGRES.findall(logs[server])) for server in servers)
    unexplained = len(ends) - ends.count(-signal.SIGKILL) - explained
    return {
        "no log holds a traceback": (len(logs), sum("Traceback" in one for one in logs.values())),
        "a server that stops by itself names the cause": (len(ends), max(unexplained, 0)),
        "SIGTERM stops it cleanly": (len(servers), sum(one.statuses[-1] != 0 for one in servers)),
    }


def report(tallies):
    """Returns whether every promise was kept."""
    rows = [(promise, *counts) for promise, counts in tallies.items()]
    print(tabulate(rows, headers=["promise", "cases", "broken"]))
    return not any(broken for _, broken in tallies.values())


async def _cases(harness, reader):
    user, log = reader.user, await harness.log_of(reader.user)
    async with harness.database.transaction() as tx:
        post_of = dict((await tx.execute(sa.select(*tables.cards.c["id", "post_id"]))).all())
        title_of = dict((await tx.execute(sa.select(*tables.sources.c["id", "title"]))).all())

    for card, rating in reader.ratings.items():
        stored = [
            one.action for one in log if one.post_id == post_of[card] and one.action in ANSWERS
        ]
        yield "a rating is not lost", rating in stored
        yield "a rating counts once", len(stored) <= 1

    interests = [one.text for one in log if one.action is Action.ADD_INTEREST]
    confirmed = {phrase for message in user.messages for phrase in listed(message)}
    for phrase in confirmed.intersection(reader.interests):
        yield "a confirmed interest is stored once", interests.count(phrase) == 1

    sources = [title_of[one.source_id] for one in log if one.action is Action.SUBSCRIBE]
    for name in reader.sources:
        if any(f"Added {name} " in message.text for message in user.messages):
            yield "a confirmed source is stored once", sources.count(name) == 1

    for (kind, _), copies in Counter(filter(None, map(_identity, user.messages))).items():
        yield f"a {kind} comes once", copies == 1

    user.unread.clear()
    await user.send("/feed")
    yield "a reader is served afterwards", await reader.next_card(RECOVERY_SECONDS) is not None


def _identity(message):
    if card := card_id(message):
        return "card", card
    if is_card(message):
        return "digest", RateInDigest.unpack(data_of(message, "👎")).card
    return ("broadcast", message.text) if message.text.startswith(BROADCAST) else None
