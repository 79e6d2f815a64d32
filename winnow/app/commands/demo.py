import asyncio
import sys
import threading
from collections.abc import AsyncIterator
from contextlib import suppress
from io import FileIO
from pathlib import Path

from bot.app import new_bot
from bot.dispatcher import Services, build_dispatcher
from bot.terminal import READER_ID, TOKEN, Terminal
from bot.transport.outbox_sender import OutboxSender
from winnow.app.commands.transfer import embed_with_progress, store_path
from winnow.app.settings import Settings
from winnow.app.wiring.database import open_database
from winnow.app.wiring.fetching import open_fetcher
from winnow.app.wiring.ranking import open_recommender
from winnow.app.wiring.services import build_services
from winnow.domain.clock import system_clock
from winnow.ingest.parse.text import clean_line

SAMPLES = Path(__file__).parent.parent / "samples"


async def demo(settings: Settings, language: str, *, reset: bool) -> None:
    folder = settings.data_dir / "demo"
    own = {
        "data_dir": folder,
        "database_url": None,
        "worker_url": None,
        "admin_ids": frozenset({READER_ID}),
    }
    settings = settings.model_copy(update=own)

    async with open_database(settings, reset=reset) as database, open_fetcher(settings) as fetcher:
        await store_path(settings, database, SAMPLES, shift_to_now=True)
        async with open_recommender(settings, database) as recommender:
            await embed_with_progress(recommender)
            await _chat(build_services(settings, database, recommender, fetcher), language)


async def _chat(services: Services, language: str) -> None:
    terminal = Terminal(language, services.data_dir, system_clock)
    bot, dispatcher = new_bot(TOKEN, terminal), build_dispatcher(services)
    sender = OutboxSender(bot, services.database, services.texts, system_clock)

    async def send(line: str) -> None:
        update = terminal.update_for(line)
        await dispatcher.feed_update(bot, update, inbox_id=update.update_id)

    async with asyncio.TaskGroup() as tasks:
        background = [tasks.create_task(services.schedule.run()), tasks.create_task(sender.run())]
        print(services.texts[language]("demo-welcome"), end="\n\n")
        await send("/start")
        async for line in _typed_lines():
            if line == "/quit":
                break
            await send(line)
        for task in background:
            task.cancel()


async def _typed_lines() -> AsyncIterator[str]:
    loop = asyncio.get_running_loop()
    lines: asyncio.Queue[bytes] = asyncio.Queue()

    def read() -> None:
        # Unbuffered: the interpreter cannot exit while a thread holds the lock of `sys.stdin`.
        with FileIO(sys.stdin.fileno(), closefd=False) as stdin, suppress(RuntimeError):
            for line in stdin:
                loop.call_soon_threadsafe(lines.put_nowait, line)
            loop.call_soon_threadsafe(lines.put_nowait, b"")

    threading.Thread(target=read, daemon=True).start()
    while True:
        print("\n> ", end="", flush=True)
        if not (raw := await lines.get()):
            print()
            return
        line = clean_line(raw.decode(errors="replace"))
        if not sys.stdin.isatty():
            print(line)
        if line:
            yield line
