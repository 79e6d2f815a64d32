"""What the embedded Postgres has said since it was last started."""

import shutil
from dataclasses import dataclass
from pathlib import Path

MOST_BYTES = 2**20
ROOM_TO_START_BYTES = 2**25  # Two segments of the write-ahead log.


@dataclass(frozen=True)
class ServerLog:
    """The embedded Postgres's log file."""

    path: Path

    def clear(self) -> None:
        self.path.write_bytes(b"")

    def trim(self) -> None:
        """In place, since the server holds it open."""
        if self.path.stat().st_size > MOST_BYTES:
            self.path.write_bytes(self.path.read_bytes()[-MOST_BYTES // 2 :])

    def tail(self) -> str:
        """Why the server may have failed. It cannot write of a full disk, so we look ourselves."""
        if (free := shutil.disk_usage(self.path.parent).free) < ROOM_TO_START_BYTES:
            return f"The disk is full: {free // 2**20} MB are free at {self.path.parent}."
        return "\n".join(self.path.read_text(errors="replace").splitlines()[-8:])
