"""The backups that Winnow keeps in the data folder."""

import logging
from datetime import datetime, timedelta
from pathlib import Path

from winnow.db.backup.create import back_up
from winnow.db.database import Database
from winnow.domain.clock import Clock
from winnow.domain.errors import WinnowError

log = logging.getLogger(__name__)

UPGRADE_BACKUPS_KEPT = 3
LIFETIME = timedelta(days=30)
"""Of the backups that nobody asked for. They hold readers who may have left since."""


def backups_folder(data_dir: Path) -> Path:
    folder = data_dir / "backups"
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise WinnowError(f"Cannot use the data folder (WINNOW_DATA_DIR): {error}") from None
    return folder


async def back_up_into(folder: Path, database: Database, label: str, clock: Clock) -> Path:
    path = folder / f"{label}-{clock():%Y%m%d-%H%M%S-%f}.dump"
    await back_up(database, path)
    return path


async def back_up_before_upgrade(data_dir: Path, database: Database, clock: Clock) -> None:
    log.info("Backing up the database before upgrading it")
    try:
        path = await back_up_into(backups_folder(data_dir), database, "before-upgrade", clock)
    except WinnowError as error:
        raise WinnowError(
            f"The database needs an upgrade, but is left as it is, since its backup failed: {error}"
        ) from None
    log.info("The backup is %s", path)
    earlier = sorted(set(path.parent.glob("before-upgrade-*.dump")) - {path}, reverse=True)
    for old in earlier[UPGRADE_BACKUPS_KEPT - 1 :]:
        old.unlink()


def delete_expired(data_dir: Path, now: datetime) -> None:
    for label in ("before-upgrade", "before-restore"):
        for path in (data_dir / "backups").glob(f"{label}-*.dump"):
            if path.stat().st_mtime < (now - LIFETIME).timestamp():
                path.unlink()
                log.info("Deleted %s, which is over %d days old", path, LIFETIME.days)
