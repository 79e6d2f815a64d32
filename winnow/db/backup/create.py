import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from winnow.db.backup import backup_file
from winnow.db.backup.pg_dump import dump
from winnow.db.database import Database
from winnow.db.schema import revision_of
from winnow.domain.errors import WinnowError


async def back_up(database: Database, path: Path) -> None:
    """`path` holds a whole backup afterwards, or else what it held before."""
    async with database.autocommit() as connection:
        if await revision_of(connection) is None:
            raise WinnowError("There is nothing to back up: Winnow has never used this database.")
        with _written_aside(path) as draft:
            await dump(database, connection, draft)
            backup_file.seal(draft)
            backup_file.verify(draft)


@contextmanager
def _written_aside(path: Path) -> Iterator[Path]:
    try:
        if path.exists() and not backup_file.is_archive(path):
            raise WinnowError(f"{path} exists and is not a backup. Name another file.")
        with TemporaryDirectory(".partial", f"{path.name}.", path.parent) as aside:
            draft = Path(aside, path.name)
            draft.touch(0o600)
            yield draft
            draft.replace(path)
        _sync(path.parent)
    except OSError as error:
        raise WinnowError(f"Cannot write {path}: {error.strerror}") from None


def _sync(folder: Path) -> None:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
