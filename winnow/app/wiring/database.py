from collections.abc import AsyncIterator, Iterator
from contextlib import ExitStack, asynccontextmanager, contextmanager
from functools import partial

from winnow.app.backups import back_up_before_upgrade
from winnow.app.settings import Settings
from winnow.db.content import vector_index
from winnow.db.database import Database, connect
from winnow.db.errors import cause_of, is_transient
from winnow.db.pgserver.shared import embedded_postgres, erase_embedded_postgres, kept_running
from winnow.db.schema import migrate
from winnow.domain.clock import system_clock
from winnow.domain.errors import WinnowError


@asynccontextmanager
async def open_database(settings: Settings, *, reset: bool = False) -> AsyncIterator[Database]:
    """`reset` erases the embedded database first, and never an external one."""
    async with open_unmigrated(settings, reset=reset) as database:
        back_up = partial(back_up_before_upgrade, settings.data_dir, database, system_clock)
        await migrate(database, back_up)
        async with database.transaction() as tx:
            await vector_index.drop_if_unsafe(tx)
        yield database


@asynccontextmanager
async def open_unmigrated(settings: Settings, *, reset: bool = False) -> AsyncIterator[Database]:
    with _server(settings, reset) as url, _outages_explained():
        async with connect(url) as database:
            yield database


@contextmanager
def _server(settings: Settings, reset: bool) -> Iterator[str]:
    if settings.database_url:
        yield settings.database_url.get_secret_value()
        return
    folder = settings.data_dir / "postgres"
    with ExitStack() as stack:
        try:
            settings.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
            if reset:
                erase_embedded_postgres(folder)
            url = stack.enter_context(embedded_postgres(folder))
        except OSError as error:
            raise WinnowError(f"Cannot use the data folder (WINNOW_DATA_DIR): {error}") from None
        with kept_running(folder):
            yield url


@contextmanager
def _outages_explained() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        # A broken pipe is no outage: whoever read the command's output has left.
        if not is_transient(error) or ExceptionGroup("", [error]).subgroup(BrokenPipeError):
            raise
        cause = cause_of(error).partition("\n")[0]
        raise WinnowError(f"Postgres has failed: {cause}") from None
