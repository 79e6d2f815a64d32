import asyncio
import os
import sys
from contextlib import AsyncExitStack
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path

import pytest

from jobs.alerts import AlertJob
from jobs.scheduler import Job, Scheduler
from jobs.subprocesses import run_winnow
from jobs.train import TrainingJob, TrainingOutcome
from recommender.training import FEWEST_ANSWERS
from tests.support.bot_process import ROOT
from tests.support.chatting import eventually
from winnow.db.accounts import readers
from winnow.db.content import posts, sources, vectors
from winnow.db.interactions import events
from winnow.db.operations import job_requests, outbox
from winnow.db.trained import models
from winnow.domain.clock import system_clock
from winnow.domain.errors import OutOfMemory, WinnowError
from winnow.domain.events import Action, Event
from winnow.domain.health import Health
from winnow.domain.models import GateOutcome, GateResult
from winnow.domain.posts import Entry
from winnow.domain.sources import SourceKind, Visibility

NOW = datetime(2026, 3, 20, 12, tzinfo=UTC)


class Bench:
    """A trainer whose training only stores a version, and an admin who asks for it."""

    def __init__(self, database):
        self.database, self.steps, self.failure = database, [], None
        self.trainer = TrainingJob(database, self, "test", self.train, lambda: NOW)

    async def train(self):
        if self.failure:
            raise self.failure
        async with self.database.transaction() as tx:
            encoder = await vectors.encoder_id(tx, "test")
            await models.add(tx, encoder, GateResult(GateOutcome.NOT_BETTER, 0), None, None, NOW)
        self.steps.append("train")

    async def health(self):
        return Health("test", "cpu", None, 0, 0, 0)

    async def refresh(self):
        self.steps.append("refresh")

    async def ask(self, new_answers):
        async with self.database.transaction() as tx:
            admin = await readers.admit(tx, 1, "en", NOW)
            source = await sources.create(tx, SourceKind.FEED, "News", Visibility.EVERYONE)
            stored = await posts.store(tx, source.id, [Entry("One", "", keys=("1",))], NOW)
            like = Event(admin.id, NOW, Action.LIKE, *stored.post_ids)
            await events.append(tx, [like] * new_answers)
            await job_requests.add(tx, Job.TRAIN, admin.id)

    async def notices(self):
        async with self.database.transaction() as tx:
            return [notice.facts for _, notice in await outbox.take_due(tx, NOW, set(), 9)]


async def test_training_needs_enough_answers_and_a_new_one(database):
    bench = Bench(database)
    for new_answers, result in [
        (FEWEST_ANSWERS - 1, TrainingOutcome.TOO_FEW_ANSWERS),
        (1, TrainingOutcome.TRIED),
        (0, TrainingOutcome.NOTHING_NEW),
        (1, TrainingOutcome.TRIED),
    ]:
        await bench.ask(new_answers)
        await asyncio.gather(bench.trainer.run(), bench.trainer.run())
        assert [facts["result"] for facts in await bench.notices()] == [result]
        assert await bench.notices() == []
    assert bench.steps == ["train", "refresh"] * 2


async def test_a_failure_is_reported_without_its_secrets(database):
    bench = Bench(database)
    bench.failure = OSError("password=hunter2")
    await bench.ask(FEWEST_ANSWERS)
    with pytest.raises(OSError, match="hunter2"):
        await bench.trainer.run()
    assert await bench.notices() == [{"result": TrainingOutcome.FAILED, "error": "OSError"}]


@pytest.fixture
def stand_in(tmp_path, monkeypatch):
    """Call it with the source of a program that takes the place of `winnow`."""
    monkeypatch.setenv("PYTHONPATH", f"{tmp_path}:{ROOT}")
    (package := tmp_path / "winnow").mkdir()
    # The child imports from the real package before it runs the program.
    (package / "__init__.py").write_text(f"__path__.append({str(ROOT / 'winnow')!r})")
    return (package / "__main__.py").write_text


async def test_a_process_that_fails_is_an_error_with_its_words_in_the_log(stand_in, caplog):
    stand_in("import os; exit(os.environ['WINNOW_ENCODER'] + os.environ['MKL_NUM_THREADS'])")
    with pytest.raises(WinnowError, match="status 1"):
        await run_winnow({"WINNOW_ENCODER": "threads: "}, "train")
    assert "threads: 1" in caplog.text


@pytest.fixture
async def lifeline(stand_in):
    """`winnow` becomes a program that connects, gives its id and waits. Await a call for both."""
    connected = asyncio.Queue()
    server = await asyncio.start_server(lambda *ends: connected.put_nowait(ends), "127.0.0.1")
    stand_in(
        "import os, socket\n"
        f"link = socket.create_connection({server.sockets[0].getsockname()})\n"
        "link.send(b'%d\\n' % os.getpid()); link.recv(1)"
    )
    async with server, AsyncExitStack() as stack:

        async def accept():
            reading, writing = await connected.get()
            stack.callback(writing.close)
            return reading, int(await reading.readline())

        yield accept


async def test_the_process_has_a_low_priority_and_stops_with_the_job(lifeline):
    job = asyncio.create_task(run_winnow({}, "train"))
    link, process_id = await lifeline()
    assert os.getpriority(os.PRIO_PROCESS, process_id) >= 10
    assert await asyncio.to_thread(Path(f"/proc/{process_id}/oom_score_adj").read_text) == "1000\n"
    job.cancel()
    await asyncio.gather(job, return_exceptions=True)
    assert await link.read() == b""


async def test_the_process_does_not_outlive_a_killed_parent(lifeline):
    program = "import uvloop, jobs.subprocesses as s; uvloop.run(s.run_winnow({}, 'train'))"
    parent = await asyncio.create_subprocess_exec(sys.executable, "-c", program)
    link, _ = await lifeline()
    parent.kill()
    await parent.wait()
    assert await link.read() == b""


@pytest.mark.parametrize(
    "program",
    [
        "import os; os.kill(os.getpid(), 9)",
        "import psutil, time\n"
        "none = psutil.virtual_memory()._replace(available=0, free=0)\n"
        "psutil.virtual_memory = psutil.swap_memory = lambda: none\n"
        "time.sleep(300)",
    ],
    ids=["killed by the kernel", "gives way first"],
)
async def test_training_that_lacks_memory_ends_and_the_admin_is_told(database, stand_in, program):
    stand_in(program)
    bench, schedule = Bench(database), Scheduler(database, system_clock)
    await bench.ask(1)
    watch = AlertJob(database, bench, {1}, Path(), lambda: NOW)
    schedule.add(Job.TRAIN, partial(run_winnow, {}, "train"), timedelta(days=1))
    schedule.add(Job.WATCH, watch.run, timedelta(days=1), overlap=2)

    async def is_told():
        return any("memory" in facts["new"] for facts in await bench.notices())

    running = asyncio.create_task(schedule.run())
    await eventually(is_told)
    running.cancel()
    await asyncio.wait([running])
    with pytest.raises(OutOfMemory):
        await run_winnow({}, "train")


async def test_a_file_in_the_working_folder_does_not_hide_a_package(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("bot", "jobs", "winnow"):
        (tmp_path / f"{name}.py").write_text("raise SystemExit('an operator\\'s own script')")
    assert "Train the models" in await run_winnow({}, "train", "--help")
