"""Tells readers of sources that have died, and admins of whatever stays broken: each once."""

import asyncio
import shutil
from collections import defaultdict
from collections.abc import Collection
from dataclasses import asdict, dataclass, field
from datetime import timedelta
from pathlib import Path

from jobs.scheduler import Job
from recommender.interface import Recommender
from winnow.db.accounts import readers
from winnow.db.content import feeds, sources
from winnow.db.database import Database, Transaction
from winnow.db.operations import alerts, job_runs, outbox
from winnow.db.operations.outbox import Notice, NoticeKind
from winnow.domain.clock import Clock
from winnow.domain.errors import WinnowError

DEAD_AFTER = timedelta(days=3)
FAILURES_IN_A_ROW = 3
MOST_FEEDS_FAILING_FOR = timedelta(hours=2)
LEAST_FREE_BYTES = 2**30


def free_bytes(folder: Path) -> int:
    """The folder itself need not exist, as with an external database."""
    return shutil.disk_usage(next(one for one in (folder, *folder.parents) if one.exists())).free


@dataclass(frozen=True)
class AlertJob:
    """Checks the worker, the disk, the jobs and the feeds, and queues a notice of each change."""

    database: Database
    recommender: Recommender
    admin_ids: Collection[int]
    data_dir: Path
    clock: Clock
    _mutex: asyncio.Lock = field(default_factory=asyncio.Lock)

    async def run(self) -> None:
        """Let two runs overlap: the second sees a change that the first was too early for."""
        async with self._mutex:
            await self._check()

    async def _check(self) -> None:
        active = {}
        try:
            await self.recommender.health()
        except WinnowError as error:
            active["worker"] = str(error)
        if (free := free_bytes(self.data_dir)) < LEAST_FREE_BYTES:
            active["disk"] = str(free // 2**20)
        async with self.database.transaction() as tx:
            admins = [admin.id for admin in await readers.admins(tx, self.admin_ids)]
            await self._notify_dead_sources(tx, admins)
            active |= await self._stored_alerts(tx)
            new, over = await alerts.replace(tx, active if admins else ())
            facts = {"new": {name: active[name] for name in new}, "over": over}
            for admin in admins if new or over else ():
                await outbox.put(tx, Notice(admin, NoticeKind.ALERTS, facts), self.clock())

    async def _stored_alerts(self, tx: Transaction) -> dict[str, str]:
        active = {}
        for job, run in (await job_runs.latest(tx)).items():
            if job == Job.TRAIN and run.lacked_memory:
                active["memory"] = ""
            elif job in set(Job) and run.failures_in_a_row >= FAILURES_IN_A_ROW:
                active[f"job-{job}"] = run.error or ""
        failing, total = await feeds.failing_share(tx, self.clock() - MOST_FEEDS_FAILING_FOR)
        if failing > max(total / 2, 2):
            active["feeds"] = f"{failing}/{total}"
        return active

    async def _notify_dead_sources(self, tx: Transaction, admins: list[int]) -> None:
        by_reader = defaultdict[int, dict[int, feeds.DeadFeed]](dict)
        since = self.clock() - DEAD_AFTER
        for dead, subscribers in await feeds.take_newly_dead(tx, since, FAILURES_IN_A_ROW):
            for reader_id in {*subscribers, *(admins if dead.is_shared else ())}:
                by_reader[reader_id][dead.source_id] = dead
        for reader_id, own in by_reader.items():
            named = await sources.visible(tx, reader_id, own)
            listed = [asdict(own[source.id]) | {"title": source.title} for source in named]
            notice = Notice(reader_id, NoticeKind.DEAD_SOURCES, {"sources": listed})
            await outbox.put(tx, notice, self.clock())
