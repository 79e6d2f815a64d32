"""Starts `winnow` as a real process, and watches its log."""

import asyncio
import os
import re
import signal
import sys
from contextlib import asynccontextmanager, suppress

from tests.support.paths import ROOT

TIMEOUT_SECONDS = 300  # Loading the encoder on a busy machine, or downloading it.


class BotProcess:
    def __init__(self, process):
        self.log = ""
        self.pid = process.pid
        self._process = process
        self._has_ended = False
        self._grew = asyncio.Condition()
        self._reading = asyncio.create_task(self._read())

    async def logged(self, pattern):
        """Waits for `pattern` to appear in the log, and returns the match."""
        with suppress(TimeoutError):
            async with asyncio.timeout(TIMEOUT_SECONDS), self._grew:
                await self._grew.wait_for(lambda: self._has_ended or re.search(pattern, self.log))
        match = re.search(pattern, self.log)
        assert match, f"{pattern!r} is not in the log:\n{self.log}"
        return match

    async def stop(self, how=signal.SIGTERM):
        """Returns the exit status."""
        if self._process.returncode is None:
            self._process.send_signal(how)
        try:
            return await self.ended()
        except TimeoutError:
            self._process.kill()
            await self.ended()
            raise

    async def ended(self):
        async with asyncio.timeout(TIMEOUT_SECONDS):
            await asyncio.shield(self._reading)
            return await self._process.wait()

    async def type_and_close(self, text):
        self._process.stdin.write(text.encode())
        await self._process.stdin.drain()
        self._process.stdin.close()

    async def _read(self):
        while not self._has_ended:
            line = await self._process.stdout.readline()
            async with self._grew:
                self.log += line.decode()
                self._has_ended = not line
                self._grew.notify_all()


@asynccontextmanager
async def winnow(*arguments, **settings):
    """`settings` are named as in Settings. The log must end up without a traceback."""
    environment = {f"WINNOW_{name.upper()}": str(value) for name, value in settings.items()}
    process = BotProcess(
        await asyncio.create_subprocess_exec(
            *(sys.executable, "-m", "winnow", *arguments),
            env={**os.environ, "PYTHONPATH": str(ROOT), **environment},
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.STDOUT,
            limit=2**20,
        )
    )
    try:
        yield process
    finally:
        await process.stop()
    assert "Traceback" not in process.log, process.log


@asynccontextmanager
async def running_bot(telegram, **settings):
    """`winnow run`, aimed at a FakeTelegram and allowed to fetch from loopback."""
    aim = {"bot_token": telegram.token, "telegram_api_url": telegram.url}
    async with winnow("run", **aim, allowed_private_hosts="127.0.0.1", **settings) as process:
        await process.logged(f"@{telegram.username} is running")
        await process.logged("Ranking is ready|The feed is a plain one")
        yield process
    assert telegram.token not in process.log
