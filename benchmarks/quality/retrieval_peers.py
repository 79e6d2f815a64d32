"""How well do RecTools' models find each reader's last five likes?

    python benchmarks/quality/retrieval_peers.py FOLDER

RecTools needs NumPy 1 before Python 3.13, so this runs in an environment of its own and restates
the split and the metrics of `recommender/evaluation/leave_last_out.py`:

    pip install torch==2.13.0
    pip install 'rectools[torch]==0.19.0' torch==2.13.0

The settings gave the best Recall@50 on the five likes before the held-out ones, on MovieLens.
SASRec is kept small enough for two minutes on one core, and a longer search may improve it.
"""

import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from implicit.als import AlternatingLeastSquares
from pytorch_lightning import seed_everything
from rectools import Columns
from rectools.dataset import Dataset
from rectools.models import EASEModel, ImplicitALSWrapperModel, PopularModel, SASRecModel
from rectools.models.base import ModelBase
from threadpoolctl import threadpool_limits

HELD_OUT, FEWEST_LIKES = 5, 10
FIRST, DEPTH, SEED = 50, 10, 0


def peers() -> dict[str, ModelBase]:
    als = AlternatingLeastSquares(
        factors=128, regularization=10, alpha=1, iterations=15, num_threads=1, random_state=SEED
    )
    return {
        "popular": PopularModel(),
        "EASE": EASEModel(regularization=500, recommend_n_threads=1),
        "iALS": ImplicitALSWrapperModel(als),
        "SASRec": SASRecModel(
            loss="softmax",
            n_factors=64,
            n_blocks=1,
            n_heads=1,
            session_max_len=50,
            dropout_rate=0.5,
            lr=0.01,
            batch_size=32,
            epochs=60,
        ),
    }


def read_likes(folder: Path) -> pd.DataFrame:
    """Oldest first; likes of the same moment keep the order of the file."""
    plain = folder / "events.jsonl"
    path = plain if plain.exists() else folder / "events.jsonl.gz"
    events = pd.read_json(path, lines=True, dtype=False)
    events["time"] = pd.to_datetime(events["time"], format="ISO8601", utc=True)
    likes = events[events["action"] == "like"].sort_values("time", kind="stable")
    return pd.DataFrame(
        {
            Columns.User: likes["reader"],
            Columns.Item: likes["post"],
            Columns.Weight: 1.0,
            # Only the order is used, and real times have ties.
            Columns.Datetime: pd.to_datetime(np.arange(len(likes)), unit="s"),
        }
    )


def hold_out_last_likes(likes: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    readers = likes.groupby(Columns.User)[Columns.Item]
    is_last = readers.cumcount(ascending=False) < HELD_OUT
    is_held_out = is_last & (readers.transform("size") >= FEWEST_LIKES)
    return likes[~is_held_out], likes[is_held_out]


def measured(model: ModelBase, past: Dataset, held_out: pd.DataFrame) -> tuple[float, float]:
    """Recall and NDCG, averaged over readers. A like that the model cannot rank is a miss."""
    ranked = model.recommend(held_out[Columns.User].unique(), past, FIRST, filter_viewed=True)
    ranks = ranked.merge(held_out, on=Columns.UserItem)[Columns.Rank].to_numpy()
    discounts = 1 / np.log2(np.arange(DEPTH) + 2)
    ideal = discounts[:HELD_OUT].sum() * held_out[Columns.User].nunique()
    return len(ranks) / len(held_out), discounts[ranks[ranks <= DEPTH] - 1].sum() / ideal


def main(folder: Path) -> None:
    threadpool_limits(1)
    torch.set_num_threads(1)
    earlier, held_out = hold_out_last_likes(read_likes(folder))
    if held_out.empty:
        sys.exit(f"{folder} has no reader with {FEWEST_LIKES} likes or more.")
    past = Dataset.construct(earlier)
    lines = [
        f"{held_out[Columns.User].nunique()} readers, {len(earlier)} training likes, one thread\n",
        f"| model | Recall@{FIRST} | NDCG@{DEPTH} | training, CPU s |",
        "|---|---|---|---|",
    ]
    for name, model in peers().items():
        seed_everything(SEED, verbose=False)
        start = time.process_time()
        model.fit(past)
        seconds = time.process_time() - start
        recall, ndcg = measured(model, past, held_out)
        lines.append(f"| {name} | {recall:.3f} | {ndcg:.3f} | {seconds:.1f} |")
    print("\n".join(lines))


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
