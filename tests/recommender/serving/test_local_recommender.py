"""The recommender on a real database."""

from datetime import timedelta

from tests.support.factories import logs
from tests.support.factories.logs import START, running
from tests.support.factories.world import ANN, BOB, unrelated_texts
from tests.support.topic_encoder import TopicEncoder
from winnow.db.accounts import readers
from winnow.db.content import posts, sources
from winnow.db.interactions import events
from winnow.db.trained import models
from winnow.domain.events import Action, Event
from winnow.domain.explanations import DropReason, Explanation
from winnow.domain.models import GateOutcome
from winnow.domain.posts import Entry
from winnow.domain.sources import SourceKind, Visibility


async def publish(database, texts, audience=Visibility.EVERYONE):
    """From a new source, oldest first. Returns the source's id."""
    entries = [
        Entry("", text, f"https://a.test/{text[:8]}", START + timedelta(hours=n), (text,))
        for n, text in enumerate(texts, -len(texts))
    ]
    async with database.transaction() as tx:
        for reader in (ANN, BOB):
            await readers.admit(tx, reader, "en", START)
        source = await sources.create(tx, SourceKind.FEED, "News", audience)
        await posts.store(tx, source.id, entries, START)
    return source.id


async def log(database, *new):
    async with database.transaction() as tx:
        await events.append(tx, new)


async def test_with_no_posts_every_question_has_an_empty_answer(database):
    async with running(database) as recommender:
        assert await recommender.next(ANN) is None
        assert await recommender.count_matches(ANN, ["space", "tea"]) == [0, 0]
        assert await recommender.suggest_interest(ANN, 1) is None
        assert await recommender.explain(ANN, "https://a.test/1") == Explanation(DropReason.UNKNOWN)
        assert (await recommender.hidden(ANN, 5), await recommender.languages(ANN)) == ([], {})


async def test_what_a_source_repeats_is_not_embedded(database):
    embedded = []

    class Listening(TopicEncoder):
        def documents(self, texts):
            embedded.extend(texts)
            return super().documents(texts)

    texts = unrelated_texts(8)
    await publish(database, [f"{text}\nSubscribe to our channel!" for text in texts])
    async with running(database, Listening()) as recommender:
        assert sorted(embedded) == texts
        assert await recommender.count_matches(ANN, ["subscribe"]) == [0]


async def test_the_last_tap_counts_without_a_refresh(database):
    await publish(database, ["comet orbit rocket", "comet orbit probe", *unrelated_texts(10)])
    async with running(database) as recommender:
        assert (await recommender.next(ANN)).post_id == 12
        await log(database, Event(ANN, START, Action.SHOWN, 12))
        assert (await recommender.next(ANN)).post_id != 12
        await log(database, Event(ANN, START, Action.LIKE, 1))
        pick = await recommender.next(ANN)
        assert (pick.post_id, pick.similar_post_id) == (2, 1)


async def test_a_private_source_is_in_nobody_elses_counts_languages_or_verdicts(database):
    await publish(database, ["The harbour was closed this morning because of the heavy storm"])
    secret = "Zebras sind heute Morgen aus dem Tierpark entlaufen und werden noch gesucht"
    private = await publish(database, [secret], Visibility.SUBSCRIBERS)
    await log(database, Event(BOB, START, Action.SUBSCRIBE, source_id=private))
    async with running(database) as recommender:

        async def told(reader):
            return (
                await recommender.count_matches(reader, ["zebras"]),
                await recommender.languages(reader),
                (await recommender.explain(reader, f"https://a.test/{secret[:8]}")).reason,
            )

        assert await told(ANN) == ([0], {"en": 1}, DropReason.UNKNOWN)
        assert await told(BOB) == ([1], {"en": 1, "de": 1}, DropReason.WAITING)


async def test_a_promoted_model_and_its_rollback_are_taken_up_on_refresh(database):
    await logs.store(database, logs.interactions(logs.likes_old_posts))
    async with running(database) as recommender:
        trial = (await logs.retrain(database)).trial
        assert trial.outcome is GateOutcome.PROMOTED
        assert (await recommender.next(ANN)).model == "untrained"
        await recommender.refresh()
        assert (await recommender.next(ANN)).model == "model 1"

        again = (await logs.retrain(database)).trial
        assert again.outcome is GateOutcome.TOO_LITTLE_DATA
        await recommender.reload()
        assert (await recommender.next(ANN)).model == "model 1"

        async with database.transaction() as tx:
            await models.set_rolled_back(tx, 1, True)
        await recommender.refresh()
        assert (await recommender.next(ANN)).model == "untrained"


async def test_a_reload_sheds_old_posts_and_keeps_what_the_reader_did(database):
    texts = ["comet orbit rocket", *unrelated_texts(20), "comet orbit probe", "tea", "coffee"]
    await publish(database, texts)
    await log(database, Event(ANN, START, Action.LIKE, 1), Event(ANN, START, Action.SHOWN, 24))
    async with running(database, live_posts=10) as recommender:
        for _ in range(2):
            pick = await recommender.next(ANN)
            assert (pick.post_id, pick.similar_post_id) == (22, 1)
            assert (
                await recommender.explain(ANN, "https://a.test/coffee")
            ).reason is DropReason.SHOWN
            old = await recommender.explain(ANN, f"https://a.test/{texts[1][:8]}")
            assert old.reason is DropReason.UNKNOWN
            await recommender.reload()


async def test_more_like_this_works_from_a_post_that_has_left_the_window(database):
    await publish(database, ["comet orbit rocket", *unrelated_texts(20), "comet orbit probe"])
    await log(database, Event(ANN, START, Action.SHOWN, 1))
    async with running(database, live_posts=10) as recommender:
        await recommender.reload()
        assert (await recommender.similar(ANN, 1)).post_id == 22
