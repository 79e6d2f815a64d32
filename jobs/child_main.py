"""Runs `winnow` as a child that gives way to the bot, in processor time and in memory.

It lives for as long as the parent holds its standard input open. The kernel closes that however the
parent dies, so no orphan is left holding a lock or a GPU.
"""

import os
import runpy
import select
import threading
from contextlib import suppress
from pathlib import Path

import psutil

from winnow.domain.errors import OutOfMemory

NICENESS = 10
KILLED_FIRST = 1000
RESERVE_BYTES = 100 * 2**20
WATCH_SECONDS = 0.1


def _watch() -> None:
    """Before the kernel kills anything, it stalls every process to find the last free pages."""
    while not select.select([0], [], [], WATCH_SECONDS)[0]:
        if psutil.virtual_memory().available + psutil.swap_memory().free < RESERVE_BYTES:
            os._exit(OutOfMemory.exit_status)
    os._exit(1)


def main() -> None:
    os.nice(max(NICENESS - os.nice(0), 0))
    with suppress(OSError):  # Some sandboxes do not allow it.
        Path("/proc/self/oom_score_adj").write_text(str(KILLED_FIRST))
    threading.Thread(target=_watch, daemon=True).start()
    runpy.run_module("winnow", run_name="__main__", alter_sys=True)


if __name__ == "__main__":
    main()
