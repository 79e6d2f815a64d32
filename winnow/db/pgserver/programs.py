"""Finds PostgreSQL's programs: an installed set that has pgvector, or else a downloaded one."""

import fcntl
import logging
import platform
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

from platformdirs import user_cache_path

from winnow.db.columns import hash_key
from winnow.db.pgserver.download import packages
from winnow.domain.errors import WinnowError

log = logging.getLogger(__name__)

MAJOR_VERSION = 18
# Debian's and Red Hat's packages keep their programs off the PATH.
_PACKAGED = (f"/usr/lib/postgresql/{MAJOR_VERSION}/bin", f"/usr/pgsql-{MAJOR_VERSION}/bin")
_INSTALL = f"install PostgreSQL {MAJOR_VERSION} with pgvector, and put its programs on the PATH"


def program(name: str) -> str:
    return str(programs_folder() / name)


@cache
def programs_folder() -> Path:
    if sys.platform != "linux":
        raise WinnowError(f"Winnow runs on Linux, and this is {platform.system()}. Use Docker.")
    return _installed() or _downloaded()


def _installed() -> Path | None:
    for place in (None, *_PACKAGED):
        if not (control := shutil.which("pg_ctl", path=place)):
            continue
        folder = Path(control).resolve().parent
        if pg_config := shutil.which("pg_config", path=folder):
            said = subprocess.run([pg_config, "--version", "--sharedir"], capture_output=True)
            version, _, shared = said.stdout.decode().strip().partition("\n")
            has_pgvector = Path(shared, "extension", "vector.control").exists()
            if has_pgvector and version.startswith(f"PostgreSQL {MAJOR_VERSION}."):
                return folder
    return None


def _downloaded() -> Path:
    wanted = packages()
    if wanted is None or platform.libc_ver()[0] != "glibc":
        raise WinnowError(
            f"Winnow can download Postgres only for x86-64 and ARM64 with glibc. Here, {_INSTALL}."
        )
    prefix = user_cache_path("winnow") / f"postgres-{hash_key(*wanted['specs']).hex()[:8]}"
    is_whole = prefix / "complete"
    if not is_whole.exists():
        try:
            prefix.parent.mkdir(parents=True, exist_ok=True)
            with prefix.with_suffix(".lock").open("w") as lock:
                fcntl.flock(lock, fcntl.LOCK_EX)
                if not is_whole.exists():
                    _download(prefix)
                    is_whole.touch()
        except OSError as error:
            raise WinnowError(f"Cannot use the cache folder (XDG_CACHE_HOME): {error}") from None
    return prefix / "bin"


def _download(prefix: Path) -> None:
    """In place, since the packages are patched to name the folder that they are in."""
    log.info("Downloading PostgreSQL and pgvector from conda-forge, about 40 MB")
    shutil.rmtree(prefix, ignore_errors=True)
    prefix.mkdir()
    command = [sys.executable, "-P", "-m", "winnow.db.pgserver.download", str(prefix)]
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True)
    if done.returncode:
        cause = done.stderr.decode(errors="replace").strip().partition("\n")[0]
        raise WinnowError(
            f"Cannot download Postgres from conda-forge: {cause}\n"
            f"Check the network or WINNOW_PROXY. Or {_INSTALL}."
        )
