"""The embedded Postgres, shared by every process that uses one data folder.

It has no TCP port, only a socket inside a folder of mode 0700.
"""

import fcntl
import logging
import os
import re
import shutil
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO

from winnow.db.pgserver.programs import programs_folder
from winnow.db.pgserver.server import PORT, ROLE, Server, try_lock
from winnow.domain.errors import WinnowError

log = logging.getLogger(__name__)

WATCH_SECONDS = 1
LONGEST_WAIT_SECONDS = 10

# A socket's path is limited to about 100 bytes, and it has to pass through a URL.
_FIT_FOR_SOCKET = re.compile(r"[A-Za-z0-9_./-]{1,85}")


@contextmanager
def embedded_postgres(folder: Path) -> Iterator[str]:
    """Yields the URL of the server in `folder`.

    The first process starts it and the last stops it. The kernel drops a killed process's locks,
    so a server that it left running is taken over by the next one.
    """
    programs_folder()  # Any download comes before the locks, and before a folder is made.
    folder = folder.resolve()
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    if (owner := folder.stat().st_uid) != os.geteuid():
        # Even root: what it left in the data folder would be closed to the owner.
        raise WinnowError(f"{folder} belongs to the user with id {owner}. Run Winnow as that user.")
    folder.chmod(0o700)
    server = Server(folder)
    with _users(folder) as users, _short_path(server.cluster) as host:
        with _control(folder):
            fcntl.flock(users, fcntl.LOCK_SH)
            if not server.cluster.exists():
                server.create()
            if not server.answers_at(host):
                server.restart()
        try:
            yield f"postgresql://{ROLE}@/postgres?host={host}&port={PORT}&sslmode=disable"
        finally:
            with _control(folder):
                if try_lock(users):
                    server.stop()
                fcntl.flock(users, fcntl.LOCK_UN)


@contextmanager
def kept_running(folder: Path) -> Iterator[None]:
    """Within `embedded_postgres`, has a thread start the server again whenever it dies."""
    done = threading.Event()
    watcher = threading.Thread(target=_watch, args=(folder.resolve(), done), name="postgres")
    watcher.start()
    try:
        yield
    finally:
        done.set()
        watcher.join()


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


def _watch(folder: Path, done: threading.Event) -> None:
    server, failures = Server(folder), 0
    while not done.wait(min(WATCH_SECONDS * (1 + failures), LONGEST_WAIT_SECONDS)):
        try:
            with _control(folder):  # Or each process would restart it.
                if not server.is_up():
                    if not failures:
                        log.warning("The embedded Postgres stopped. %s", server.log.tail())
                    server.restart()
                    log.info("The embedded Postgres is running again")
                server.log.trim()
            failures = 0
        except (WinnowError, OSError) as error:
            if not failures:
                log.error("%s Winnow keeps trying.", error)
            failures += 1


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
