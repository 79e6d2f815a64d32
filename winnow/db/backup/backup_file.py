"""A backup is an archive in pg_dump's custom format, followed by its checksum.

The format itself checks only its compressed parts, and pg_restore ignores what follows them.
"""

import hashlib
import os
import re
import subprocess
from collections.abc import Generator, Iterable, Iterator
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path
from typing import IO

from winnow.db.pgserver.programs import program
from winnow.domain.errors import WinnowError

BATCH_BYTES = 2**22

_MAGIC = b"PGDMP"
_SEAL = b"\nwinnow backup, sha256 %s\n"
_SEAL_BYTES = len(_SEAL % (b"0" * 64))
_COPY = re.compile(r'COPY ".+?"\."(.+)" \("(.+)"\) FROM stdin;')
_SETVAL = re.compile(r"""SELECT pg_catalog\.setval\('".+?"\."(.+)"', (\d+), true\);""")
_END_OF_ROWS = b"\\.\n"


@dataclass(frozen=True, slots=True)
class Rows:
    """A batch of one table's rows in a backup."""

    table: str
    columns: list[str]
    data: bytes
    """In COPY's text format."""


@dataclass(frozen=True, slots=True)
class LastId:
    """Where an id sequence stood when the backup was made."""

    sequence: str
    value: int


def is_archive(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(len(_MAGIC)) == _MAGIC


def seal(path: Path) -> None:
    with path.open("r+b") as file:
        file.write(_seal_of(file, path.stat().st_size))
        file.flush()
        os.fsync(file.fileno())


def verify(path: Path) -> str:
    """Returns the revision of the schema that the backup holds."""
    try:
        sealed_bytes = path.stat().st_size - _SEAL_BYTES
        if not is_archive(path):
            raise WinnowError(f"{path} is not a backup that `winnow backup` made.")
        with path.open("rb") as file:
            is_whole = _seal_of(file, sealed_bytes) == file.read()
    except OSError as error:
        raise WinnowError(f"Cannot read {path}: {error.strerror}") from None
    if not is_whole:
        raise WinnowError(f"{path} is damaged or cut short, or `winnow backup` did not make it.")
    (version,) = contents(path, "--table=alembic_version")
    assert isinstance(version, Rows)
    return version.data.decode().strip()


def contents(path: Path, *selection: str) -> Generator[Rows | LastId]:
    """The data alone. None of the archive's SQL is run, so it suits any server and role."""
    command = [program("pg_restore"), "--data-only", "--file=-", *selection, str(path.absolute())]
    with subprocess.Popen(command, env={}, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as tool:
        assert tool.stdout is not None
        for line in map(bytes.decode, tool.stdout):
            if copy := _COPY.match(line):
                for batch in _batches(takewhile(_END_OF_ROWS.__ne__, tool.stdout)):
                    yield Rows(copy[1], copy[2].split('", "'), batch)
            elif setval := _SETVAL.match(line):
                yield LastId(setval[1], int(setval[2]))
        _, said = tool.communicate()
    if tool.returncode:
        raise WinnowError(f"Cannot read {path}: {said.decode(errors='replace').strip()}")


def _batches(lines: Iterable[bytes]) -> Iterator[bytes]:
    batch = bytearray()
    for line in lines:
        batch += line
        if len(batch) >= BATCH_BYTES:
            yield bytes(batch)
            batch.clear()
    if batch:
        yield bytes(batch)


def _seal_of(file: IO[bytes], size: int) -> bytes:
    """Reads that many bytes."""
    checksum = hashlib.sha256()
    for start in range(0, size, BATCH_BYTES):
        checksum.update(file.read(min(BATCH_BYTES, size - start)))
    return _SEAL % checksum.hexdigest().encode()
