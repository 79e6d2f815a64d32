"""Builds the parts from the settings."""

import logging
from contextlib import AbstractAsyncContextManager
from datetime import timedelta
from functools import partial

import numpy as np

from domain.clock import system_clock
from recommender.encoder import Encoder
from recommender.interests.language_model import LanguageModel
from recommender.interface import Recommender
from recommender.ranking.assembly import build_understanding
from recommender.ranking.request import Understanding
from recommender.training.recipe import ARTICLE, SMALL, Recipe
from recommender.worker.engine import Window
from recommender.worker.local import local_recommender
from storage.database import Database
from winnow.settings import Settings

log = logging.getLogger(__name__)


def load_encoder(name: str) -> Encoder:
    log.info("Loading the encoder %s; the first start downloads it", name)
    from recommender.sentence_encoder import SentenceEncoder  # torch takes seconds to import.

    return SentenceEncoder(name)


def recipe(settings: Settings) -> Recipe | None:
    from recommender.devices import best_device

    size = settings.networks or ("article" if best_device().type == "cuda" else "small")
    tuning = settings.beeformer or ("full" if best_device().type == "cuda" else "head")
    if size == "off":
        return None
    return Recipe(
        ARTICLE if size == "article" else SMALL, settings.encoder if tuning == "full" else None
    )


def language_model(settings: Settings) -> LanguageModel | None:
    if not (settings.llm_url and settings.llm_model):
        return None
    key = settings.llm_key.get_secret_value() if settings.llm_key else None
    return LanguageModel(str(settings.llm_url), settings.llm_model, key, settings.llm_seconds)


def understand(settings: Settings, encoder: Encoder) -> Understanding:
    return build_understanding(encoder, settings.interests, language_model(settings))


def open_recommender(
    settings: Settings, database: Database
) -> AbstractAsyncContextManager[Recommender]:
    return local_recommender(
        database,
        settings.encoder,
        load_encoder,
        partial(understand, settings),
        Window(settings.live_posts, timedelta(hours=settings.max_age_hours)),
        system_clock,
        np.random.default_rng(),
    )
