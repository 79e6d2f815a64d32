"""The worker as replicas on Ray Serve. Importing this module needs the `ray` extra."""

import asyncio
import logging
import os
import signal
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import ray
from ray import serve
from starlette.applications import Starlette

from recommender.serving.batcher import LONGEST_QUEUE
from winnow.app.commands.worker import open_worker
from winnow.app.logs import start_logging
from winnow.app.redaction import redactor
from winnow.app.settings import Settings, load_settings
from winnow.app.wiring.database import open_database
from winnow.domain.errors import WinnowError

log = logging.getLogger(__name__)

APPLICATION = "winnow"
STORE_BYTES = 100 * 2**20  # Nothing large goes through Ray's object store.
HEALTH_SECONDS, POLL_SECONDS = 2, 0.5
STARTS_TRIED = 2


class Replica:
    """It reads the settings of its own machine, so that no secret passes through Ray."""

    async def __init__(self) -> None:  # type: ignore[misc]
        self._app = asyncio.Future[Starlette]()
        self._lock_file = asyncio.create_task(self._live())
        either: list[asyncio.Future[Any]] = [self._app, self._lock_file]
        await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
        await self.check_health()

    async def _live(self) -> None:
        settings = load_settings()
        start_logging(redactor(settings), as_json=settings.log_format == "json")
        async with open_worker(settings) as app:
            self._app.set_result(app)
            log.info("Replica %d is ready", os.getpid())
            await asyncio.Event().wait()

    def __serve_build_asgi_app__(self) -> Starlette:
        return self._app.result()

    async def check_health(self) -> None:
        """Ray replaces a replica in which this raises."""
        if self._lock_file.done():
            self._lock_file.result()

    async def __del__(self) -> None:
        """Ray awaits it before it ends the process."""
        if self._lock_file.cancel():
            await asyncio.wait([self._lock_file])


async def serve_replicas(settings: Settings, count: int, home: Path | None) -> None:
    """On a cluster in `home` that lives as long as this call, or else on that at RAY_ADDRESS."""
    # Held here, so that the embedded server outlasts any replica, and is stopped after the last.
    async with open_database(settings):
        with _cluster(home), _deployed(settings, count):
            await _until_running()
            log.info("%d replicas are listening at %s", count, settings.worker_listen)
            await asyncio.Event().wait()


@contextmanager
def _deployed(settings: Settings, count: int) -> Iterator[None]:
    """Not in a thread: one that called Ray after a stop would make it start a new cluster."""
    resources = ray.cluster_resources()
    deployment = serve.deployment(
        serve.ingress()(Replica),
        num_replicas=count,
        ray_actor_options={
            "num_cpus": min(resources.get("CPU", 0) // count, 1),
            "num_gpus": _gpu_share(int(resources.get("GPU", 0)), count),
        },
        # With Ray's own 5, a replica would never see a batch.
        max_ongoing_requests=LONGEST_QUEUE,
        max_queued_requests=LONGEST_QUEUE,
        health_check_period_s=HEALTH_SECONDS,
        max_constructor_retry_count=STARTS_TRIED,
        logging_config={"enable_access_log": False},
    )
    address = settings.worker_listen
    try:
        serve.start(http_options={"host": address.host, "port": address.port})
    except RuntimeError as error:
        raise _failure(str(error)) from None
    target = serve.RunTarget(deployment.bind(), APPLICATION)
    serve.run_many([target], wait_for_applications_running=False)
    try:
        yield
    finally:
        serve.delete(APPLICATION)


async def _until_running() -> None:
    while (application := serve.status().applications[APPLICATION]).status != "RUNNING":
        if application.status == "DEPLOY_FAILED":
            causes = (deployment.message for deployment in application.deployments.values())
            raise _failure(next(causes, application.message))
        await asyncio.sleep(POLL_SECONDS)


def _failure(traceback: str) -> WinnowError:
    cause = traceback.strip().rpartition("\n")[2]
    return WinnowError(f"Ray could not start the replicas. {cause}")


def _gpu_share(gpus: int, replicas: int) -> float:
    """No replica can straddle two, so three on two GPUs get a half each and not two thirds."""
    return gpus and 1 / -(-replicas // gpus)


@contextmanager
def _cluster(home: Path | None) -> Iterator[None]:
    on_sigterm = signal.getsignal(signal.SIGTERM)
    try:
        if home:
            ray.init(
                "local",
                include_dashboard=False,
                object_store_memory=STORE_BYTES,
                _temp_dir=str(home),
            )
        else:
            ray.init()
    except ConnectionError as error:
        raise WinnowError(f"Cannot reach the Ray cluster at RAY_ADDRESS: {error}") from None
    signal.signal(signal.SIGTERM, on_sigterm)  # Ray's own would exit on the spot.
    try:
        yield
    finally:
        ray.shutdown()
