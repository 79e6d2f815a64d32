"""The embedded Postgres, shared by every process that uses one data folder.

It has no TCP port, only a socket inside a folder of mode 0700.
"""

import fcntl
import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO

from domain.errors import WinnowError
from storage.server import PORT, ROLE, Server, try_lock

# A socket's path is limited to about 100 bytes, and it has to pass through a URL.
_FIT_FOR_SOCKET = re.compile(r"[A-Za-z0-9_./-]{1,85}")


@contextmanager
def embedded_postgres(folder: Path) -> Iterator[str]:
    """Yields the URL of the server in `folder`.

    The first process starts it and the last stops it. The kernel drops a killed process's locks,
    so a server that it left running is taken over by the next one.
    """
    folder = folder.resolve()
    folder.mkdir(parents=True, exist_ok=True)
    folder.chmod(0o700)
    server = Server(folder)
    with _users(folder) as users, _short_path(server.cluster) as host:
        with _control(folder):
            fcntl.flock(users, fcntl.LOCK_SH)
            if not server.answers_at(host):
                server.stop()  # It may be there all the same: half started, or without its socket.
                server.start()
        try:
            yield f"postgresql://{ROLE}@/postgres?host={host}&port={PORT}&sslmode=disable"
        finally:
            with _control(folder):
                if try_lock(users):
                    server.stop()
                fcntl.flock(users, fcntl.LOCK_UN)


def erase_embedded_postgres(folder: Path) -> None:
    """Deletes the data, unless a process is using it."""
    server = Server(folder.resolve())
    if not server.cluster.exists():
        return
    with _control(folder), _users(folder) as users:
        if not try_lock(users):
            raise WinnowError(f"Another Winnow is using {folder}. Stop it first.")
        server.stop()
        shutil.rmtree(server.cluster)


def _users(folder: Path) -> IO[str]:
    """Each process that uses the server holds a shared lock on this file."""
    return (folder / "users.lock").open("w")


@contextmanager
def _control(folder: Path) -> Iterator[None]:
    with (folder / "control.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


@contextmanager
def _short_path(folder: Path) -> Iterator[Path]:
    if _FIT_FOR_SOCKET.fullmatch(str(folder)):
        yield folder
        return
    # Not TMPDIR, which may be as long or as odd as the folder itself.
    with TemporaryDirectory(prefix="winnow-socket-", dir="/tmp") as private:
        link = Path(private, "link")
        link.symlink_to(folder)
        held = os.open(private, os.O_RDONLY)
        try:
            fcntl.flock(held, fcntl.LOCK_SH)  # systemd's cleaner of /tmp spares a locked folder.
            yield link
        finally:
            os.close(held)
