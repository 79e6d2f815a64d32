"""Runs every protocol that the data set allows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from recommender.context.context import RankingContext
from recommender.evaluation import variants as names
from recommender.evaluation.ablation import ARGUS_VARIANTS, Ablation
from recommender.evaluation.funnel import Funnel
from recommender.evaluation.leave_last_out import last_likes_table
from recommender.evaluation.metrics import DEPTH
from recommender.evaluation.ratings import ReplayResult
from recommender.evaluation.replay import replay
from recommender.evaluation.results import Measurement, Table, summarise
from recommender.evaluation.simulated_users import SIMULATED_CARDS, SimulatedUsers
from recommender.evaluation.variants import EvalVariants
from recommender.interests.variants import InterestVariant
from recommender.nn.config import NetworkConfig
from recommender.pipeline.default import build_pipeline
from recommender.pipeline.model_bundle import ModelBundle
from recommender.ranking.scoring import HeuristicRanker, RankingModel
from recommender.state.interaction_log import impressions
from recommender.training.trainer import Trainer
from winnow.domain.errors import WinnowError
from winnow.domain.events import Action
from winnow.domain.progress import Progress

HELD_OUT_SHARE = 0.3
"""Of the answers, where the data set does not say from when to test."""
FUNNEL_REQUESTS = 200


@dataclass(frozen=True)
class Evaluation:
    """One run of `winnow evaluate` on one audience, with a method for each protocol."""

    variants: EvalVariants
    chosen: Sequence[str]
    """Variants to compare with the served ranker. Empty for all that apply."""
    seed: int
    progress: Progress
    network_config: NetworkConfig | None = None
    ablate: bool = False
    """Also measure what each group of features and each network adds."""

    def __post_init__(self) -> None:
        if unknown := [name for name in self.chosen if name not in names.NAMES]:
            choices = ", ".join(names.NAMES)
            raise WinnowError(f"There is no variant {unknown[0]}. Choose from: {choices}")
        if names.TAGS in self.chosen and not self.variants.dataset.tags:
            raise WinnowError(f"The variant {names.TAGS} needs posts with tags.")

    def topics(self) -> list[Table]:
        dataset = self.variants.dataset
        if not dataset.wanted_tags:
            return []
        readers = SimulatedUsers(dataset, self.seed)
        if not readers.count:
            raise WinnowError("No reader's wanted_tags tell some posts from the rest.")
        return [self._typed_text(readers), self._learning(readers)]

    def ratings(self, *, with_funnel: bool) -> ReplayResult | None:
        """Trains as the bot would on the earlier events, and replays the later ones."""
        dataset, user_models = self.variants.dataset, self.variants.user_models
        interactions, everything = dataset.interactions, impressions(dataset.interactions.events)
        if not everything:
            return None
        first_test = everything[int(len(everything) * (1 - HELD_OUT_SHARE))]
        test_from = dataset.test_from or first_test.time
        if not (tests := [impression for impression in everything if impression.time >= test_from]):
            return None
        past = interactions.before(test_from)
        trainer = Trainer(past, user_models, names.ANY_AGE, self.seed, self.progress)
        also = ARGUS_VARIANTS if self.ablate else ()
        training = trainer.train(ModelBundle(), self.network_config, also)
        served = training.bundle or ModelBundle()

        has_interests = any(event.action is Action.ADD_INTEREST for event in interactions.events)
        chosen = self._among(names.FOR_RATINGS + (names.FOR_TYPED_TEXT if has_interests else ()))
        known: dict[str, RankingModel] = {
            names.SERVED: served.ranker,
            names.UNTRAINED: HeuristicRanker(),
        }
        models = {name: known[name] for name in chosen if name in known}
        probes = {self.variants.label(n): self.variants.probe(n) for n in chosen if n not in known}
        networks = served.networks
        if self.ablate and training.examples:
            ablation = Ablation.of(trainer, training)
            models, networks = models | ablation.models, ablation.networks
        user_models = replace(user_models, networks=networks)

        pipeline = build_pipeline(served.ranker, names.ANY_AGE, served.retrievers)
        funnel = Funnel(pipeline, interactions.events)
        stride = -(-len(tests) // FUNNEL_REQUESTS)
        with self.progress("Replaying", len(tests)) as advance:

            def on_request(index: int, context: RankingContext) -> None:
                if with_funnel and index % stride == 0:
                    funnel.observe(context)
                advance(1)

            scored = replay(interactions, tests, user_models, models, probes, self.seed, on_request)
        return ReplayResult(training, scored, funnel)

    def retrieval(self) -> Table:
        log, user_models = self.variants.dataset.interactions, self.variants.user_models
        return last_likes_table(log, user_models, self.network_config, self.seed, self.progress)

    def _typed_text(self, readers: SimulatedUsers) -> Table:
        results, chosen = {}, self._among(names.FOR_TYPED_TEXT)
        with self.progress("Ranking from typed text", len(chosen)) as advance:
            for name in chosen:
                measurements = readers.from_typed_text(self.variants.policy(name))
                results[self.variants.label(name)] = list(measurements)
                advance(1)
        method = "All posts ranked from the typed text alone, whatever their age; by reader."
        return Table("topics", method, summarise(results, self.seed))

    def _learning(self, readers: SimulatedUsers) -> Table:
        results, curves = {}, {}
        for name in self._among([names.MAX_MIN] if self.chosen else []):
            with self.progress(f"Simulating readers: {name}", readers.count) as advance:
                sessions = readers.from_ratings(self.variants.policy(name), advance)
            # In a small catalogue, one reader's feed may end before another's.
            curves[name] = [float(np.mean(hits)) for hits in zip(*sessions.values(), strict=False)]
            results[name] = [
                Measurement(reader, (), _precision_by_tens(hits))
                for reader, hits in sessions.items()
            ]
        curves["random"] = [readers.random_precision] * SIMULATED_CARDS
        method = (
            "Precision for simulated readers who type nothing and rate every card by their wanted "
            f"tags; random cards give {readers.random_precision:.3f}."
        )
        return Table("learning", method, summarise(results, self.seed), curves)

    def _among(self, applicable: Sequence[str]) -> list[str]:
        if self.chosen:
            return [names.SERVED, *(name for name in applicable if name in self.chosen)]
        # Asking a language model costs time and perhaps money, so it is never done unasked.
        unasked = {str(variant) for variant in InterestVariant if variant.needs_language_model}
        if not self.variants.dataset.tags:
            unasked.add(names.TAGS)
        return [names.SERVED, *(name for name in applicable if name not in unasked)]


def _precision_by_tens(hits: Sequence[bool]) -> dict[str, float]:
    return {
        f"cards {start + 1}-{start + DEPTH}": float(np.mean(hits[start : start + DEPTH]))
        for start in range(0, len(hits), DEPTH)
    }
