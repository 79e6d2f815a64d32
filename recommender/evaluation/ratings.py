"""The tables that come from recorded ratings."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from recommender.evaluation.funnel import Funnel
from recommender.evaluation.replay import Replay
from recommender.evaluation.results import Measurement, Table, summarise
from recommender.pipeline.default import SHORTLIST
from recommender.training.trainer import TrainingResult
from winnow.domain.models import GateOutcome, feature_names


@dataclass(frozen=True)
class ReplayResult:
    """A training on the earlier events, and what was measured on the later ones."""

    training: TrainingResult
    replay: Replay
    funnel: Funnel


def rating_tables(runs: Sequence[ReplayResult], seed: int, *, are_samples: bool) -> list[Table]:
    """Each sample of the audience counts as one measurement."""
    results: dict[str, list[Measurement]] = {}
    for sample, run in enumerate(runs):
        for variant in run.replay.scores:
            measurements = run.replay.measurements(variant, seed)
            if are_samples and measurements:
                measurements = [_mean_of(measurements, sample)]
            results.setdefault(variant, []).extend(measurements)
    if not any(results.values()):
        return []

    has_requests = any(answer.request for run in runs for answer in run.replay.answers)
    unit = "by request" if has_requests else "by reader, likes against dislikes"
    promoted = sum(run.training.trial.outcome is GateOutcome.PROMOTED for run in runs)
    if are_samples:
        gate = f"then over samples. A trained ranker passed the gate in {promoted} of {len(runs)}"
    else:
        gate = f"served by the {'trained' if promoted else 'untrained'} ranker"
        if promoted and (checkpoint := runs[0].training.checkpoint):
            gate += f", with {', '.join(feature_names(checkpoint.admissions)) or 'no network'}"
    method = f"Later answers, each scored from earlier events only; {unit}; {gate}."
    tables = [Table("replay", method, summarise(results, seed, paired="AUC"))]

    funnel = runs[0].funnel
    if funnel.sources:
        method = "Recall of the reader's likes in the next day, with the age filter off."
        tables.append(Table("sources", method, summarise(funnel.sources, seed)))
    if funnel.light:
        method = f"The final ranker's top ten that survive a cut of the pool to {SHORTLIST}."
        tables.append(Table("light", method, summarise({"served": funnel.light}, seed)))
    return tables


def _mean_of(measurements: Sequence[Measurement], sample: int) -> Measurement:
    means = {
        name: float(np.mean([one.metrics[name] for one in measurements]))
        for name in measurements[0].metrics
    }
    return Measurement(sample, (), means)
