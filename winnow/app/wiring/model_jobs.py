"""The jobs that run wherever the models do: on the worker if there is one, or else in the bot."""

from datetime import timedelta
from functools import partial

from jobs.evaluate import EvaluationJob
from jobs.scheduler import Job, Scheduler
from jobs.subprocesses import run_winnow
from jobs.train import TrainingJob
from recommender.interface import Recommender
from winnow.app.settings import Settings, as_environment
from winnow.db.database import Database
from winnow.domain.clock import system_clock


def add_model_jobs(
    schedule: Scheduler, settings: Settings, database: Database, recommender: Recommender
) -> None:
    # By its address even if embedded: the demo's database is not the one that `.env` may name.
    environment = as_environment(settings) | {"WINNOW_DATABASE_URL": database.url}
    winnow = partial(run_winnow, environment)
    train = partial(winnow, "train", "--keep-networks")
    trainer = TrainingJob(database, recommender, settings.encoder, train, system_clock)
    evaluator = EvaluationJob(database, winnow, system_clock)
    schedule.add(Job.TRAIN, trainer.run, timedelta(hours=settings.train_hours), overlap=2)
    schedule.add(Job.EVALUATE, evaluator.run, timedelta(days=1), overlap=2)
