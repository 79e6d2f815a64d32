"""`winnow backup` and `winnow restore`."""

from pathlib import Path

from winnow.app.backups import back_up_into, backups_folder
from winnow.app.settings import Settings
from winnow.app.wiring.database import open_unmigrated
from winnow.db.accounts.revocations import RevocationLog
from winnow.db.backup.create import back_up
from winnow.db.backup.restore import restore as restore_database
from winnow.domain.clock import system_clock
from winnow.domain.errors import WinnowError


async def backup(settings: Settings, target: Path | None) -> None:
    async with open_unmigrated(settings) as database:
        path = target or backups_folder(settings.data_dir)
        if path.is_dir():
            path = await back_up_into(path, database, "winnow", system_clock)
        else:
            await back_up(database, path)
    print(path)


async def restore(settings: Settings, path: Path, *, replace: bool) -> None:
    async def save_present_data() -> None:
        if not replace:
            raise WinnowError(
                "The database already holds data. To back that up and put this backup in its "
                "place, add --replace."
            )
        folder = backups_folder(settings.data_dir)
        saved = await back_up_into(folder, database, "before-restore", system_clock)
        print(f"What the database held is saved in {saved}", flush=True)

    async with open_unmigrated(settings) as database:
        revoked = RevocationLog(settings.data_dir).read()
        await restore_database(database, path, revoked, save_present_data, system_clock)
    print(f"Restored {path}")
