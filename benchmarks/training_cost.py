"""Time and peak memory of training every default model. Usage: FOLDER SCALE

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

from benchmarks.bench import CachedEncoder
from benchmarks.report import hardware
from domain.progress import unreported
from jobs.subjects import dataset_subject
from recommender.models.stack import Stack
from recommender.ranking.assembly import build_understanding
from recommender.training.recipe import SERVED_NETWORKS, Recipe
from recommender.training.trainer import Trainer
from sources.dataset import read_dataset


def scaled(subject, scale):
    readers = len(subject.reader_names)
    if scale < 1:
        return subject.with_audience(round(scale * readers), np.random.default_rng(0)).recording
    copies = [
        replace(event, reader_id=event.reader_id + copy * readers)
        for event in subject.recording.events
        for copy in range(round(scale))
    ]
    return replace(subject.recording, events=copies)


def main(folder, scale):
    encoder = CachedEncoder()
    recording = scaled(dataset_subject(read_dataset(Path(folder)), encoder.documents), float(scale))
    trainer = Trainer(recording, build_understanding(encoder), timedelta(hours=48), 0, unreported)
    start, cpu_start = time.perf_counter(), time.process_time()
    trainer.completed(trainer.train(Stack(), Recipe()).generation.final, SERVED_NETWORKS)
    seconds, cpu = time.perf_counter() - start, time.process_time() - cpu_start
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    print(f"{len(recording.events):,} events: {seconds:.0f} s ({cpu:.0f} s of CPU), {peak:.2f} GiB")
    print(hardware())


if __name__ == "__main__":
    main(*sys.argv[1:])
