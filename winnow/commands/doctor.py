"""`winnow doctor`: checks what the bot needs, and names the fix for each fault."""

import asyncio
import os
from collections.abc import Awaitable, Callable
from textwrap import indent

from aiogram import Bot
from aiogram.exceptions import AiogramError

from bot.transport.polling import FOREIGN_WEBHOOK, sign_in
from domain.clock import system_clock
from domain.errors import WinnowError
from jobs.watch import LEAST_FREE_BYTES, free_bytes
from storage import totals, webhooks
from winnow.database import open_database
from winnow.receiving import webhook_of
from winnow.redaction import redactor
from winnow.settings import Settings
from winnow.telegram import open_bot
from winnow.wiring import load_encoder, open_recommender

Check = Callable[[Settings], Awaitable[str]]
"""Returns what it found, or raises a WinnowError that says what to do."""

TELEGRAM_SECONDS = 15
NVIDIA_DRIVER = "/dev/nvidiactl"


def _impatient_bot(settings: Settings) -> Bot:
    """Where Telegram is blocked, a request often just hangs."""
    bot = open_bot(settings)
    bot.session.timeout = TELEGRAM_SECONDS
    return bot


async def token(settings: Settings) -> str:
    async with _impatient_bot(settings) as bot:
        return f"Telegram knows it as @{(await sign_in(bot)).username}"


async def webhook(settings: Settings) -> str:
    wanted, _ = webhook_of(settings) or (None, None)
    try:
        async with _impatient_bot(settings) as bot:
            found = await bot.get_webhook_info()
    except (AiogramError, WinnowError):
        raise WinnowError("It cannot be checked until the token works.") from None
    if not found.url:
        return "`winnow run` will set it" if wanted else "none is set"
    if found.url != wanted:
        async with open_database(settings) as opened, opened.transaction() as tx:
            if not await webhooks.is_ours(tx, found.url):
                raise WinnowError(FOREIGN_WEBHOOK)
        return f"`winnow run` will {'replace' if wanted else 'delete'} the one that it set earlier"
    state = f"Winnow's own, with {found.pending_update_count} updates waiting"
    if not found.last_error_message:
        return state
    when = f" at {found.last_error_date:%Y-%m-%d %H:%M %Z}" if found.last_error_date else ""
    return f"{state}. A delivery last failed{when}: {found.last_error_message}"


async def database(settings: Settings) -> str:
    try:
        async with open_database(settings) as opened, opened.transaction() as tx:
            figures = await totals.read(tx, system_clock())
    except WinnowError as error:
        if settings.database_url is None:
            raise
        raise WinnowError(
            f"{error}\nCheck the server and WINNOW_DATABASE_URL, or unset that to use the embedded "
            "one."
        ) from None
    found = f"{'external' if settings.database_url else 'embedded'}, with {figures.posts} posts"
    if opened.has_vector_maths:
        return found
    return (
        f"{found}. This CPU lacks AVX-512, which the embedded pgvector needs, so /search finds "
        "older posts by word only. To lift that, set WINNOW_DATABASE_URL."
    )


async def encoder(settings: Settings) -> str:
    loaded = await asyncio.to_thread(load_encoder, settings.encoder)
    return f"{loaded.name}, {loaded.dimension} dimensions"


async def device(settings: Settings) -> str:
    import torch

    from recommender.devices import best_device, has_bfloat16

    best = best_device()
    if best.type == "cuda":
        return torch.cuda.get_device_name(best)
    if await asyncio.to_thread(os.path.exists, NVIDIA_DRIVER):
        raise WinnowError(
            f"There is an NVIDIA GPU, but torch {torch.__version__} cannot use it. Install torch's "
            "CUDA build and a driver that suits it."
        )
    return f"CPU, {os.cpu_count()} cores, {'with' if has_bfloat16(best) else 'without'} bfloat16"


async def worker(settings: Settings) -> str:
    async with open_database(settings) as opened, open_recommender(settings, opened) as remote:
        health = await remote.health()
    return f"{health.encoder} on {health.device}, with {health.live_posts} live posts"


async def disk(settings: Settings) -> str:
    free = free_bytes(settings.data_dir)
    if free < LEAST_FREE_BYTES:
        raise WinnowError(
            f"Only {free // 2**20} MB are free at {settings.data_dir}. Free some space, lower "
            "WINNOW_KEEP_DAYS, or move WINNOW_DATA_DIR."
        )
    return f"{free / 2**30:.1f} GB free at {settings.data_dir}"


async def doctor(settings: Settings) -> None:
    ranking: list[Check] = [worker] if settings.worker_url else [encoder, device]
    checks: list[Check] = [token, webhook, database, *ranking, disk]
    redact, failures = redactor(settings), 0
    for check in checks:
        try:
            verdict, said = "ok", await check(settings)
        except WinnowError as error:
            verdict, said = "FAIL", str(error)
            failures += 1
        print(f"{verdict:6}{check.__name__}: {indent(redact(said), 6 * ' ').lstrip()}", flush=True)
    if failures:
        raise WinnowError(f"{failures} of {len(checks)} checks failed.")
