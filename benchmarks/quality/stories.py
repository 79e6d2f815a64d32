"""Is a story told once?

python -m benchmarks.quality.stories NEWS_FOLDER
"""

import sys
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

import numpy as np

from benchmarks.support.common import StillCatalogue
from recommender.core.encoder import document
from recommender.enrichment.clustering import same_story
from winnow.domain.explanations import DropReason
from winnow.domain.posts import OPENING_CHARS, Post
from winnow.ingest.dataset import find_file, read_records

CARDS = 100


@dataclass
class Text:
    title: str
    text: str


@dataclass
class Pair:
    same_story: bool
    first: Text
    second: Text


def f1(found, truth) -> float:
    return 2 * (found & truth).sum() / (found.sum() + truth.sum())


def labelled_pairs(news: StillCatalogue, folder: Path) -> None:
    pairs = [pair for _, pair in read_records(find_file(folder, "story_pairs.jsonl"), Pair)]
    now, found, cosines = datetime.now(UTC), [], []
    for pair in pairs:
        # The pairs have no sources or times: they are taken as two outlets' posts of one moment.
        posts = [
            Post(-number, -number, one.title, one.text[:OPENING_CHARS], None, now)
            for number, one in enumerate((pair.first, pair.second), 1)
        ]
        vectors = news.encoder.documents(list(map(document, posts)))
        found.append(same_story(news.readers.catalogue, *posts, vectors))
        cosines.append(vectors[0] @ vectors[1])
    truth, cosines = np.array([pair.same_story for pair in pairs]), np.array(cosines)
    plain = max(f1(cosines >= threshold, truth) for threshold in cosines)
    print(f"F1 on {len(pairs)} pairs: {f1(np.array(found), truth):.3f}")
    print(f"  plain cosine at its best threshold: {plain:.3f}")


def retellings(news: StillCatalogue) -> None:
    feed = news.policy.pipeline
    others = [one for one in feed.filters if one.reason is not DropReason.RETELLING]
    unfiltered = replace(news.policy, pipeline=replace(feed, filters=others, late_filters=[]))
    for name, policy in (("served", news.policy), ("without the story filters", unfiltered)):
        counts = []
        for reader_id in news.eval_dataset.wanted_tags:
            rows = news.readers.session(
                policy, news.readers.as_typed(reader_id), CARDS, rates=False
            )
            counts.append(len(rows) - len({card.story or card for card in news.records(rows)}))
        print(
            f"Retellings in {CARDS} cards, {name}: mean {np.mean(counts):.1f}, most {max(counts)}"
        )


def main(folder: Path) -> None:
    news = StillCatalogue.read(folder)
    labelled_pairs(news, folder)
    retellings(news)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
