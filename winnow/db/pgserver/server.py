"""Starts and stops a Postgres that no other local user can reach."""

import fcntl
import os
import shlex
import shutil
import signal
import socket
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from winnow.db.pgserver.programs import program
from winnow.db.pgserver.server_log import ServerLog
from winnow.domain.errors import WinnowError

ROLE = "winnow"
PORT = 5432  # Only a part of the socket's name.
STAND_IN_FOR_ROOT = 65534  # nobody
TIMEOUT_SECONDS = 600
GENTLE_STOP_SECONDS = 30
POLL_SECONDS = 0.005  # pg_ctl's own waiting looks only ten times a second.

_OPTIONS = {
    "listen_addresses": "",
    # The cluster's own folder. A relative name has no limit of length and needs no quoting.
    "unix_socket_directories": ".",
    "unix_socket_permissions": "0700",
    # Not in /dev/shm, where other processes of `nobody` could open it.
    "dynamic_shared_memory_type": "mmap",
    # Above "error", whose messages quote the values that caused them.
    "log_min_messages": "log",
    "log_min_error_statement": "panic",
    "log_error_verbosity": "terse",
    "log_checkpoints": "off",
}


class Server:
    """Its processes inherit a lock, which tells whether any is alive. A recorded pid cannot: after
    a reboot it may be another program's."""

    def __init__(self, folder: Path) -> None:
        self.cluster = folder / "cluster"
        self.log = ServerLog(folder / "server.log")
        self._lock_file = folder / "server.lock"

    def create(self) -> None:
        # Built aside and renamed, so that an interrupted first start leaves no half-made cluster.
        draft = self.cluster.with_suffix(".new")
        # Postgres's own C.UTF-8 folds Cyrillic case and needs no locale from the system.
        locale = ["--locale=C", "--locale-provider=builtin", "--builtin-locale=C.UTF-8"]
        options = ["--auth=trust", f"--username={ROLE}", "--encoding=UTF8", *locale]
        # Text search alone asks the system: under plain C it takes « and — for letters.
        ctypes = ("--lc-ctype=C.UTF-8", "--lc-ctype=C")
        with self._fresh_lock() as lock:
            shutil.rmtree(draft, ignore_errors=True)
            if not any(self._run(lock, draft, "initdb", *options, ctype) for ctype in ctypes):
                raise self._failure("create its files")
        draft.rename(self.cluster)

    def is_up(self) -> bool:
        """Cheap enough to ask every second. It holds while the server recovers by itself."""
        try:
            status = (self.cluster / "postmaster.pid").read_text(errors="replace").split()[-1:]
            folder = os.open(self.cluster, os.O_PATH)
        except FileNotFoundError:
            return False
        try:
            with socket.socket(socket.AF_UNIX) as probe:
                # By way of the descriptor, since a socket's path must be short.
                failure = probe.connect_ex(f"/proc/self/fd/{folder}/.s.PGSQL.{PORT}")
        finally:
            os.close(folder)
        return status == ["ready"] and not failure

    def answers_at(self, host: Path) -> bool:
        probe = [program("pg_isready"), "--quiet", "--timeout=60", f"--host={host}"]
        target = [f"--port={PORT}", f"--username={ROLE}", "--dbname=postgres"]
        return self.is_up() and subprocess.run([*probe, *target], env={}).returncode == 0

    def restart(self) -> None:
        with self._fresh_lock() as lock:
            for stale in ("postmaster.pid", f".s.PGSQL.{PORT}.lock"):
                (self.cluster / stale).unlink(missing_ok=True)
            flags = shlex.join(f"--{name}={value}" for name, value in _OPTIONS.items())
            self._run(lock, self.cluster, "pg_ctl", "start", "--no-wait", "-o", flags)
        _wait_for(lambda: self.is_up() or self._is_gone(), TIMEOUT_SECONDS)
        if not self.is_up():
            raise self._failure("start")

    def stop(self) -> None:
        began = time.monotonic()
        # Asked again and again, since a server that is only just starting cannot hear yet.
        while not self._is_gone():
            waited = time.monotonic() - began
            if waited > TIMEOUT_SECONDS:
                raise self._failure("stop")
            # Asked to stop just as it recovers from a crash, it can hang. An immediate stop loses
            # nothing: the next start replays the log.
            mode = "fast" if waited < GENTLE_STOP_SECONDS else "immediate"
            with self._lock_file.open("w") as lock:
                was_heard = self._run(lock, self.cluster, "pg_ctl", "stop", "--no-wait", "-m", mode)
            if not was_heard or mode == "immediate":
                self._end_strays()
            _wait_for(self._is_gone, 1)

    @contextmanager
    def _fresh_lock(self) -> Iterator[IO[str]]:
        self.stop()  # It may be there although it does not answer.
        self.log.clear()
        with self._lock_file.open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield lock

    def _is_gone(self) -> bool:
        with self._lock_file.open("w") as lock:
            return try_lock(lock)

    def _end_strays(self) -> None:
        """A busy backend does not notice that the server has died, and keeps a new one from
        starting. SIGQUIT is what the server would have sent it."""
        for process in Path("/proc").glob("[0-9]*"):
            with suppress(OSError):
                is_postgres = (process / "exe").readlink().name == "postgres"
                if is_postgres and (process / "cwd").samefile(self.cluster):
                    os.kill(int(process.name), signal.SIGQUIT)

    def _run(self, lock: IO[str], cluster: Path, name: str, *arguments: str) -> bool:
        with self.log.path.open("ab") as log:
            done = subprocess.run(
                [*_without_root(), program(name), *arguments],
                # pg_ctl would pass a -D path through a shell.
                env={"PGDATA": str(cluster), "PATH": os.defpath, "LC_ALL": "C", "TZ": "UTC"},
                cwd="/",
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                pass_fds=[lock.fileno()],
                start_new_session=True,
            )
        return done.returncode == 0

    def _failure(self, action: str) -> WinnowError:
        return WinnowError(f"The embedded Postgres failed to {action}. {self.log.tail()}")


def try_lock(file: IO[str]) -> bool:
    """Takes the file's exclusive lock, unless somebody else holds a lock on it."""
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def _wait_for(condition: Callable[[], bool], seconds: float) -> None:
    deadline = time.monotonic() + seconds
    while not condition() and time.monotonic() < deadline:
        time.sleep(POLL_SECONDS)


def _without_root() -> list[str]:
    """Postgres refuses to run as root. It runs as `nobody` with root's right to open files, so
    that no folder on the way to the data or the binaries has to be opened to other users."""
    if os.geteuid() != 0:
        return []
    setpriv = shutil.which("setpriv")
    if setpriv is None:
        raise WinnowError("As root, Winnow needs `setpriv` from util-linux. Or run it as a user.")
    return [
        setpriv,
        f"--reuid={STAND_IN_FOR_ROOT}",
        f"--regid={STAND_IN_FOR_ROOT}",
        "--clear-groups",
        "--securebits=+no_setuid_fixup",
        "--inh-caps=+dac_override",
        "--ambient-caps=+dac_override",
    ]
