"""Runs `winnow` at a low priority, for as long as the parent holds its standard input open.

The kernel closes that however the parent dies, so no orphan is left holding a lock or a GPU.
"""

import os
import runpy
import threading

NICENESS = 10


def _end_with_parent() -> None:
    os.read(0, 1)
    os._exit(1)


if __name__ == "__main__":
    os.nice(max(NICENESS - os.nice(0), 0))
    threading.Thread(target=_end_with_parent, daemon=True).start()
    runpy.run_module("winnow", run_name="__main__", alter_sys=True)
