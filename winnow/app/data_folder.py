"""Keeps other users out of the data folder."""

import os
import stat
from contextlib import suppress
from pathlib import Path

# "models" is the encoder's cache under Docker and systemd.
_OUR_ENTRIES = frozenset(
    {"postgres", "backups", "bench", "demo", "embeddings", "models", ".env", "lost+found"}
    | {"revocations.log"}
)


def keep_private(data_dir: Path) -> None:
    """Closes the folder if it is Winnow's alone, and in any case all that this process makes."""
    os.umask(0o077)
    with suppress(OSError, RuntimeError):  # Whoever needs the folder makes it, or says why not.
        if _is_ours_alone(data_dir.resolve()):
            data_dir.chmod(0o700)


def _is_ours_alone(folder: Path) -> bool:
    """Not a home, /tmp, /srv or any other folder that may have been named by mistake."""
    status = folder.stat()
    return (
        status.st_uid == os.geteuid()
        and not status.st_mode & stat.S_ISVTX
        and len(folder.parents) > 1
        and folder != Path(os.environ.get("HOME", "/")).resolve()
        and {entry.name for entry in folder.iterdir()} <= _OUR_ENTRIES
    )
