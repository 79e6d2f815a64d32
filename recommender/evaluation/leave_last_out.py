"""Retrieval from the whole catalogue: can the sources find each reader's last five likes?"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from recommender.context.context import RankingContext
from recommender.context.user_models import UserModels
from recommender.core.arrays import Rows, top_k
from recommender.evaluation.metrics import DEPTH, top_of_list
from recommender.evaluation.results import Measurement, Table, summarise
from recommender.evaluation.variants import ANY_AGE
from recommender.nn.config import RETRIEVERS, NetworkConfig
from recommender.pipeline.model_bundle import ModelBundle
from recommender.state.interaction_log import InteractionLog
from recommender.state.reader import ReaderState
from recommender.training.forward_selection import pipeline_with_all_retrievers
from recommender.training.retrieval_recall import FIRST
from recommender.training.trainer import Trainer
from winnow.domain.errors import WinnowError
from winnow.domain.events import Action, Event
from winnow.domain.models import retriever_names
from winnow.domain.progress import Progress

HELD_OUT, FEWEST_LIKES = 5, 10
RANK_OFFSET = 60


def hold_out_last_likes(
    interactions: InteractionLog,
) -> tuple[InteractionLog, dict[int, list[Event]]]:
    """Whatever else a reader did after the first of them goes too."""
    likes = defaultdict(list)
    for index, event in enumerate(interactions.events):
        if event.action is Action.LIKE:
            likes[event.reader_id].append(index)
    last = {reader: one[-HELD_OUT:] for reader, one in likes.items() if len(one) >= FEWEST_LIKES}
    earlier = [
        event
        for index, event in enumerate(interactions.events)
        if event.reader_id not in last or index < last[event.reader_id][0]
    ]
    held_out = {reader: [interactions.events[i] for i in one] for reader, one in last.items()}
    return replace(interactions, events=earlier), held_out


def last_likes_table(
    interactions: InteractionLog,
    user_models: UserModels,
    network_config: NetworkConfig | None,
    seed: int,
    progress: Progress,
) -> Table:
    past, held_out = hold_out_last_likes(interactions)
    if not held_out:
        raise WinnowError(f"--retrieval needs a reader with {FEWEST_LIKES} likes or more.")
    trainer = Trainer(past, user_models, ANY_AGE, seed, progress)
    checkpoint = trainer.train(ModelBundle(), network_config).checkpoint
    networks = trainer.completed(checkpoint.final, RETRIEVERS) if checkpoint else {}
    admitted = retriever_names(checkpoint.admissions) if checkpoint else []
    pipeline = pipeline_with_all_retrievers(list(networks), ANY_AGE)
    user_models, random = replace(user_models, networks=networks), np.random.default_rng(seed)
    state = past.empty_state()
    state.put_posts(past.posts)
    state.readers = {reader: ReaderState(reader) for reader in held_out}
    for event in past.events:
        state.apply(event)

    lists = {"merged": admitted} if admitted else {}
    lists |= {name: [name] for name in (*networks, "capsules", "taste")}
    results = defaultdict(list)
    with progress("Retrieving", len(held_out)) as advance:
        for reader_id, likes in held_out.items():
            reader, catalogue = state.readers[reader_id], state.catalogue
            context = RankingContext(state, reader, likes[0].time, random, user_models).prepared()
            liked = reader.likes
            eligible = context.posts.visible & ~context.catalogue.mask(catalogue.rows(liked))
            wanted = catalogue.rows(like.post_id or 0 for like in likes)
            proposals = pipeline.proposals(context, eligible)
            for name, sources in lists.items():
                metrics = measured(fused([proposals[source] for source in sources]), wanted)
                results[name].append(Measurement(reader_id, (), metrics))
            advance(1)
    method = (
        f"Each reader's last {HELD_OUT} likes among all posts that they had not liked; the gate "
        f"admitted {', '.join(admitted) or 'no network'}, merged by reciprocal rank."
    )
    return Table("retrieval", method, summarise(results, seed))


def fused(proposals: Sequence[Rows]) -> Rows:
    """Reciprocal rank fusion, so that several sources can be judged at the depth of one."""
    rows, places = np.unique(np.concatenate(proposals), return_inverse=True)
    votes = np.concatenate([1 / (RANK_OFFSET + np.arange(len(one))) for one in proposals])
    return rows[top_k(np.bincount(places, votes).astype(float), len(rows))]


def measured(ranked: Rows, wanted: Rows) -> dict[str, float]:
    hits, ndcg = np.isin(ranked[:FIRST], wanted), f"NDCG@{DEPTH}"
    return {f"Recall@{FIRST}": hits.sum() / HELD_OUT, ndcg: top_of_list(hits, HELD_OUT)[ndcg]}
