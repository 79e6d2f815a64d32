"""From a log to a model that has earned its place. The bot and the evaluation both train here."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cached_property

import numpy as np

from recommender.context.user_models import Network, UserModels
from recommender.core.arrays import Mask, top_k
from recommender.nn.config import RETRIEVERS, SERVED_NETWORKS, NetworkConfig
from recommender.nn.network_set import NetworkSet
from recommender.pipeline.model_bundle import ModelBundle
from recommender.ranking.features import GROUPS
from recommender.ranking.gbdt import GbdtRanker
from recommender.state.interaction_log import Impression, InteractionLog, impressions
from recommender.training import FEWEST_ANSWERS, forward_selection
from recommender.training.checkpoint import NetworkCheckpoint
from recommender.training.dataset_builder import OutOfSampleNetworks, TrainingSet, build_examples
from recommender.training.examples import Examples
from recommender.training.fit_gbdt import fit_heads, with_light_ranker
from recommender.training.gate import (
    FEWEST_READER_DAYS,
    compare_models,
    held_out_from,
    ordered_pairs,
)
from recommender.training.labels import ActionLabels
from winnow.domain.models import Admission, GateOutcome, GateResult, feature_names, retriever_names
from winnow.domain.progress import Progress

MOST_IMPRESSIONS = 20_000
FEWEST_FOR_NETWORKS = 2000
NETWORKS_SHARE = 0.5
"""Of the examples: the earlier ones, on which the networks learn before they are judged."""


@dataclass(frozen=True)
class TrainingResult:
    """The gate's result, with what was trained on the way to it."""

    trial: GateResult
    model: GbdtRanker | None = None
    """Only if it was promoted."""
    checkpoint: NetworkCheckpoint | None = None
    examples: Examples | None = None

    @property
    def bundle(self) -> ModelBundle | None:
        if not (self.model and self.checkpoint):
            return ModelBundle(self.model) if self.model else None
        retrievers = retriever_names(self.checkpoint.admissions)
        return ModelBundle(self.model, self.checkpoint.final.networks, retrievers)


@dataclass(frozen=True)
class Trainer:
    """Trains the networks and the rankers on a log, and tests them against the serving model."""

    interactions: InteractionLog
    user_models: UserModels
    max_age: timedelta
    seed: int
    progress: Progress

    def train(
        self,
        incumbent: ModelBundle,
        networks: NetworkConfig | NetworkCheckpoint | None,
        also: Sequence[str] = (),
    ) -> TrainingResult:
        """`networks` are to be trained anew, or built on, or done without. `also` names more of
        them, whose scores are wanted among the examples although they will not serve."""
        random = np.random.default_rng(self.seed)
        sampled = _sample(impressions(self._shared.events), random)
        bare = Examples.of(sampled, {})
        if len(bare) < FEWEST_ANSWERS:
            return TrainingResult(GateResult(GateOutcome.TOO_LITTLE_DATA, len(bare)))
        # Checked before the features, which are the slow part.
        held_out_since = held_out_from(bare.times, incumbent.ranker.trained_until)
        later = bare.times >= held_out_since
        reader_days = sum(1 for _ in ordered_pairs(bare[later])) if later.any() else 0
        if later.all() or reader_days < FEWEST_READER_DAYS:
            return TrainingResult(GateResult(GateOutcome.TOO_LITTLE_DATA, len(bare), reader_days))

        checkpoint = networks if isinstance(networks, NetworkCheckpoint) else None
        early, cut = (checkpoint.early, checkpoint.cut) if checkpoint else (None, np.inf)
        if isinstance(networks, NetworkConfig) and len(bare) >= FEWEST_FOR_NETWORKS:
            cut = float(np.quantile(bare.times, NETWORKS_SHARE, method="higher"))
            past = self._shared.before(datetime.fromtimestamp(cut, UTC))
            # A card that was shown before the cut may have been answered only after it.
            if bare.times[0] < cut < held_out_since and impressions(past.events):
                names = [*SERVED_NETWORKS, *also]
                early = NetworkSet.trained(past, networks, names, self.seed, self.progress)
        widest = forward_selection.pipeline_with_all_retrievers(RETRIEVERS, self.max_age)
        training_set = build_examples(
            self.interactions,
            sampled,
            self.user_models,
            OutOfSampleNetworks(early.networks, cut) if early else OutOfSampleNetworks(),
            OutOfSampleNetworks(incumbent.networks, held_out_since),
            widest if early and not checkpoint else None,
            random,
            self.progress,
        )
        if early and not checkpoint:
            checkpoint = self._admit(early, cut, training_set, later)
        return self._rankers(training_set, later, incumbent, checkpoint)

    def completed(self, trained: NetworkSet, names: Sequence[str]) -> dict[str, Network]:
        """The named networks, with those that the gate left out trained as if it had not."""
        missing = [name for name in names if name not in trained.networks]
        rest = NetworkSet.trained(self._shared, trained.recipe, missing, self.seed, self.progress)
        return {name: {**trained.networks, **rest.networks}[name] for name in names}

    @cached_property
    def _shared(self) -> InteractionLog:
        """What is learned from. Features still see a reader's whole history, as in serving."""
        return self.interactions.shared()

    @cached_property
    def _labels(self) -> ActionLabels:
        return ActionLabels(self.interactions.events)

    def _admit(
        self, early: NetworkSet, cut: float, training_set: TrainingSet, later: Mask
    ) -> NetworkCheckpoint:
        examples, labels = training_set.examples, self._labels
        before, between = examples[examples.times < cut], examples[(examples.times >= cut) & ~later]
        plain = fit_heads(before, labels.of(before), GROUPS, self.seed)
        base = plain.combined(between.features)
        as_features = forward_selection.as_features(SERVED_NETWORKS, base, between)
        as_sources = forward_selection.as_sources(RETRIEVERS, training_set.retrievals)
        admissions = {
            name: Admission(as_features[name], as_sources.get(name)) for name in as_features
        }
        features = feature_names(admissions)
        final = early.only([])
        if names := dict.fromkeys([*features, *retriever_names(admissions)]):
            final = NetworkSet.trained(self._shared, early.recipe, names, self.seed, self.progress)
        return NetworkCheckpoint(admissions, cut, early.only(features), final)

    def _rankers(
        self,
        training_set: TrainingSet,
        later: Mask,
        incumbent: ModelBundle,
        checkpoint: NetworkCheckpoint | None,
    ) -> TrainingResult:
        examples, labels = training_set.examples, self._labels
        earlier, held_out = examples[~later], examples[later]
        groups = [*GROUPS, *(checkpoint.early.networks if checkpoint else ())]
        with self.progress("Fitting", 3) as advance:
            challenger = fit_heads(earlier, labels.of(earlier), groups, self.seed)
            new = challenger.final(held_out.features)
            old = incumbent.ranker.final({**held_out.features, **training_set.incumbent_features})
            trial = compare_models(new, old, held_out, len(examples))
            if trial.outcome is not GateOutcome.PROMOTED:
                advance(3)
                return TrainingResult(trial, None, checkpoint, examples)
            advance(1)
            # The challenger has passed, so it may now learn from the newest events too.
            model = fit_heads(examples, labels.of(examples), groups, self.seed)
            advance(1)
            model = with_light_ranker(model, training_set.pools, groups, self.seed)
            advance(1)
        return TrainingResult(trial, model, checkpoint, examples)


def _sample(everything: Sequence[Impression], random: np.random.Generator) -> list[Impression]:
    """Thins out the busiest readers first."""
    reader_ids = [one.reader_id for one in everything]
    _, readers, counts = np.unique(reader_ids, return_inverse=True, return_counts=True)
    kept = top_k(-random.random(len(everything)) * counts[readers], MOST_IMPRESSIONS)
    return [everything[index] for index in np.sort(kept)]
