"""Every default model, trained briefly on a simulated audience and admitted past the gate."""

from datetime import timedelta
from pathlib import Path

import numpy as np

from domain.models import Admission, Outcome, Trial
from domain.progress import unreported
from recommender.models.boosted import Boosted
from recommender.models.stack import Stack
from recommender.networks.ensemble import Ensemble
from recommender.ranking.assembly import build_understanding
from recommender.ranking.features import GROUPS
from recommender.state.recording import Recording, showings
from recommender.training.fitting import fit_heads, with_light_ranker
from recommender.training.gathering import Unseen, gather
from recommender.training.labels import Labels
from recommender.training.recipe import RETRIEVERS, SERVED_NETWORKS, Recipe

READERS, EXAMPLES = 30, 1500
PASSED = Trial(Outcome.PROMOTED, 0)
ADMISSIONS = {
    name: Admission(PASSED, PASSED if name in RETRIEVERS else None) for name in SERVED_NETWORKS
}
MAX_AGE = timedelta(hours=48)


def _train(recording: Recording, encoder) -> tuple[Boosted, Ensemble]:
    """The models have their full size. How well they rank is beside the point here."""
    few, random = recording.of_readers(range(1, READERS + 1)), np.random.default_rng(0)
    ensemble = Ensemble.trained(few, Recipe(), SERVED_NETWORKS, 0, unreported)
    stops, networks = showings(few.events)[-EXAMPLES:], Unseen(ensemble.networks, -np.inf)
    understanding = build_understanding(encoder)
    gathered = gather(few, stops, understanding, networks, Unseen(), None, random, unreported)
    groups, labels = [*GROUPS, *SERVED_NETWORKS], Labels(few.events).of(gathered.examples)
    heads = fit_heads(gathered.examples, labels, groups, 0)
    return with_light_ranker(heads, gathered.pools, groups, 0), ensemble


def trained_once(folder: Path, recording: Recording, encoder) -> tuple[bytes, bytes]:
    """The rankers' artefact and the networks', kept in `folder`."""
    paths = folder / "rankers.zip", folder / "networks.zip"
    if not paths[1].exists():
        for path, trained in zip(paths, _train(recording, encoder), strict=True):
            path.write_bytes(trained.to_bytes())
    return paths[0].read_bytes(), paths[1].read_bytes()


def load(folder: Path) -> Stack:
    networks = Ensemble.from_bytes((folder / "networks.zip").read_bytes()).networks
    return Stack(Boosted.from_bytes((folder / "rankers.zip").read_bytes()), networks, RETRIEVERS)
