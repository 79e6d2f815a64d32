"""`winnow evaluate`, with the quick encoder."""

import asyncio
import io
import json
from contextlib import redirect_stdout
from dataclasses import dataclass, replace
from itertools import count

import pytest

from recommender.evaluation import evaluate as evaluation
from recommender.evaluation import results
from recommender.nn.config import RETRIEVERS
from recommender.ranking.features import GROUPS
from recommender.training import fit_gbdt
from recommender.training.trainer import Trainer
from tests.support.factories import catalogues, clustered_readers, logs
from tests.support.factories.logs import DAY, START
from tests.support.topic_encoder import TopicEncoder
from winnow.app.commands import evaluate as command
from winnow.app.settings import Settings
from winnow.db.database import connect
from winnow.domain.errors import WinnowError

PLAIN = command.Options(
    [], None, 1, 0, ablate=False, retrieval=False, as_json=True, plot=None, scores=None
)
LAST_DAY = (START + 9 * DAY).isoformat()[:10]


def data_set(log, test_from_day):
    return {
        "posts": [
            {"id": f"p{post.id}", "source": f"s{post.source_id}", "title": post.title}
            | {"text": post.text, "published_at": post.published_at.isoformat()}
            for post in log.posts.posts
        ],
        "events": [
            {"reader": f"r{event.reader_id}", "post": f"p{event.post_id}", "action": event.action}
            | {"time": event.time.isoformat(), "request": event.request}
            for event in log.events
        ],
        "test_from": (START + test_from_day * DAY).isoformat(),
    }


def small():
    return data_set(logs.interactions(logs.tosses_a_coin, readers=6, days=3, posts=40), 1)


def learnable():
    return data_set(logs.interactions(logs.likes_old_posts, days=10, posts=320), 8)


def topical(each=6):
    topics = [topic[0] for topic in catalogues.TOPICS for _ in range(each)]
    return {
        "posts": [
            {"id": n, "source": "s", "title": "", "text": text, "tags": [topic]}
            | {"published_at": START.isoformat()}
            for n, (text, topic) in enumerate(
                zip(catalogues.topical_texts(each), topics, strict=True)
            )
        ],
        "readers": [
            {
                "reader": "ann",
                "interests": "space, cooking",
                "wanted_tags": [["space"], ["cooking"]],
            },
            {"reader": "bob", "wanted_tags": [["football"]]},
        ],
    }


def with_answers_reversed(data, since):
    opposite = {"like": "dislike", "dislike": "like"}
    events = [
        event | {"action": opposite[event["action"]]} if event["time"] >= since else event
        for event in data["events"]
    ]
    return data | {"events": events}


@dataclass
class Run:
    output: str
    scores: list
    trainings: list

    @property
    def tables(self):
        return json.loads(self.output)

    def lines(self, table):
        lines = self.tables[table]["lines"]
        return {line["variant"]: line for line in lines if line["segment"] == "all"}


@pytest.fixture(scope="module")
def evaluate(tmp_path_factory):
    root, numbers = tmp_path_factory.mktemp("evaluate"), count()

    def write(data):
        (folder := root / str(next(numbers))).mkdir()
        for name in ("posts", "events", "readers"):
            (folder / f"{name}.jsonl").write_text("\n".join(map(json.dumps, data.get(name, []))))
        (folder / "dataset.json").write_text(json.dumps({"test_from": data.get("test_from")}))
        return folder

    async def run(data, encoder=logs.ENCODER, **options):
        train = Trainer.train

        def watched_train(*arguments):
            trainings.append(train(*arguments))
            return trainings[-1]

        trainings, scores = [], root / f"{next(numbers)}.jsonl"
        has_scores = not options.keys() & {"samples", "retrieval"}
        options = replace(PLAIN, scores=scores if has_scores else None, **options)
        source = write(data) if isinstance(data, dict) else data
        with pytest.MonkeyPatch.context() as patch, redirect_stdout(io.StringIO()) as output:
            patch.setattr(command, "load_encoder", lambda *_: encoder)
            patch.setattr(Trainer, "train", watched_train)
            patch.setattr(results, "RESAMPLES", 50)
            settings = Settings(data_dir=root / encoder.name)
            # The command runs a loop of its own.
            await asyncio.to_thread(command.evaluate, settings, source, options)
        lines = scores.read_text().splitlines() if options.scores else []
        return Run(output.getvalue(), list(map(json.loads, lines)), trainings)

    return run


TOPIC_ENCODER = TopicEncoder(catalogues.TOPICS, "topics", 384)


@pytest.fixture(scope="module")
async def untrained(evaluate):
    return await evaluate(small())


@pytest.fixture(scope="module")
async def trained(evaluate):
    return await evaluate(learnable())


@pytest.fixture(scope="module")
async def trained_with_another_last_day(evaluate):
    return await evaluate(with_answers_reversed(learnable(), LAST_DAY), variants=["served"])


def assert_only_later_scores_differ(first, second, time):
    split = next(n for n, line in enumerate(first.scores) if line["time"] > f"{time}Z")
    assert split > 0
    assert first.scores[:split] == second.scores[:split]
    assert first.scores[split:] != second.scores[split:]


async def test_changing_later_events_changes_no_earlier_score(evaluate, untrained):
    time = f"{START + 2 * DAY:%Y-%m-%d}T00:03:00"
    changed = await evaluate(with_answers_reversed(small(), time))
    assert_only_later_scores_differ(untrained, changed, time)


def test_nor_does_it_with_a_trained_model(trained, trained_with_another_last_day):
    assert_only_later_scores_differ(trained, trained_with_another_last_day, f"{LAST_DAY}T00:01:00")


async def test_test_events_reach_neither_the_gate_nor_the_model(evaluate, trained):
    data = learnable()
    changed = await evaluate(with_answers_reversed(data, data["test_from"]), variants=["served"])
    (first,), (second,) = trained.trainings, changed.trainings
    features = first.examples.features
    assert first.trial == second.trial
    assert first.model.final(features).tolist() == second.model.final(features).tolist()
    assert first.model.light(features).tolist() == second.model.light(features).tolist()


def test_the_trained_ranker_serves_and_is_compared_with_the_baselines(trained):
    assert "served by the trained ranker" in trained.tables["replay"]["method"]
    lines = trained.lines("replay")
    assert {"served", "untrained", "mean-of-likes", "like-rate"} <= lines.keys()
    assert lines["untrained"]["metrics"]["Δ AUC"]["high"] < 0
    assert "all sources" in trained.lines("sources")


async def test_tags_and_stories_change_no_served_score(evaluate, untrained):
    data = small()
    for n, post in enumerate(data["posts"]):
        post |= {"tags": [f"tag{n % 2}"], "story": f"story{n % 3}"}
    assert (await evaluate(data)).scores == untrained.scores


async def test_a_seeded_run_repeats_exactly(evaluate):
    first, again, other = [await evaluate(small(), readers=3, seed=seed) for seed in (1, 1, 2)]
    assert (first.output, first.scores) == (again.output, again.scores)
    assert first.output != other.output
    assert len({line["reader"] for line in first.scores}) == 3


def test_scores_has_a_line_for_each_test_event(untrained):
    data = small()
    assert [line | {"score": type(line["score"])} for line in untrained.scores] == [
        {name: event[name] for name in ("reader", "post", "request")}
        | {"time": event["time"].replace("+00:00", "Z"), "score": float}
        for event in data["events"]
        if event["time"] >= data["test_from"]
    ]


async def test_only_new_texts_are_embedded_again(evaluate):
    embedded = []

    class Counting(TopicEncoder):
        def documents(self, texts):
            embedded.append(len(texts))
            return super().documents(texts)

    data, encoder = small(), Counting(name="counting")
    first, second = await evaluate(data, encoder), await evaluate(data, encoder)
    data["posts"][0]["text"] = "edited"
    await evaluate(data, encoder)
    assert (embedded, first.scores) == ([40, 1], second.scores)


async def test_typed_interests_are_measured_and_tags_are_marked_as_an_oracle(evaluate, tmp_path):
    run = await evaluate(topical(), TOPIC_ENCODER, plot=tmp_path / "plot.png")
    lines = run.lines("topics")
    assert list(lines) == ["served", "i (oracle)", "hybrid", "one-vector", "a", "j", "a+j"]
    (typed,) = (
        line["metrics"]
        for line in run.tables["topics"]["lines"]
        if (line["variant"], line["segment"]) == ("served", "several interests")
    )
    assert (typed["P@10"]["mean"], typed["coverage"]["mean"]) == (1, 1)
    assert {name: len(curve) for name, curve in run.tables["learning"]["curves"].items()} == {
        "served": 30,
        "random": 30,
    }
    assert (tmp_path / "plot.png").read_bytes().startswith(b"\x89PNG")


async def test_a_learning_curve_ends_where_the_first_feed_does(evaluate, monkeypatch):
    sessions = {1: [True] * 12, 2: [False] * 11}
    monkeypatch.setattr(evaluation.SimulatedUsers, "from_ratings", lambda *_: sessions)
    run = await evaluate(topical(each=1), TOPIC_ENCODER, variants=["served"])
    assert run.tables["learning"]["curves"]["served"] == [0.5] * 11


async def test_without_json_it_prints_tables_of_the_chosen_variants(evaluate):
    run = await evaluate(small(), as_json=False, variants=[" Like-Rate,untrained"])
    shown = [line.split()[1] for line in run.output.split("Sources.")[0].splitlines()[4:] if line]
    assert shown == ["served", "untrained", "like-rate"]


async def test_each_sample_of_the_audience_is_one_measurement(evaluate):
    data = small() | {"readers": [{"reader": "r1", "interests": "post7"}]}
    run = await evaluate(data, readers=3, samples=6)
    lines = run.lines("replay")
    assert "passed the gate in 0 of 6" in run.tables["replay"]["method"]
    # Typed text can be measured only in the samples that drew the one reader who typed.
    assert 0 < lines["hybrid"]["count"] < lines["served"]["count"] == 6


@pytest.mark.parametrize("chance", [logs.likes_old_posts, logs.tosses_a_coin])
async def test_ablation_leaves_out_each_group_beside_a_model_with_all(
    evaluate, monkeypatch, chance
):
    monkeypatch.setattr(fit_gbdt, "HEAD_CONFIG", fit_gbdt.BoostingConfig(iterations=20))
    data = data_set(logs.interactions(chance, days=9), 8)
    run = await evaluate(data, ablate=True, variants=["served"])
    whole = ["served"] if run.trainings[0].model else ["served", "with all"]
    assert list(run.lines("replay")) == [*whole, *(f"without {group}" for group in GROUPS)]
    assert (whole == ["served"]) == (chance is logs.likes_old_posts)


@pytest.fixture
def tiny_networks(monkeypatch):
    monkeypatch.setattr(fit_gbdt, "HEAD_CONFIG", fit_gbdt.BoostingConfig(iterations=10))
    monkeypatch.setattr(command, "recipe", lambda settings: clustered_readers.TINY)
    monkeypatch.setattr("recommender.training.trainer.FEWEST_FOR_NETWORKS", 500)


@pytest.mark.usefixtures("tiny_networks")
async def test_ablation_measures_every_network_whether_or_not_it_was_admitted(evaluate):
    log = clustered_readers.interactions(days=7, posts=60)
    run = await evaluate(data_set(log, 6), ablate=True, variants=["served"])
    lines = run.lines("replay")
    modes = ("argus-daily", "argus-two-tower", "argus")
    networks = [*modes, *(f"{mode}-from-scratch" for mode in modes), *RETRIEVERS]
    assert {"no network", *(f"only {name}" for name in networks)} <= lines.keys()
    alone = [lines[f"{name} alone"]["metrics"]["AUC"]["mean"] for name in networks]
    assert min(alone) > 0.7


@pytest.mark.usefixtures("tiny_networks")
async def test_retrieval_finds_the_last_likes_with_each_source(evaluate):
    run = await evaluate(data_set(clustered_readers.interactions(daily=10), 8), retrieval=True)
    lines = run.lines("retrieval")
    assert list(run.tables) == ["retrieval"]
    assert [name for name in lines if name != "merged"] == [*RETRIEVERS, "capsules", "taste"]
    # Half of all posts fit into the first fifty, so chance would find half of the likes.
    for name, line in lines.items():
        assert line["count"] == 32
        assert line["metrics"]["Recall@50"]["mean"] > 0.8, name


async def test_with_no_folder_it_replays_the_bots_own_database(evaluate, new_database_url):
    url = await new_database_url()
    with pytest.raises(WinnowError, match="no posts to evaluate on"):
        await command.own_dataset(settings := Settings(database_url=url, encoder=logs.ENCODER.name))
    async with connect(url) as database:
        await logs.store(
            database,
            logs.interactions(logs.tosses_a_coin, readers=5, days=2, posts=40),
        )
        async with logs.running(database):
            run = await evaluate(await command.own_dataset(settings))
    assert [line["reader"] for line in run.scores] == sorted("345" * logs.SHOWN_TOGETHER)
    assert run.lines("replay")["served"]["count"] == 3


def all_liked():
    return data_set(logs.interactions(lambda age: 1, readers=2, days=2, posts=20), 1)


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (dict, {}, "no posts"),
        (lambda: small() | {"events": []}, {}, "nothing to measure"),
        (lambda: small() | {"test_from": "2030-01-01"}, {}, "nothing to measure"),
        (all_liked, {}, "nothing to measure"),
        (
            lambda: small() | {"readers": [{"reader": "a", "wanted_tags": [["x"]]}]},
            {},
            "wanted_tags",
        ),
        (small, {"variants": ["best"]}, "no variant best. Choose from: served, "),
        (small, {"variants": ["i"]}, "needs posts with tags"),
        (topical, {"variants": ["b"]}, "needs WINNOW_LLM_URL"),
        (small, {"samples": 2}, "--samples needs --readers"),
        (small, {"retrieval": True, "ablate": True}, "--retrieval does not go with"),
        (lambda: small() | {"events": []}, {"retrieval": True}, "needs a reader with 10 likes"),
    ],
)
async def test_what_cannot_be_measured_is_refused_with_the_cause(evaluate, data, options, message):
    with pytest.raises(WinnowError, match=message):
        await evaluate(data(), **options)


@pytest.mark.parametrize(("name", "message"), [("absent/a.png", "Cannot write"), ("a.txt", ".png")])
def test_a_plot_that_cannot_be_written_is_refused_before_the_work(tmp_path, name, message):
    with pytest.raises(WinnowError, match=message):
        replace(PLAIN, plot=tmp_path / name)
