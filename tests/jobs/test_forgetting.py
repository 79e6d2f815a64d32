from datetime import timedelta

from jobs.train import TrainingJob
from recommender.serving.training_data import read_interactions
from tests.support.factories import logs
from tests.support.factories.logs import ENCODER, START
from winnow.db.accounts import erasure, readers
from winnow.db.content import vectors
from winnow.db.interactions import events
from winnow.db.trained import models
from winnow.domain.events import Action, Event
from winnow.domain.models import GateOutcome, GateResult


async def test_models_that_learned_from_a_forgotten_reader_go_at_the_next_training(database):
    """Even though too few ratings are left to train another."""
    await logs.store(database, logs.interactions(logs.tosses_a_coin, readers=2, days=2, posts=20))
    async with logs.running(database) as recommender:
        trainer = TrainingJob(
            database,
            recommender,
            ENCODER.name,
            lambda: logs.retrain(database),
            lambda: START,
        )

        async def weights_remain_after_forgetting(reader_id):
            async with database.transaction() as tx:
                await erasure.erase(tx, reader_id, START + timedelta(days=2))
            await trainer.run()
            async with database.transaction() as tx:
                assert not await erasure.pending_retrain(tx)
                return await models.any_weights(tx)

        async with database.transaction() as tx:
            encoder = await vectors.encoder_id(tx, ENCODER.name)
            await models.add(
                tx, encoder, GateResult(GateOutcome.PROMOTED, 0), b"weights", None, START
            )
            silent = await readers.admit(tx, 99, "en", START)
            await events.append(tx, [Event(silent.id, START, Action.SHOWN, 1)])
        assert await weights_remain_after_forgetting(silent.id)
        assert not await weights_remain_after_forgetting(1)
    interactions = await read_interactions(database, ENCODER.name)
    assert {event.reader_id for event in interactions.events} == {2}
