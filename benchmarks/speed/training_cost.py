"""Time and peak memory of training every default model.

    python -m benchmarks.speed.training_cost FOLDER SCALE

A SCALE below 1 keeps that share of the readers; one above it adds copies of them. Whatever the gate
says, every network is trained a second time on the whole log, as an admitted one would be.
"""

import resource
import sys
import time
from dataclasses import replace
from datetime import timedelta
from pathlib import Path

import numpy as np

from benchmarks.support.common import CachedEncoder
from benchmarks.support.report import hardware
from recommender.context.user_models import build_user_models
from recommender.nn.config import SERVED_NETWORKS, NetworkConfig
from recommender.pipeline.model_bundle import ModelBundle
from recommender.training.trainer import Trainer
from winnow.domain.progress import unreported
from winnow.ingest.dataset import read_dataset
from winnow.services.eval_datasets import embedded_dataset


def scaled(dataset, scale):
    readers = len(dataset.reader_names)
    if scale < 1:
        return dataset.with_audience(round(scale * readers), np.random.default_rng(0)).interactions
    copies = [
        replace(event, reader_id=event.reader_id + copy * readers)
        for event in dataset.interactions.events
        for copy in range(round(scale))
    ]
    return replace(dataset.interactions, events=copies)


def main(folder, scale):
    encoder = CachedEncoder()
    interactions = scaled(
        embedded_dataset(read_dataset(Path(folder)), encoder.documents), float(scale)
    )
    trainer = Trainer(interactions, build_user_models(encoder), timedelta(hours=48), 0, unreported)
    start, cpu_start = time.perf_counter(), time.process_time()
    trainer.completed(
        trainer.train(ModelBundle(), NetworkConfig()).checkpoint.final, SERVED_NETWORKS
    )
    seconds, cpu = time.perf_counter() - start, time.process_time() - cpu_start
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    print(
        f"{len(interactions.events):,} events: {seconds:.0f} s ({cpu:.0f} s of CPU), {peak:.2f} GiB"
    )
    print(hardware())


if __name__ == "__main__":
    main(*sys.argv[1:])
