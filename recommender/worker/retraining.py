import asyncio

from domain.clock import Clock
from domain.models import Trial
from domain.progress import Progress
from recommender.encoder import Encoder
from recommender.models.boosted import Boosted
from recommender.ranking.request import Understanding
from recommender.training.trainer import train
from recommender.worker.history import read_recording
from storage import models, vectors
from storage.database import Database


async def retrain(
    database: Database,
    encoder: Encoder,
    understanding: Understanding,
    clock: Clock,
    progress: Progress,
) -> Trial:
    """Trains on the whole log, and stores the trial with the model if it won. Nothing is written
    before that, so a run that is cut short leaves no trace."""
    async with database.transaction() as tx:
        serving = await models.serving_id(tx, encoder.name)
        incumbent = Boosted.from_bytes(await models.artefact(tx, serving)) if serving else None
    recording = await read_recording(database, encoder.name)
    training = await asyncio.to_thread(train, recording, understanding, incumbent, 0, progress)
    artefact = training.model.to_bytes() if training.model else None
    async with database.transaction() as tx:
        encoder_id = await vectors.encoder_id(tx, encoder.name)
        await models.add(tx, encoder_id, training.trial, artefact, clock())
    return training.trial
