"""Does "sport, but no football" give sport without football?

python -m benchmarks.quality.exclusions NEWS_FOLDER
"""

import json
import sys
from datetime import UTC, datetime
from pathlib import Path

from benchmarks.support.common import StillCatalogue
from recommender.state.reader import ReaderState
from winnow.ingest.dataset import ReaderRecord
from winnow.services.importing import interest_events

TYPED = ("спорт, кроме футбола", "sports, no football", "спорт", "sports")


def main(folder: Path) -> None:
    labels = json.loads(Path(__file__).with_name("football.json").read_text())
    football = set(map(str, labels["football"] + labels["american_football"]))
    news = StillCatalogue.read(folder)
    for text in TYPED:
        typed = interest_events([ReaderRecord("", text)], {"": 0}, datetime.now(UTC))
        rows = news.readers.session(news.policy, ReaderState.after(0, typed), 50, rates=False)
        for count in (10, 50):
            cards = news.records(rows[:count])
            sport = sum("sports" in (card.tags or ()) for card in cards)
            leaked = sum(card.id in football for card in cards)
            print(f"{text}: of the first {count} cards, {sport} sport, {leaked} football")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
