"""Builds the parts from the settings. The ranking's modules are imported only where they are used:
they take seconds, and a bot with a remote worker needs none of them."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from dataclasses import replace
from datetime import timedelta
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING

import numpy as np

from recommender.core.encoder import Encoder
from recommender.interests.language_model import LanguageModel
from recommender.interface import Recommender
from recommender.nn.config import ARTICLE, SMALL, NetworkConfig
from recommender.serving.refresh import periodic_refresh
from recommender.serving.resources import (
    Executors,
    LiveWindowConfig,
    ServingResources,
    open_executors,
)
from recommender.serving.rpc.client import remote_recommender
from winnow.app.settings import Settings
from winnow.db.change_feed import database_identity
from winnow.db.database import Database
from winnow.domain.clock import system_clock

if TYPE_CHECKING:
    from recommender.context.user_models import UserModels
    from recommender.state.embedding_index import VectorScanner

log = logging.getLogger(__name__)

LARGE_CACHE_MB = 1024


def load_encoder(name: str, device: str) -> Encoder:
    log.info("Loading the encoder %s; the first start downloads it", name)
    from recommender.core.devices import use_device
    from recommender.core.sentence_encoder import SentenceEncoder

    use_device(device)
    return SentenceEncoder(name)


def recipe(settings: Settings) -> NetworkConfig | None:
    size = settings.networks or ("article" if _has_gpu() else "small")
    tuning = settings.beeformer or ("full" if _has_gpu() else "head")
    if size == "off":
        return None
    return NetworkConfig(
        ARTICLE if size == "article" else SMALL, settings.encoder if tuning == "full" else None
    )


def language_model(settings: Settings) -> LanguageModel | None:
    if not (settings.llm_url and settings.llm_model):
        return None
    key = settings.llm_key.get_secret_value() if settings.llm_key else None
    return LanguageModel(str(settings.llm_url), settings.llm_model, key, settings.llm_seconds)


def user_models(settings: Settings, encoder: Encoder) -> "UserModels":
    from recommender.context.user_models import CACHE_MB, build_user_models

    is_large = settings.networks == "article" or _has_gpu()
    cache_mb = settings.cache_mb or (LARGE_CACHE_MB if is_large else CACHE_MB)
    return build_user_models(encoder, settings.interests, language_model(settings), cache_mb)


def live_window(settings: Settings) -> LiveWindowConfig:
    return LiveWindowConfig(settings.live_posts, timedelta(hours=settings.max_age_hours))


def serving_resources(
    settings: Settings, database: Database, executors: Executors
) -> ServingResources:
    window, random = live_window(settings), np.random.default_rng()
    return ServingResources(
        database, partial(user_models, settings), window, system_clock, random, executors
    )


def open_recommender(
    settings: Settings, database: Database
) -> AbstractAsyncContextManager[Recommender]:
    return (_open_remote if settings.worker_url else open_local)(settings, database)


@asynccontextmanager
async def open_local(settings: Settings, database: Database) -> AsyncIterator[Recommender]:
    local = await asyncio.to_thread(import_module, "recommender.serving.local")
    with open_executors() as executors:
        resources = replace(serving_resources(settings, database, executors), scanner=_scanner)
        load = partial(load_encoder, device=settings.device)
        async with (
            local.local_recommender(resources, settings.encoder, load) as recommender,
            periodic_refresh(recommender),
        ):
            yield recommender


@asynccontextmanager
async def _open_remote(settings: Settings, database: Database) -> AsyncIterator[Recommender]:
    async with database.transaction() as tx:
        identity = await database_identity(tx)
    async with remote_recommender(str(settings.worker_url), settings.secret(), identity) as remote:
        yield remote


def _scanner(dimension: int) -> "VectorScanner | None":
    from recommender.core.device_vectors import fastest_vectors

    return fastest_vectors(dimension)


def _has_gpu() -> bool:
    from recommender.core.devices import best_device

    return best_device().type == "cuda"
