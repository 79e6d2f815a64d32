import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.util import find_spec

from starlette.applications import Starlette

from jobs.scheduler import Scheduler
from recommender.serving.rpc.server import ranking_route
from winnow.app.runtime import frozen_heap, tune_for_serving
from winnow.app.settings import Settings
from winnow.app.wiring.database import open_database
from winnow.app.wiring.http import serving
from winnow.app.wiring.model_jobs import add_model_jobs
from winnow.app.wiring.monitoring import monitoring_routes, new_registry
from winnow.app.wiring.ranking import LARGE_CACHE_MB, open_local
from winnow.app.wiring.ray_environment import ray_environment
from winnow.db.change_feed import database_identity
from winnow.db.errors import is_transient
from winnow.domain.clock import system_clock
from winnow.domain.errors import WinnowError

log = logging.getLogger(__name__)


async def replicas(settings: Settings, count: int) -> None:
    if find_spec("ray") is None:
        raise WinnowError("--replicas needs Ray. In a checkout: pip install '.[ray]'")
    with ray_environment(settings) as home:
        from winnow.app.wiring.ray_serve import serve_replicas

        await serve_replicas(settings, count, home)


async def worker(settings: Settings) -> None:
    async with open_worker(settings) as app, serving(app, settings.worker_listen):
        log.info("The worker is listening at %s", settings.worker_listen)
        await asyncio.Event().wait()


@asynccontextmanager
async def open_worker(settings: Settings) -> AsyncIterator[Starlette]:
    """One replica, whoever serves it: its endpoints, and the work that it does by itself."""
    tune_for_serving()
    settings = settings.model_copy(update={"cache_mb": settings.cache_mb or LARGE_CACHE_MB})
    secret, registry = settings.secret(), new_registry()
    async with (
        open_database(settings) as database,
        frozen_heap(open_local(settings, database)) as recommender,
        asyncio.TaskGroup() as tasks,
    ):

        async def identity() -> str:
            try:
                async with database.transaction() as tx:
                    return await database_identity(tx)
            except Exception as error:
                if is_transient(error):
                    raise WinnowError("Postgres does not answer.") from None
                raise

        schedule = Scheduler(database, system_clock)
        add_model_jobs(schedule, settings, database, recommender)
        registry.register(schedule.runs)
        jobs = tasks.create_task(schedule.run())
        yield Starlette(
            routes=[
                ranking_route(recommender, secret, await identity(), registry),
                *monitoring_routes(registry, identity),
            ]
        )
        jobs.cancel()
