import re
from datetime import UTC, datetime, timedelta
from random import Random

from tests.support.bot_process import TIMEOUT_SECONDS, running_bot
from tests.support.chatting import BotHarness, ask, eventually, is_card, tap
from tests.support.telegram.fake import FakeTelegram
from winnow.app.settings import Settings
from winnow.db.accounts import readers
from winnow.db.content import posts, sources, vectors
from winnow.db.database import connect
from winnow.db.interactions import events
from winnow.db.operations import job_runs
from winnow.db.trained import models
from winnow.domain.events import Action, Event
from winnow.domain.models import GateOutcome, GateResult
from winnow.domain.posts import Entry
from winnow.domain.sources import SourceKind, Visibility

POSTS = 100


async def seed_posts(tx, now):
    """Oldest first."""
    random = Random(0)
    source = await sources.create(tx, SourceKind.IMPORT, "Notes", Visibility.EVERYONE)
    entries = [
        Entry(random.randbytes(6).hex(), "", None, now - timedelta(hours=age), (str(age),))
        for age in range(POSTS + 5, 5, -1)
    ]
    return (await posts.store(tx, source.id, entries, now)).post_ids


async def seed_readers_who_like_old_posts(tx, post_ids, now):
    """The untrained ranker prefers new ones."""
    random = Random(0)
    for number in range(1, 121):
        reader, log = await readers.admit(tx, number, "en", now), []
        for step, index in enumerate(random.sample(range(POSTS), 6)):
            time = now - timedelta(hours=3) + timedelta(minutes=number, seconds=step)
            answer = Action.LIKE if index < POSTS / 2 else Action.DISLIKE
            log += [Event(reader.id, time, one, post_ids[index]) for one in (Action.SHOWN, answer)]
        await events.append(tx, log)


async def reasons_for_the_next_card(user):
    card = await ask(user, "/feed")
    await tap(user, card, "⋯")
    return (await tap(user, card, "Why this?"))[0].text


async def test_a_model_is_trained_served_rolled_back_restored_and_evaluated(new_database_url):
    url, now = await new_database_url(), datetime.now(UTC)
    async with FakeTelegram() as telegram, connect(url) as database:
        async with database.transaction() as tx:
            post_ids = await seed_posts(tx, now)
        admin = telegram.user()
        async with running_bot(telegram, database_url=url, access="open", admin_ids=admin.id):
            harness = BotHarness(telegram, database, admin, Settings().encoder)
            user = await harness.reader()
            await harness.embedded()

            async def has_had_its_first_turn():
                async with database.transaction() as tx:
                    run = (await job_runs.latest(tx)).get("train")
                    return run and run.outcome

            await eventually(has_had_its_first_turn)
            async with database.transaction() as tx:
                await seed_readers_who_like_old_posts(tx, post_ids, now)

            assert "has started" in (await ask(admin, "/retrain")).text
            (card,) = await tap(user, await ask(user, "/feed"), "👍")
            assert is_card(card)
            assert "no trained model" in await reasons_for_the_next_card(user)
            assert "Promoted" in (await admin.next_message(TIMEOUT_SECONDS)).text
            assert "by model 1," in await reasons_for_the_next_card(user)
            assert "Serving now: model 1" in (await ask(admin, "/models")).text

            screen = await ask(admin, "/rollback")
            assert "the untrained ranker will serve" in screen.text
            await tap(admin, screen, "Roll back")
            assert "no trained model" in await reasons_for_the_next_card(user)
            assert "nothing to roll back" in (await ask(admin, "/rollback")).text
            await tap(admin, screen, "↩ model 1")
            assert "by model 1," in await reasons_for_the_next_card(user)

            assert "I will send" in (await ask(admin, "/evaluate")).text
            table, plot = [await admin.next_message(TIMEOUT_SECONDS) for _ in range(2)]
            auc = dict(re.findall(r"^(\S+) +(\d\.\d\d) +\d\.\d\d–", table.text, re.MULTILINE))
            assert float(auc["served"]) > 0.8
            assert {"untrained", "like-rate"} < auc.keys()
            assert plot.file.startswith(b"\x89PNG")
        assert not telegram.violations


async def test_retraining_on_an_empty_log_says_what_is_missing(empty_bot):
    await empty_bot.admin.send("/retrain")
    started, outcome = [await empty_bot.admin.next_message(TIMEOUT_SECONDS) for _ in range(2)]
    assert "has started" in started.text
    assert "so far: 0 of" in outcome.text


async def test_versions_have_pages(empty_bot):
    async with empty_bot.database.transaction() as tx:
        encoder = await vectors.encoder_id(tx, empty_bot.encoder)
        for _ in range(11):
            trial = GateResult(GateOutcome.NOT_BETTER, 900, 31, 0.612, 0.6, 0.03)
            await models.add(tx, encoder, trial, None, None, datetime.now(UTC))
    screen = await ask(empty_bot.admin, "/models")
    await tap(empty_bot.admin, screen, "▶")
    assert screen.text.count("61.2% of pairs") == 1
