import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from recommender.core.encoder import Encoder
from recommender.evaluation import report
from recommender.evaluation.dataset import EvalDataset
from recommender.evaluation.embedding_cache import EmbeddingCache
from recommender.evaluation.evaluate import Evaluation
from recommender.evaluation.ratings import ReplayResult, rating_tables
from recommender.evaluation.replay import Replay
from recommender.evaluation.results import Table
from recommender.evaluation.variants import SERVED, EvalVariants
from recommender.serving.training_data import read_interactions
from winnow.app.progress import progress_bar
from winnow.app.settings import Settings
from winnow.app.wiring.database import open_database
from winnow.app.wiring.ranking import language_model, load_encoder, recipe
from winnow.domain.errors import TooLittleData, WinnowError
from winnow.domain.progress import unreported
from winnow.ingest.dataset import read_dataset
from winnow.services.eval_datasets import Embed, embedded_dataset, recorded_dataset


@dataclass(frozen=True)
class Options:
    """The command line of `winnow evaluate`."""

    variants: Sequence[str]
    readers: int | None
    samples: int
    seed: int
    ablate: bool
    retrieval: bool
    as_json: bool
    plot: Path | None
    scores: Path | None

    def __post_init__(self) -> None:
        """Fails now, and not after minutes of work."""
        if self.samples > 1 and (self.readers is None or self.scores):
            raise WinnowError("--samples needs --readers, and does not go with --scores.")
        if self.retrieval and (self.samples > 1 or self.scores or self.ablate or self.variants):
            raise WinnowError(
                "--retrieval does not go with --samples, --scores, --ablate or --variant."
            )
        for path in filter(None, (self.plot, self.scores)):
            if path.is_dir() or not path.parent.is_dir():
                raise WinnowError(f"Cannot write {path}: name a file in a folder that exists.")
        if self.plot and self.plot.suffix.lower() not in (".png", ".svg", ".pdf"):
            raise WinnowError("--plot needs a file that ends in .png, .svg or .pdf.")


async def own_dataset(settings: Settings) -> EvalDataset:
    async with open_database(settings) as database:
        interactions = await read_interactions(database, settings.encoder, settings.live_posts)
    if not interactions.posts.posts:
        raise TooLittleData(
            "The bot's database has no posts to evaluate on. Name a data set folder."
        )
    return recorded_dataset(interactions)


def evaluate(settings: Settings, source: Path | EvalDataset, options: Options) -> None:
    dataset = read_dataset(source) if isinstance(source, Path) else source
    encoder = load_encoder(settings.encoder, settings.device)
    if not isinstance(dataset, EvalDataset):
        dataset = embedded_dataset(dataset, _embedder(settings, encoder))

    audiences = [dataset]
    if options.readers:
        random = np.random.default_rng(options.seed)
        audiences = [dataset.with_audience(options.readers, random) for _ in range(options.samples)]
    variants = [name.strip().lower() for names in options.variants for name in names.split(",")]
    runs = [
        Evaluation(
            EvalVariants(audience, encoder, settings.interests, language_model(settings)),
            variants,
            options.seed,
            progress_bar if len(audiences) == 1 else unreported,
            recipe(settings),
            options.ablate,
        )
        for audience in audiences
    ]
    tables = [runs[0].retrieval()] if options.retrieval else _usual_tables(runs, dataset, options)
    if not tables:
        raise TooLittleData(
            "There is nothing to measure: no reader has wanted_tags, or both a like and a dislike "
            "among the later events."
        )
    print(report.as_json(tables) if options.as_json else report.as_text(tables))
    if options.plot:
        report.plot(tables, options.plot)


def _usual_tables(
    runs: Sequence[Evaluation], dataset: EvalDataset, options: Options
) -> list[Table]:
    tables = runs[0].topics()
    results: list[ReplayResult] = []
    with progress_bar("Samples", len(runs) if len(runs) > 1 else 0) as advance:
        for run in runs:
            results += filter(None, [run.ratings(with_funnel=len(runs) == 1)])
            advance(1)
    if options.scores:
        _write_scores(options.scores, results[0].replay if results else None, dataset)
    return tables + rating_tables(results, options.seed, are_samples=len(runs) > 1)


def _embedder(settings: Settings, encoder: Encoder) -> Embed:
    cache = EmbeddingCache(settings.data_dir / "embeddings", encoder)

    def embed(texts: Sequence[str]) -> NDArray[np.float32]:
        with progress_bar("Embedding", len(cache.missing(texts))) as advance:
            return cache.documents(texts, advance)

    return embed


def _write_scores(path: Path, replay: Replay | None, dataset: EvalDataset) -> None:
    with path.open("w", encoding="utf-8") as file:
        scored = zip(replay.answers, replay.scores[SERVED].tolist(), strict=True) if replay else ()
        for answer, score in scored:
            line = {
                "reader": dataset.reader_names[answer.reader_id],
                "post": dataset.post_names[answer.post_id or 0],
                "time": answer.time.isoformat().replace("+00:00", "Z"),
                "request": answer.request,
                "score": score,
            }
            print(json.dumps(line, ensure_ascii=False), file=file)
