from datetime import timedelta
from typing import NamedTuple

from winnow.db.interactions import analytics, reports, totals
from winnow.db.interactions.analytics import DailyActivity, RatingCounts
from winnow.db.operations import job_runs
from winnow.services.base import Service

READER_WEEKS, SPARED_DAYS = 12, 30
AUDIENCE_DAYS, RETENTION_WEEKS = 30, 8


class ReaderStatistics(NamedTuple):
    """A reader's ratings, and how many posts came and were shown in the last `SPARED_DAYS`."""

    by_interest: dict[str | None, RatingCounts]
    by_week: dict[int, RatingCounts]
    arrived: int
    shown: int


class StatisticsService(Service):
    """Figures for a reader about themselves, and for admins about the bot."""

    async def of_reader(self, reader_id: int) -> ReaderStatistics:
        now = self.clock()
        async with self.database.snapshot() as tx:
            found = await analytics.by_interest(tx, reader_id)
            by_week = await analytics.by_week(tx, reader_id, now, READER_WEEKS)
            spared = await analytics.spared(tx, reader_id, now - timedelta(SPARED_DAYS))
        by_interest = {name: ratings for name, ratings in found.items() if any(ratings)}
        return ReaderStatistics(by_interest, by_week, *spared)

    async def status(self) -> tuple[totals.Totals, dict[str, job_runs.LatestRun], int]:
        """The totals, each job's latest run, and how many reported posts await a review."""
        async with self.database.snapshot() as tx:
            figures, runs = await totals.read(tx, self.clock()), await job_runs.latest(tx)
            return figures, runs, sum(one.review is None for one in await reports.listing(tx))

    async def audience(self) -> tuple[list[DailyActivity], dict[int, float]]:
        """The activity of recent days, and retention by the week after joining."""
        async with self.database.snapshot() as tx:
            days = await analytics.daily(tx, self.clock(), AUDIENCE_DAYS)
            return days, await analytics.retention(tx, self.clock(), RETENTION_WEEKS)
