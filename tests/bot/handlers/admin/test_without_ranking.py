from tests.support.bot_process import running_bot
from tests.support.chatting import TIMEOUT_SECONDS, eventually, replies
from tests.support.telegram.fake import FakeTelegram
from winnow.db.accounts import readers
from winnow.db.database import connect
from winnow.db.operations import job_runs
from winnow.db.operations.job_runs import RunStatus
from winnow.domain.clock import system_clock


async def test_a_worker_that_is_down_costs_one_alert_and_no_job_fails(new_database_url, web):
    url = await new_database_url()
    async with FakeTelegram() as telegram, connect(url) as database:
        admin = telegram.user()
        await admin.unblock()
        async with database.transaction() as tx:
            await readers.admit(tx, admin.id, "en", system_clock())

        async def endings():
            async with database.transaction() as tx:
                return {run.job: run.outcome for run in (await job_runs.latest(tx)).values()}

        async def jobs_wait():
            found = await endings()
            return found.get("embed") == found.get("reindex") == RunStatus.POSTPONED

        worker = {"worker_url": web.url(), "worker_secret": "sixteen-letters-long"}
        async with running_bot(telegram, database_url=url, admin_ids=admin.id, **worker) as bot:
            assert "worker does not answer" in (await admin.next_message(TIMEOUT_SECONDS)).text
            await eventually(jobs_wait)
            assert await replies(admin) == []
            assert await bot.stop() == 0
        assert "train" not in await endings()
    assert "ERROR" not in bot.log
