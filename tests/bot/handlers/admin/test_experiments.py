"""/experiment and /evaluate."""

from datetime import timedelta
from random import Random

import pytest
import sqlalchemy as sa

from bot.handlers.admin.callback_data import PlanExperiment
from bot.handlers.admin.evaluation import evaluation_screens
from bot.ui.translator import load_texts
from jobs.evaluate import EvaluationJob
from jobs.scheduler import Job
from tests.support.bot_process import TIMEOUT_SECONDS
from tests.support.chatting import ask, double_tap, read_feed, replies, tap, walk
from winnow.db import tables
from winnow.db.accounts import readers
from winnow.db.content import posts, sources
from winnow.db.interactions import cards, events, experiments
from winnow.db.interactions.cards import ImpressionContext
from winnow.db.operations import job_requests, outbox
from winnow.domain.cards import Reason, Recommendation
from winnow.domain.clock import system_clock
from winnow.domain.errors import WinnowError
from winnow.domain.events import Action, Event
from winnow.domain.experiments import Arm, ExperimentMethod, Tally, Variant
from winnow.domain.posts import Entry
from winnow.domain.sources import SourceKind, Visibility

NOW = system_clock()


async def seed_posts(harness, count, age=timedelta(hours=1)):
    random = Random(0)
    names = [f"comet {random.randbytes(6).hex()} {random.randbytes(6).hex()}" for _ in range(count)]
    async with harness.database.transaction() as tx:
        source = await sources.create(tx, SourceKind.IMPORT, "Notes", Visibility.EVERYONE)
        entries = [Entry(name, "", None, NOW - age, (name,)) for name in names]
        post_ids = (await posts.store(tx, source.id, entries, NOW)).post_ids
    harness.services.schedule.wake(Job.EMBED)
    await harness.embedded()
    return post_ids


@pytest.fixture
async def harness(empty_bot):
    await replies(empty_bot.admin)  # It has started.
    return empty_bot


async def logged(harness):
    query = sa.select(*tables.cards.c["arm", "model"]).order_by(tables.cards.c.id)
    async with harness.database.transaction() as tx:
        return (await tx.execute(query)).all()


async def test_an_experiment_is_planned_deals_cards_by_turns_and_is_stopped(harness):
    await seed_posts(harness, 12)
    admin, user = harness.admin, await harness.reader()
    screen = await ask(admin, "/experiment")
    await walk(admin, screen, "New", "No trained models", "Interleaving", "100%")
    assert "Start this experiment?" in screen.text
    await ask(user, "/feed")
    await double_tap(admin, screen, "Start")
    await read_feed(user, 6)
    before, *dealt = await logged(harness)
    assert before.arm is None
    assert [{one.arm for one in dealt[n : n + 2]} for n in (0, 2, 4)] == [set(Arm)] * 3

    screen = await ask(admin, "/experiment")
    assert screen.buttons == ["⏹ Stop"]
    assert "at least three readers" in screen.text
    assert "Running" in (await walk(admin, screen, "Stop", "Cancel")).text
    assert "Ended" in (await walk(admin, screen, "Stop", "Stop")).text
    await ask(user, "/feed")
    assert (await logged(harness))[-1].arm is None

    admin.account["language_code"] = "ru"
    screen = await ask(admin, "/experiment")
    await walk(admin, screen, "Новый", "Меньше", "A/B", "25%", "Начать")
    assert "Участвует читателей: 25%" in screen.text
    assert "Чередование" in (await walk(admin, screen, "▶")).text


async def test_every_variant_serves_cards_even_when_no_post_is_fresh(harness):
    await seed_posts(harness, 30, age=timedelta(hours=20))
    user = await harness.reader("comet")
    await tap(user, await ask(user, "/feed"), "👍")
    for number, variant in enumerate(Variant, 1):
        async with harness.database.transaction() as tx:
            await experiments.stop(tx, number - 1, NOW)
            await experiments.start(tx, variant, ExperimentMethod.INTERLEAVING, 100, NOW)
        assert len(await read_feed(user, 2)) == 2, variant
        assert {one.arm for one in (await logged(harness))[-2:]} == set(Arm)


async def test_the_fresher_variant_prefers_a_fresh_post_to_a_better_one(harness):
    await seed_posts(harness, 5, age=timedelta(hours=20))
    async with harness.database.transaction() as tx:
        source = await sources.create(tx, SourceKind.IMPORT, "Bakery", Visibility.EVERYONE)
        (bread,) = (await posts.store(tx, source.id, [Entry("Bread", "")], NOW)).post_ids
    await harness.services.recommender.embed_batch()
    await harness.embedded()
    reader = await harness.row_of(await harness.reader())
    assert (await harness.services.recommender.next(reader.id, Variant.FRESH)).post_id == bread


async def test_results_count_each_cards_last_answer_and_give_a_verdict_only_at_the_end(harness):
    post_ids = await seed_posts(harness, 6)
    like, dislike, skip = [Action.LIKE], [Action.LIKE, Action.DISLIKE], [Action.SKIP]
    unanswered = [[], [Action.LIKE, Action.UNRATE]]
    async with harness.database.transaction() as tx:
        await experiments.start(tx, Variant.FOCUSED, ExperimentMethod.AB, 100, NOW)
        expected = set()
        for number, likes in enumerate([0, 0, 1, 3, 2, 3]):
            reader = (await readers.admit(tx, number + 1, "en", NOW)).id
            arm = Arm.TREATMENT if number > 2 else Arm.CONTROL
            answers = [*[like] * likes, *[dislike, skip, dislike][likes:], *unanswered, like]
            for post_id, actions in zip(post_ids, answers, strict=True):
                is_in = post_id != post_ids[-1]
                occasion = (
                    ImpressionContext(experiment_id=1, arm=arm) if is_in else ImpressionContext()
                )
                await cards.log(
                    tx, reader, Recommendation(post_id, Reason.FRESH, None, "", ""), occasion, NOW
                )
                await events.append(tx, [Event(reader, NOW, one, post_id) for one in actions])
            expected.add(Tally(reader, arm, 3, likes))
        assert set(await experiments.tallies(tx, 1)) == expected
    screen = await ask(harness.admin, "/experiment")
    assert "As served: 11.1% liked (readers: 3)\nThe variant: 88.9% liked" in screen.text
    assert "Difference: +77.8 ± 43.6 points" in screen.text
    assert "is better" not in screen.text
    assert "The variant is better" in (await walk(harness.admin, screen, "Stop", "Stop")).text


@pytest.mark.parametrize("percent", [0, 101])
def test_a_share_is_a_percentage(percent):
    with pytest.raises(ValueError, match="percent"):
        PlanExperiment.unpack(f"plan:fresh:ab:{percent}:1")


async def test_evaluating_an_empty_bot_says_that_there_is_too_little(harness):
    await harness.admin.send("/evaluate")
    started, outcome = [await harness.admin.next_message(TIMEOUT_SECONDS) for _ in range(2)]
    assert "I will send the results" in started.text
    assert "nothing to measure yet" in outcome.text


async def test_a_failed_evaluation_is_told_to_whoever_asked(database):
    async def crash(*_):
        raise WinnowError("It ran out of memory")

    evaluator = EvaluationJob(database, crash, lambda: NOW)
    await evaluator.run()  # Nobody has asked.
    async with database.transaction() as tx:
        await job_requests.add(tx, Job.EVALUATE, (await readers.admit(tx, 1, "en", NOW)).id)
    with pytest.raises(WinnowError):
        await evaluator.run()
    async with database.transaction() as tx:
        ((_, notice),) = await outbox.take_due(tx, NOW, set(), 10)
    (screen,) = evaluation_screens(notice.facts, notice.picture, load_texts()["ru"])
    assert "Проверка не удалась: It ran out of memory" in screen.text
