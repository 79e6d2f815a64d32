from datetime import timedelta

from domain.events import Action, Event
from domain.models import Outcome, Trial
from jobs.train import Trainer
from recommender.worker.history import read_recording
from storage import erasure, events, models, readers, vectors
from tests.recommender import logs
from tests.recommender.logs import ENCODER, START


async def test_models_that_learned_from_a_forgotten_reader_go_at_the_next_training(database):
    """Even though too few ratings are left to train another."""
    await logs.store(database, logs.recording(logs.tosses_a_coin, readers=2, days=2, posts=20))
    async with logs.running(database) as recommender:
        trainer = Trainer(
            database, recommender, ENCODER.name, lambda: logs.retrain(database), lambda: START
        )

        async def weights_remain_after_forgetting(reader_id):
            async with database.transaction() as tx:
                await erasure.erase(tx, reader_id, START + timedelta(days=2))
            await trainer.run()
            async with database.transaction() as tx:
                assert not await erasure.owed_by_models(tx)
                return await models.any_weights(tx)

        async with database.transaction() as tx:
            encoder = await vectors.encoder_id(tx, ENCODER.name)
            await models.add(tx, encoder, Trial(Outcome.PROMOTED, 0), b"weights", None, START)
            silent = await readers.admit(tx, 99, "en", START)
            await events.append(tx, [Event(silent.id, START, Action.SHOWN, 1)])
        assert await weights_remain_after_forgetting(silent.id)
        assert not await weights_remain_after_forgetting(1)
    recording = await read_recording(database, ENCODER.name)
    assert {event.reader_id for event in recording.events} == {2}
