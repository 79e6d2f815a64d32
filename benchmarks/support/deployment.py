"""Real `winnow` processes on an embedded Postgres, each started again whenever it ends."""

import argparse
import asyncio
import os
import secrets
import signal
import sys
import tempfile
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import aiohttp
import psutil

from benchmarks.reliability.steady_load import LIVE_POSTS, WORDS, Load
from tests.support.bot_in_process import free_port
from tests.support.bot_process import ROOT
from tests.support.chatting import BotHarness, eventually
from tests.support.telegram.fake import FakeTelegram
from tests.support.tiny_transformer import save_tiny_transformer
from tests.support.web_server import WebServer
from winnow.app.listen_address import Address
from winnow.app.settings import Settings, as_environment
from winnow.app.wiring.database import open_database

RESTART_SECONDS = 0.2
IMPORT_CPU_SECONDS = 6
"""After these, a command that has no /health is taken to be at work."""


class Service:
    def __init__(self, command, settings, port=None):
        """`port` is that of its /health."""
        self.command, self.log = command, settings.data_dir / f"{command}-{port or 0}.log"
        self.process = None
        self.statuses = []
        self._environment = {**os.environ, "PYTHONPATH": str(ROOT), **as_environment(settings)}
        self._port = port

    @property
    def is_running(self):
        return self.process is not None and self.process.returncode is None

    async def is_healthy(self):
        if self._port is None:
            return self.is_running and self._cpu_seconds() > IMPORT_CPU_SECONDS
        try:
            async with aiohttp.request("GET", f"http://127.0.0.1:{self._port}/health") as answer:
                return answer.ok
        except aiohttp.ClientError:
            return False

    @asynccontextmanager
    async def kept_up(self, pause=RESTART_SECONDS):
        keeper = asyncio.create_task(self._keep_up(pause))
        try:
            yield self
        finally:
            keeper.cancel()
            await asyncio.wait([keeper])
            if self.is_running:
                self.process.send_signal(signal.SIGTERM)
                self.statuses.append(await self.process.wait())

    def _cpu_seconds(self):
        with suppress(psutil.NoSuchProcess):
            return psutil.Process(self.process.pid).cpu_times().user
        return 0

    async def _keep_up(self, pause):
        with self.log.open("ab") as log:
            while True:
                self.process = await asyncio.create_subprocess_exec(
                    *(sys.executable, "-m", "winnow", self.command),
                    env=self._environment,
                    cwd=self.log.parent,  # Away from the developer's own `.env`.
                    stdin=asyncio.subprocess.DEVNULL,
                    stdout=log,
                    stderr=log,
                )
                self.statuses.append(await self.process.wait())
                await asyncio.sleep(pause)


@dataclass(frozen=True)
class Deployment:
    settings: Settings
    harness: BotHarness
    services: list[Service]
    load: Load

    async def healthy(self):
        for service in self.services:
            await eventually(service.is_healthy)


def parser(usage):
    options = argparse.ArgumentParser(usage=usage)
    options.add_argument("--encoder", help="default: a tiny one, made on the spot")
    options.add_argument("--no-worker", action="store_true", help="rank inside the bot")
    options.add_argument("--webhook", action="store_true", help="two bots, in place of polling")
    options.add_argument("--seed", type=int, default=0)
    return options


@asynccontextmanager
async def deployed(options, **chosen):
    """Everything is up and the load is prepared. The folder with the logs is left behind."""
    folder = Path(tempfile.mkdtemp(prefix="winnow-trial-"))
    print(f"The data and the logs are in {folder}", flush=True)
    worker_port, *bot_ports = (free_port() for _ in range(3 if options.webhook else 2))
    async with FakeTelegram() as telegram, WebServer() as site, AsyncExitStack() as stack:
        admin = telegram.user()
        # Every other setting keeps its default, whatever the environment or a `.env` says.
        for name in [name for name in os.environ if name.upper().startswith("WINNOW_")]:
            del os.environ[name]
        settings = Settings(
            _env_file=None,
            data_dir=folder,
            bot_token=telegram.token,
            telegram_api_url=telegram.url,
            admin_ids={admin.id},
            access="open",
            allowed_private_hosts=(f"127.0.0.1:{site.port}",),
            encoder=options.encoder or save_tiny_transformer(folder / "encoder", WORDS, 64),
            live_posts=LIVE_POSTS,
            poll_minutes=1,
            webhook_url="https://bot.invalid/" if options.webhook else None,
            webhook_secret=secrets.token_hex(),
            worker_url=None if options.no_worker else f"http://127.0.0.1:{worker_port}",
            worker_listen=str(worker_port),
            worker_secret=secrets.token_hex(),
            **chosen,
        )
        database = await stack.enter_async_context(open_database(settings))
        telegram.balanced_ports += bot_ports
        services = [
            Service("run", settings.model_copy(update={"listen": Address.parse(str(port))}), port)
            for port in bot_ports
        ]
        services += [] if options.no_worker else [Service("worker", settings, worker_port)]
        for service in reversed(services):
            await stack.enter_async_context(service.kept_up())
        harness = BotHarness(telegram, database, admin, settings.encoder)
        deployment = Deployment(settings, harness, services, Load(harness, site, options.seed))
        await deployment.healthy()
        await deployment.load.prepare()
        yield deployment
