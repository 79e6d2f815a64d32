"""Evaluates the bot's own ratings when an admin asks."""

import asyncio
import json
import tempfile
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from jobs.scheduler import Job, without_secrets
from winnow.db.database import Database
from winnow.db.operations import job_requests, outbox
from winnow.db.operations.outbox import Notice, NoticeKind
from winnow.domain.clock import Clock
from winnow.domain.errors import TooLittleData


@dataclass(frozen=True)
class EvaluationJob:
    """Runs `winnow evaluate` in a child process, and reports to the admins who asked."""

    database: Database
    run_winnow: Callable[..., Awaitable[str]]
    clock: Clock
    _mutex: asyncio.Lock = field(default_factory=asyncio.Lock)

    async def run(self) -> None:
        """Let two runs overlap: the second serves a request that the first was too late for."""
        async with self._mutex:
            async with self.database.transaction() as tx:
                if not await job_requests.any_waiting(tx, Job.EVALUATE):
                    return
            try:
                await self._report(*await self._evaluate())
            except Exception as error:
                await self._report({"error": without_secrets(error)})
                raise

    async def _evaluate(self) -> tuple[dict[str, Any], bytes | None]:
        with tempfile.TemporaryDirectory() as folder:
            plot = Path(folder, "plot.png")
            try:
                printed = await self.run_winnow("evaluate", "--json", "--plot", str(plot))
            except TooLittleData:
                return {"lines": []}, None
            tables = json.loads(printed)
            lines = tables.get("replay", {}).get("lines", [])
            overall = [line for line in lines if line["segment"] == "all"]
            return {"lines": overall}, await asyncio.to_thread(plot.read_bytes) if overall else None

    async def _report(self, facts: dict[str, Any], plot: bytes | None = None) -> None:
        async with self.database.transaction() as tx:
            for admin in await job_requests.take(tx, Job.EVALUATE):
                notice = Notice(admin, NoticeKind.EVALUATION, facts, plot)
                await outbox.put(tx, notice, self.clock())
