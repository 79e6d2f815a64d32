"""`winnow doctor`: checks what the bot needs, and names the fix for each fault."""

import asyncio
import os
from collections.abc import Awaitable, Callable
from textwrap import indent

from aiogram import Bot
from aiogram.exceptions import AiogramError

from bot.transport.polling import FOREIGN_WEBHOOK, sign_in
from jobs.alerts import LEAST_FREE_BYTES, free_bytes
from winnow.app.redaction import redactor
from winnow.app.settings import Settings
from winnow.app.wiring.database import open_database
from winnow.app.wiring.ranking import load_encoder, open_recommender
from winnow.app.wiring.receiving import webhook_of
from winnow.app.wiring.telegram import open_bot
from winnow.db.interactions import totals
from winnow.db.operations import webhooks
from winnow.db.schema import pgvector_version, server_version
from winnow.domain.clock import system_clock
from winnow.domain.errors import WinnowError
from winnow.ingest.errors import Fault, SourceError
from winnow.ingest.http.ssrf import FAKE_ADDRESSES, AddressGuard

Check = Callable[[Settings], Awaitable[str]]
"""Returns what it found, or raises a WinnowError that says what to do."""

TELEGRAM_SECONDS = 15
NVIDIA_DRIVER = "/dev/nvidiactl"
PUBLIC_NAME = "example.com"
_FAKE_ADDRESSES = f"""\
A VPN or tunnel, such as Clash or sing-box, resolves names to fake addresses in {FAKE_ADDRESSES}, so
Winnow cannot tell a public feed from a private one, and refuses both. Turn the tunnel's fake-IP
mode off, or set WINNOW_PROXY to its HTTP or SOCKS port."""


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
            version, pgvector = await server_version(tx), await pgvector_version(tx)
    except WinnowError as error:
        if settings.database_url is None:
            raise
        raise WinnowError(
            f"{error}\nCheck the server and WINNOW_DATABASE_URL, or unset that to use the embedded "
            "one."
        ) from None
    return (
        f"{'external' if settings.database_url else 'embedded'} PostgreSQL {version} with pgvector "
        f"{'.'.join(map(str, pgvector))}, {figures.posts} posts"
    )


async def network(settings: Settings) -> str:
    """Looks one name up, and connects to nothing."""
    route = "through the proxy" if settings.proxy else "directly"
    try:
        await AddressGuard(settings.allowed_private_hosts).resolve(PUBLIC_NAME, 443)
    except SourceError as error:
        if settings.proxy:
            return f"https feeds are fetched {route}; http ones fail, since DNS here does"
        if error.fault is Fault.FAKE_ADDRESS:
            raise WinnowError(_FAKE_ADDRESSES) from None
        raise WinnowError(
            f"DNS gives no public address for {PUBLIC_NAME}, so feeds cannot be fetched. Check the "
            "network, or set WINNOW_PROXY."
        ) from None
    return f"feeds are fetched {route}"


async def encoder(settings: Settings) -> str:
    loaded = await asyncio.to_thread(load_encoder, settings.encoder, settings.device)
    return f"{loaded.name}, {loaded.dimension} dimensions"


async def device(settings: Settings) -> str:
    import torch

    from recommender.core.devices import cuda_fault, has_bfloat16, use_device

    used = use_device(settings.device)
    if used.type == "cuda":
        return torch.cuda.get_device_name(used)
    if settings.device == "auto" and await asyncio.to_thread(os.path.exists, NVIDIA_DRIVER):
        fault = cuda_fault(torch.device("cuda"))
        raise WinnowError(
            f"There is an NVIDIA GPU, but Winnow runs on the CPU: {fault} "
            "It needs torch's CUDA build, a driver that suits that, and a card of 2018 or later. "
            "Or set WINNOW_DEVICE=cpu."
        )
    return f"CPU, {os.cpu_count()} cores, {'with' if has_bfloat16(used) else 'without'} bfloat16"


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
    checks: list[Check] = [token, webhook, network, database, *ranking, disk]
    redact, failures = redactor(settings), 0
    for check in checks:
        try:
            result, said = "ok", await check(settings)
        except WinnowError as error:
            result, said = "FAIL", str(error)
            failures += 1
        print(f"{result:6}{check.__name__}: {indent(redact(said), 6 * ' ').lstrip()}", flush=True)
    if failures:
        raise WinnowError(f"{failures} of {len(checks)} checks failed.")
