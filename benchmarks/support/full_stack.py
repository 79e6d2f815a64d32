"""Every default model, trained briefly on a simulated audience and admitted past the gate."""

from datetime import timedelta
from pathlib import Path

import numpy as np

from recommender.context.user_models import build_user_models
from recommender.nn.config import RETRIEVERS, SERVED_NETWORKS, NetworkConfig
from recommender.nn.network_set import NetworkSet
from recommender.pipeline.model_bundle import ModelBundle
from recommender.ranking.features import GROUPS
from recommender.ranking.gbdt import GbdtRanker
from recommender.state.interaction_log import InteractionLog, impressions
from recommender.training.dataset_builder import OutOfSampleNetworks, build_examples
from recommender.training.fit_gbdt import fit_heads, with_light_ranker
from recommender.training.labels import ActionLabels
from winnow.domain.models import Admission, GateOutcome, GateResult
from winnow.domain.progress import unreported

READERS, EXAMPLES = 30, 1500
PASSED = GateResult(GateOutcome.PROMOTED, 0)
ADMISSIONS = {
    name: Admission(PASSED, PASSED if name in RETRIEVERS else None) for name in SERVED_NETWORKS
}
MAX_AGE = timedelta(hours=48)


def _train(interactions: InteractionLog, encoder) -> tuple[GbdtRanker, NetworkSet]:
    """The models have their full size. How well they rank is beside the point here."""
    few, random = interactions.of_readers(range(1, READERS + 1)), np.random.default_rng(0)
    network_set = NetworkSet.trained(few, NetworkConfig(), SERVED_NETWORKS, 0, unreported)
    sampled, networks = (
        impressions(few.events)[-EXAMPLES:],
        OutOfSampleNetworks(network_set.networks, -np.inf),
    )
    user_models = build_user_models(encoder)
    training_set = build_examples(
        few, sampled, user_models, networks, OutOfSampleNetworks(), None, random, unreported
    )
    groups, labels = [*GROUPS, *SERVED_NETWORKS], ActionLabels(few.events).of(training_set.examples)
    heads = fit_heads(training_set.examples, labels, groups, 0)
    return with_light_ranker(heads, training_set.pools, groups, 0), network_set


def trained_once(folder: Path, interactions: InteractionLog, encoder) -> tuple[bytes, bytes]:
    """The rankers' artefact and the networks', kept in `folder`."""
    paths = folder / "rankers.zip", folder / "networks.zip"
    if not paths[1].exists():
        for path, trained in zip(paths, _train(interactions, encoder), strict=True):
            path.write_bytes(trained.to_bytes())
    return paths[0].read_bytes(), paths[1].read_bytes()


def load(folder: Path) -> ModelBundle:
    networks = NetworkSet.from_bytes((folder / "networks.zip").read_bytes()).networks
    return ModelBundle(
        GbdtRanker.from_bytes((folder / "rankers.zip").read_bytes()), networks, RETRIEVERS
    )
