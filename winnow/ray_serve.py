"""The worker as replicas on Ray Serve. Importing this module needs the `ray` extra."""

import asyncio
import logging
import os
from collections.abc import Iterator
from contextlib import AsyncExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import ray
from ray import serve
from starlette.applications import Starlette

from domain.errors import WinnowError
from recommender.worker.batcher import LONGEST_QUEUE
from winnow.commands.worker import open_worker
from winnow.database import open_database
from winnow.settings import Settings, as_environment, load_settings

log = logging.getLogger(__name__)

APPLICATION = "winnow"


class Replica:
    """It reads the settings of its own machine, so that no secret passes through Ray."""

    async def __init__(self) -> None:  # type: ignore[misc]
        self._open = AsyncExitStack()
        self._app = await self._open.enter_async_context(open_worker(load_settings()))

    def __serve_build_asgi_app__(self) -> Starlette:
        return self._app


async def serve_replicas(settings: Settings, count: int) -> None:
    """On the cluster at RAY_ADDRESS, or else on one that lives as long as this call."""
    # Held here, so that the embedded server outlasts any replica, and is stopped after the last.
    async with open_database(settings):
        with _cluster(settings):
            await asyncio.to_thread(_deploy, settings, count)
            log.info("%d replicas are listening at %s", count, settings.worker_listen)
            await asyncio.Event().wait()


def _deploy(settings: Settings, count: int) -> None:
    gpus = min(ray.cluster_resources().get("GPU", 0) / count, 1)
    deployment = serve.deployment(
        serve.ingress()(Replica),
        num_replicas=count,
        ray_actor_options={
            "num_cpus": min(ray.cluster_resources()["CPU"] // count, 1),
            "num_gpus": gpus,
        },
        # With Ray's own 5, a replica would never see a batch.
        max_ongoing_requests=LONGEST_QUEUE,
        max_queued_requests=LONGEST_QUEUE,
        logging_config={"enable_access_log": False},
    )
    address = settings.worker_listen
    try:
        serve.start(http_options={"host": address.host, "port": address.port})
        serve.run(deployment.bind(), name=APPLICATION)
    except RuntimeError as error:
        raise WinnowError(f"Ray could not start the replicas: {error}") from None


@contextmanager
def _cluster(settings: Settings) -> Iterator[None]:
    with TemporaryDirectory(prefix="winnow-ray-") as folder:
        try:
            if os.environ.get("RAY_ADDRESS"):
                ray.init()
            else:
                _start_local(settings, Path(folder))
        except ConnectionError as error:
            raise WinnowError(f"Cannot reach the Ray cluster at RAY_ADDRESS: {error}") from None
        try:
            yield
        finally:
            serve.delete(APPLICATION)
            ray.shutdown()


def _start_local(settings: Settings, home: Path) -> None:
    """Unless a file in its home says that it is in no cloud, Ray asks cloud metadata addresses."""
    (home / "ray_bootstrap_config.yaml").write_text("provider: {type: local}\n")
    cache = os.environ.get("XDG_CACHE_HOME") or str(Path.home() / ".cache")  # For the encoder.
    os.environ.update(as_environment(settings), HOME=str(home), XDG_CACHE_HOME=cache)
    ray.init("local", include_dashboard=False, _temp_dir=str(home))
