"""The jobs that run wherever the models do: on the worker if there is one, or else in the bot."""

from datetime import timedelta
from functools import partial

from domain.clock import system_clock
from jobs.evaluate import Evaluator
from jobs.schedule import Job, Schedule
from jobs.subprocesses import run_winnow
from jobs.train import Trainer
from recommender.interface import Recommender
from storage.database import Database
from winnow.settings import Settings, as_environment


def add_model_jobs(
    schedule: Schedule, settings: Settings, database: Database, recommender: Recommender
) -> None:
    # By its address even if embedded: the demo's database is not the one that `.env` may name.
    environment = as_environment(settings) | {"WINNOW_DATABASE_URL": database.url}
    winnow = partial(run_winnow, environment)
    train = partial(winnow, "train", "--keep-networks")
    trainer = Trainer(database, recommender, settings.encoder, train, system_clock)
    evaluator = Evaluator(database, winnow, system_clock)
    schedule.add(Job.TRAIN, trainer.run, timedelta(hours=settings.train_hours), overlap=2)
    schedule.add(Job.EVALUATE, evaluator.run, timedelta(days=1), overlap=2)
