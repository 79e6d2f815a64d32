from dataclasses import replace

import pytest

from recommender.pipeline.explain import explain
from recommender.pipeline.filters import ENOUGH_OF_A_KIND, ENOUGH_POSTS
from recommender.pipeline.scorers import TopKPerBucket
from recommender.retrieval.newest import Newest
from tests.support.factories.world import BOB, PRIVATE, World, link, unrelated_texts
from winnow.domain.events import Action
from winnow.domain.explanations import DropReason, Explanation

REPORT = "Ferry Estrella sank off Valparaiso on Monday with forty crew aboard"


@pytest.fixture
def world():
    world = World()
    world.publish(*unrelated_texts(8))
    return world


@pytest.mark.parametrize(
    ("post", "wish", "undoing", "about", "stage", "cause"),
    [
        ({"source": 2}, "mute", "unmute", {"source": 2}, DropReason.MUTED_SOURCE, None),
        (
            {"url": "https://blog.loud.test/1"},
            "mute_domain",
            "unmute_domain",
            {"text": "loud.test"},
            DropReason.MUTED_DOMAIN,
            "loud.test",
        ),
        (
            {},
            "add_exclusion",
            "drop_exclusion",
            {"text": "Ferries"},
            DropReason.MUTED_WORD,
            "Ferries",
        ),
        (
            {"language": "de"},
            "add_language",
            "drop_language",
            {"text": "en"},
            DropReason.LANGUAGE,
            "de",
        ),
    ],
)
def test_a_wish_hides_a_post_says_why_and_can_be_undone(
    world, post, wish, undoing, about, stage, cause
):
    (unwanted,) = world.publish(REPORT, **post)
    world.do(Action(wish), **about)
    assert world.hidden() == [world.why(unwanted)] == [Explanation(stage, unwanted, cause)]
    assert sorted(world.read_to_the_end()) == list(range(1, 9))
    assert world.hidden(BOB) == []
    world.do(Action(undoing), **about)
    assert (world.hidden(), world.read_to_the_end()) == ([], [unwanted])


def test_a_marked_advert_is_hidden(world):
    (advert,) = world.publish(REPORT, is_advert=True)
    assert world.hidden() == [world.why(advert)] == [Explanation(DropReason.ADVERT, advert)]
    assert advert not in world.read_to_the_end()


def test_a_muted_topic_hides_posts_that_lack_the_word():
    world = World.topical()
    world.do(Action.ADD_EXCLUSION, text="football")
    expected = [
        Explanation(DropReason.MUTED_TOPIC, post, "football") for post in world.about("football")
    ]
    assert set(expected) <= set(world.hidden(limit=600))
    assert world.why(expected[0].post_id) == expected[0]


def test_a_muted_domain_spares_one_that_only_ends_alike(world):
    world.publish(REPORT, url="https://cloud.test/1")
    world.do(Action.MUTE_DOMAIN, text="loud.test")
    assert world.hidden() == []


def test_hidden_posts_are_listed_newest_first_and_once(world):
    old, new, middle = (
        world.publish(f"offer{hours}", source=2, hours=hours, is_advert=True)[0]
        for hours in (9, 1, 5)
    )
    world.do(Action.MUTE, source=2)
    assert [verdict.post_id for verdict in world.hidden()] == [new, middle, old]
    assert world.hidden(limit=1) == [Explanation(DropReason.MUTED_SOURCE, new)]


def test_why_follows_a_post_down_the_funnel():
    world = World()
    posts = [world.publish(text, hours=n)[0] for n, text in enumerate(unrelated_texts(5), 1)]
    world.feed = replace(world.feed, retrievers=[Newest(quota=3)], truncator=TopKPerBucket(2))
    assert world.card().post_id == posts[0]
    assert [(verdict.reason, verdict.place) for verdict in map(world.why, posts)] == [
        (DropReason.SHOWN, None),
        (DropReason.WAITING, 1),
        (DropReason.WAITING, 2),
        (DropReason.LIGHT_RANKER, None),
        (DropReason.NOT_RETRIEVED, None),
    ]
    assert world.hidden() == []


def test_why_knows_a_link_however_it_is_spelled(world):
    def why(url):
        return explain(world.feed, world.request(), url)

    assert why("http://www.news.test/3/?utm_source=x").post_id == 3
    assert why(link(99)) == why("") == why("not a link") == Explanation(DropReason.UNKNOWN)


@pytest.fixture
def busy():
    world = World()
    world.publish(*unrelated_texts(ENOUGH_POSTS))
    return world


def eligible(world):
    return set(world.ids(world.feed.eligible(world.request())))


def test_a_post_exactly_at_the_age_limit_passes(busy):
    (at_limit,), (past,) = busy.publish("at", hours=48), busy.publish("past", hours=48.001)
    assert at_limit in eligible(busy)
    assert busy.why(past) == Explanation(DropReason.AGE, past)
    assert busy.hidden() == []


def test_the_age_filter_reaches_back_as_new_posts_run_out(busy):
    (old,), (older,) = busy.publish("old", hours=100), busy.publish("older", hours=200)
    assert not {old, older} & eligible(busy)
    busy.card()
    assert {old, older} & eligible(busy) == {old}


def test_the_age_filter_reaches_back_for_a_slow_followed_source(busy):
    texts = unrelated_texts(ENOUGH_OF_A_KIND + 5, "slow")
    slow = [busy.publish(text, source=2, hours=100 + n)[0] for n, text in enumerate(texts)]
    assert not eligible(busy) & set(slow)
    busy.do(Action.FOLLOW, source=2)
    assert eligible(busy) & set(slow) == set(slow[:ENOUGH_OF_A_KIND])


def test_the_age_filter_reaches_back_for_a_rare_interest(busy):
    rare = busy.publish("rocket orbit", "comet galaxy", "space rocket", hours=500)
    assert not eligible(busy) & set(rare)
    busy.types("space")
    assert busy.card().post_id in rare


def test_a_slow_interest_gets_its_best_old_posts_and_not_its_newest(busy):
    fillers = unrelated_texts(2 * ENOUGH_OF_A_KIND, "aside")
    passing = busy.publish(*(f"space {text}" for text in fillers), hours=100)
    devoted = busy.publish("space rocket orbit", "space comet galaxy", hours=900)
    busy.types("space")
    assert set(devoted) <= eligible(busy)
    assert len(eligible(busy) & {*passing, *devoted}) <= ENOUGH_OF_A_KIND


def test_a_story_is_told_once_and_names_the_sources_that_the_reader_may_see(world):
    tellings = [
        world.publish(f"{REPORT} {ending}", source=source, clustered=True)[0]
        for source, ending in [(2, "police say"), (3, "reports claim"), (PRIVATE, "we hear")]
    ]
    world.do(Action.SUBSCRIBE, reader=BOB, source=PRIVATE)
    (told,) = (pick for pick in iter(world.card, None) if pick.post_id in tellings)
    assert told.also_in == 1
    (untold,) = set(tellings[:2]) - {told.post_id}
    assert world.why(untold) == Explanation(DropReason.RETELLING, untold)
    assert [pick.also_in for pick in world.cards(9, BOB) if pick.post_id in tellings] == [2]


def test_one_article_at_two_addresses_is_one_card(world):
    copies = {
        *world.publish(REPORT, source=2, url="https://a.test/1", clustered=True),
        *world.publish(REPORT, source=3, url="https://b.test/1?utm_source=x", clustered=True),
    }
    assert len(copies & set(world.read_to_the_end())) == 1


def test_a_retelling_that_clustering_missed_is_caught_and_the_feed_goes_on(world):
    (first,) = world.publish(f"{REPORT} police say", source=2)
    (second,) = world.publish(f"{REPORT} reports claim", source=3, hours=0)
    world.do(Action.SHOWN, first)
    assert world.why(second) == Explanation(DropReason.RETELLING, second)
    # Its first shortlist is then nothing but the retelling.
    world.feed = replace(world.feed, retrievers=[Newest(quota=1)])
    assert sorted(world.read_to_the_end()) == list(range(1, 9))
