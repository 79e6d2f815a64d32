import asyncio
from dataclasses import dataclass
from datetime import timedelta

from recommender.context.user_models import UserModels
from recommender.nn.config import NetworkConfig
from recommender.nn.network_set import NetworkSet
from recommender.serving.model_store import load_model
from recommender.serving.resources import LiveWindowConfig
from recommender.serving.training_data import read_interactions
from recommender.training.checkpoint import NetworkCheckpoint
from recommender.training.trainer import Trainer, TrainingResult
from winnow.db.accounts import erasure
from winnow.db.content import vectors
from winnow.db.database import Database, Transaction
from winnow.db.trained import models, networks
from winnow.db.trained.networks import StoredCheckpoint
from winnow.domain.clock import Clock
from winnow.domain.errors import WinnowError
from winnow.domain.models import ModelVersion
from winnow.domain.progress import Progress

NETWORKS_LAST = timedelta(days=7)


@dataclass(frozen=True)
class Retraining:
    """One run of `winnow train`, from reading the log to storing the result."""

    database: Database
    encoder_name: str
    user_models: UserModels
    recipe: NetworkConfig | None
    window: LiveWindowConfig
    clock: Clock

    async def run(self, progress: Progress, *, keep_networks: bool = False) -> ModelVersion:
        """Trains on the whole log, and stores the trial with the model if it won. Nothing is
        written before that, so a run that is cut short leaves no trace."""
        async with self.database.transaction() as tx:
            if await vectors.encoder_ahead_of(tx, self.encoder_name):
                raise WinnowError(f"Train once {self.encoder_name} has embedded every post.")
            encoder_id = await vectors.encoder_id(tx, self.encoder_name)
            # Models that learned from a forgotten reader go, whatever takes their place.
            erasures = await erasure.pending_retrain(tx)
            serving = None if erasures else await models.serving_id(tx, self.encoder_name)
            incumbent = await load_model(tx, encoder_id, serving)
            may_keep = keep_networks and not erasures
            kept_id, kept = await self._recent(tx, encoder_id) if may_keep else (None, None)
        interactions = await read_interactions(self.database, self.encoder_name, self.window.posts)
        trainer = Trainer(interactions, self.user_models, self.window.max_age, 0, progress)
        training = await asyncio.to_thread(trainer.train, incumbent.bundle, kept or self.recipe)
        async with self.database.transaction() as tx:
            await erasure.purge_weights(tx, erasures)
            await self._store(tx, encoder_id, training, kept_id)
            return (await models.versions(tx, self.encoder_name))[0]

    async def _recent(
        self, tx: Transaction, encoder_id: int
    ) -> tuple[int | None, NetworkCheckpoint | None]:
        if found := await networks.newest(tx, encoder_id, self.clock() - NETWORKS_LAST):
            networks_id, stored = found
            early, final = map(NetworkSet.from_bytes, (stored.early, stored.final))
            if final.recipe == self.recipe:
                return networks_id, NetworkCheckpoint(stored.admissions, stored.cut, early, final)
        return None, None

    async def _store(
        self, tx: Transaction, encoder_id: int, training: TrainingResult, networks_id: int | None
    ) -> None:
        if (new := training.checkpoint) and networks_id is None:
            stored = StoredCheckpoint(
                new.admissions, new.cut, new.early.to_bytes(), new.final.to_bytes()
            )
            is_ready = new.final.tuned_encoder is None
            networks_id = await networks.add(tx, encoder_id, stored, is_ready, self.clock())
        artefact = training.model.to_bytes() if training.model else None
        await models.add(tx, encoder_id, training.trial, artefact, networks_id, self.clock())
