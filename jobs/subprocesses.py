"""Heavy work runs in a process of its own, so that the chat never waits for it."""

import asyncio
import logging
import os
import signal
import sys
from collections.abc import Mapping
from contextlib import suppress

from winnow.domain.errors import OutOfMemory, TooLittleData, WinnowError

log = logging.getLogger(__name__)

OUTPUT_CHARS_LOGGED = 4000
_ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS", "RAYON_NUM_THREADS"), "1"
)


async def run_winnow(settings: Mapping[str, str], *arguments: str) -> str:
    """Returns what the command prints. Settings go by the environment, which other users cannot
    read."""
    process = await asyncio.create_subprocess_exec(
        # -P keeps the working folder off the path, where a `bot.py` would hide our package.
        *(sys.executable, "-P", "-m", "jobs.child_main", *arguments),
        env={**os.environ, **settings, **_ONE_THREAD},
        stdin=asyncio.subprocess.PIPE,
        stdout=asyncio.subprocess.PIPE,
        stderr=asyncio.subprocess.PIPE,
        # Or Ctrl-C would reach it first, and a stop would pass for a failure.
        start_new_session=True,
    )
    assert process.stdout
    assert process.stderr
    try:
        # Not `communicate`, which may close its standard input and so end it.
        output, errors = await asyncio.gather(process.stdout.read(), process.stderr.read())
        await process.wait()
    finally:
        # Safe at any moment, since a command stores its result in one transaction.
        with suppress(ProcessLookupError):
            process.kill()
        await process.wait()
    if process.returncode == TooLittleData.exit_status:
        raise TooLittleData(errors.decode(errors="replace"))
    if process.returncode in (OutOfMemory.exit_status, -signal.SIGKILL):
        raise OutOfMemory(f"`winnow {arguments[0]}` ran out of memory, and gave way to the bot")
    if process.returncode:
        said = errors.decode(errors="replace")[-OUTPUT_CHARS_LOGGED:]
        log.warning("`winnow %s` said:\n%s", arguments[0], said)
        raise WinnowError(f"`winnow {arguments[0]}` ended with status {process.returncode}")
    return output.decode(errors="replace")
