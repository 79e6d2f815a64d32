"""Holds the live window and the model that serves, and replaces either without a pause."""

import asyncio
import logging
from dataclasses import replace
from datetime import timedelta

from recommender.core.encoder import Encoder
from recommender.pipeline.policy import FeedPolicy
from recommender.pipeline.variants import build_policy
from recommender.serving import metrics
from recommender.serving.model_store import LoadedModel, load_model
from recommender.serving.resources import ServingResources
from recommender.serving.state_sync import StateSync
from recommender.serving.user_phrases import PhraseEncoder
from winnow.db.errors import is_transient
from winnow.db.trained import models
from winnow.domain.errors import WinnowError
from winnow.domain.experiments import Variant

log = logging.getLogger(__name__)


class ModelManager:
    """A new window or model is loaded beside the one that serves, which then gives way at once."""

    def __init__(self, resources: ServingResources, encoder: Encoder, encoder_id: int) -> None:
        self.encoder, self.encoder_id = encoder, encoder_id
        self.phrases = PhraseEncoder(resources, encoder, encoder_id)
        self.sync = StateSync(resources, encoder_id, encoder.dimension, LoadedModel())
        self.state_lock = asyncio.Lock()
        """Held while `sync` is read or changed."""
        self._loading_lock = asyncio.Lock()
        self._resources = resources
        self._policies: dict[tuple[Variant, timedelta], FeedPolicy] = {}

    def policy(self, variant: Variant, max_age: timedelta) -> FeedPolicy:
        if (key := (variant, max_age)) not in self._policies:
            model, user_models = self.sync.model, self.phrases.user_models
            built = build_policy(
                variant, model.name, model.bundle, self.encoder, user_models, max_age
            )
            self._policies[key] = replace(built, observe=metrics.observe)
        return self._policies[key]

    async def catch_up(self, *post_ids: int) -> StateSync:
        """Takes in what was committed, and these posts even if they have left the window."""
        async with self.state_lock:
            await self.sync.catch_up(post_ids)
            return self.sync

    async def refresh(self) -> None:
        await self.catch_up()
        await self.reload_if_due()
        async with self._loading_lock:
            await self._swap_model()

    async def reload(self) -> None:
        async with self._loading_lock:
            await self._swap_window()
            await self._swap_model()

    async def reload_if_due(self) -> None:
        if self.sync.is_due_for_reload:
            async with self._loading_lock:
                if self.sync.is_due_for_reload:
                    await self._swap_window()

    async def _swap_window(self) -> None:
        sync = StateSync(self._resources, self.encoder_id, self.encoder.dimension, self.sync.model)
        await sync.load()
        async with self.state_lock:
            if self.sync.holds_erased_readers:
                self.phrases.forget_readers()
            self.phrases.user_models.forget_posts()
            self.sync, self._policies = sync, {}

    async def _swap_model(self) -> None:
        async with self._resources.database.transaction() as tx:
            model_id = await models.serving_id(tx, self.encoder.name)
        if model_id == self.sync.model.id:
            return
        try:
            async with self._resources.database.transaction() as tx:
                model = await load_model(tx, self.encoder_id, model_id)
            reached = await self.sync.prepare_for(model)
        except Exception as error:
            if is_transient(error):
                raise
            raise WinnowError(
                f"Model {model_id} cannot be loaded ({type(error).__name__}), so "
                f"{self.sync.model.name} goes on ranking. /rollback sets it aside."
            ) from error
        async with self.state_lock:
            await self.sync.prepare_for(model, since=reached)
            self.sync.adopt(model)
            self._policies = {}
        log.info("Now ranking with %s", model.name)
