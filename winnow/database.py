from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager

from domain.errors import WinnowError
from storage import search
from storage.database import Database, connect
from storage.embedded import embedded_postgres, erase_embedded_postgres
from storage.schema import migrate
from storage.server import has_vector_maths
from winnow.settings import Settings


@asynccontextmanager
async def open_database(settings: Settings, *, reset: bool = False) -> AsyncIterator[Database]:
    """`reset` erases the embedded database first, and never an external one."""
    async with AsyncExitStack() as stack:
        if settings.database_url:
            url = settings.database_url.get_secret_value()
        else:
            try:
                settings.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
                folder = settings.data_dir / "postgres"
                if reset:
                    erase_embedded_postgres(folder)
                url = stack.enter_context(embedded_postgres(folder))
            except OSError as error:
                raise WinnowError(
                    f"Cannot use the data folder (WINNOW_DATA_DIR): {error}"
                ) from None
        can_compare = settings.database_url is not None or has_vector_maths()
        database = await stack.enter_async_context(connect(url, has_vector_maths=can_compare))
        await migrate(database)
        if not can_compare:  # The data may have come from a machine that could.
            async with database.transaction() as tx:
                await search.drop_indices(tx)
        yield database
