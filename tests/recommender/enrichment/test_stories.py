from dataclasses import replace
from datetime import UTC, datetime, timedelta

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from recommender.core.arrays import NO_ROWS, l2_normalize
from recommender.enrichment.clustering import assign_stories, retellings, same_story
from recommender.state.catalogue import Catalogue
from winnow.domain.posts import EmbeddedPosts, Post

NOON = datetime(2026, 3, 1, 12, tzinfo=UTC)
DIMENSION = 64
FERRY = "Ferry Aurora runs aground near Visby", "Coastguard rescued ninety passengers overnight."
RETOLD = "Ninety rescued as ferry Aurora runs aground", "Passengers reached Visby, coastguard says."
SAME_SUBJECT = "Shipping line orders hybrid vessels", "A yard will deliver them within two years."


def post(number, title, text="", *, source=None, url=None, hours=0):
    return Post(number, source or number, title, text, url, NOON + timedelta(hours=hours))


def directions(*subjects):
    """Equal numbers give equal vectors, and different ones give unrelated vectors."""
    drawn = [np.random.default_rng(subject).normal(size=DIMENSION) for subject in subjects]
    return l2_normalize(np.array(drawn, np.float32).reshape(-1, DIMENSION))


def store(catalogue, posts, vectors):
    stories = assign_stories(catalogue, posts, vectors)
    catalogue.put(EmbeddedPosts(posts, vectors, stories))
    return stories


def background():
    catalogue, numbers = Catalogue(DIMENSION), range(1000, 1100)
    posts = [post(number, f"topic{number}", f"word{number}") for number in numbers]
    catalogue.put(EmbeddedPosts(posts, directions(*numbers), numbers))
    return catalogue


@pytest.fixture
def catalogue():
    return background()


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (
            post(1, "One title", url="https://a.test/1"),
            post(2, "Another", url="http://www.a.test/1/?utm_source=x", hours=500),
        ),
        (
            post(1, *FERRY, url="https://a.test/1"),
            post(2, *FERRY, url="https://b.test/1?utm_source=x", hours=500),
        ),
        (post(1, *FERRY), post(2, *FERRY, source=1)),
        (post(1, "Ferry «Aurora» runs aground", "A"), post(2, 'ferry "Aurora" runs aground', "B")),
    ],
)
def test_one_article_is_one_story_whatever_its_vectors(first, second):
    assert assign_stories(Catalogue(DIMENSION), [first, second], directions(1, 2)) == [1, 1]
    catalogue = Catalogue(DIMENSION)
    store(catalogue, [first], directions(1))
    assert assign_stories(catalogue, [second], directions(2)) == [1]


@pytest.mark.parametrize(
    "posts",
    [
        [post(1, "What happened today", "A"), post(2, "What happened today", "B", hours=72)],
        [post(1, "What happened today", "A"), post(2, "What happened today", "B", source=1)],
        [post(1, "Release 1.2", "Faster parser"), post(2, "Release 1.2", "New icons")],
        [post(1, ""), post(2, "")],
        [
            post(number, title, source=source, url="https://a.test/")
            for number, source, title in [(1, 1, "A"), (2, 1, "B"), (3, 2, "C"), (4, 2, "D")]
        ],
    ],
)
def test_a_stock_title_or_link_joins_nothing(posts):
    ids = [one.id for one in posts]
    assert assign_stories(Catalogue(DIMENSION), posts, directions(*ids)) == ids


@pytest.mark.parametrize("hours", [-5, 5])
def test_a_retelling_joins_the_story_in_either_order(catalogue, hours):
    store(catalogue, [post(1, *FERRY)], directions(1))
    assert assign_stories(catalogue, [post(2, *RETOLD, hours=hours)], directions(1)) == [1]


@pytest.mark.parametrize(
    "other", [post(2, *SAME_SUBJECT), post(2, *RETOLD, hours=100), post(2, *RETOLD, source=1)]
)
def test_other_words_another_week_or_the_same_source_make_another_story(catalogue, other):
    assert assign_stories(catalogue, [post(1, *FERRY), other], directions(1, 1)) == [1, 2]


def test_the_next_number_of_a_series_is_another_story(catalogue):
    notes = "Download the archive and read the changelog."
    posts = [post(1, "Quill release 1.2", notes), post(2, "Quill release 1.3", notes)]
    assert assign_stories(catalogue, posts, directions(1, 1)) == [1, 2]


def test_a_mirror_does_not_chain_one_sources_digests(catalogue):
    notes = "Markets, weather, sport and everything else that you missed."
    posts = [
        post(1, "Monday digest", notes),
        post(2, "Monday digest", notes),
        post(3, "Tuesday digest", notes, source=1, hours=24),
        post(4, "Tuesday digest", notes, source=2, hours=24),
    ]
    assert assign_stories(catalogue, posts, directions(1, 1, 1, 1)) == [1, 1, 3, 3]


def test_an_edited_post_does_not_match_its_old_self(catalogue):
    store(catalogue, [post(1, *FERRY), post(2, *RETOLD, url="https://b.test")], directions(1, 1))
    assert assign_stories(catalogue, [post(2, *RETOLD)], directions(1)) == [1]
    rewritten = post(2, *SAME_SUBJECT, url="https://b.test")
    assert assign_stories(catalogue, [rewritten], directions(2)) == [2]


def test_the_catalogue_is_left_as_it_was(catalogue):
    version, bags, vectors = (
        catalogue.revision,
        catalogue.words.bags(),
        catalogue.space.vectors.copy(),
    )
    posts = [post(number, f"fresh{number}") for number in range(1, 300)]
    assert assign_stories(catalogue, posts, directions(*range(1, 300))) == list(range(1, 300))
    assert catalogue.revision == version
    assert catalogue.words.bags().shape == bags.shape
    assert np.array_equal(catalogue.space.vectors, vectors)


def test_an_empty_batch_has_no_stories():
    assert assign_stories(Catalogue(DIMENSION), [], directions()) == []


def test_a_retelling_of_a_shown_post_is_found_across_story_numbers(catalogue):
    posts = [post(1, *FERRY), post(2, *RETOLD), post(3, *SAME_SUBJECT)]
    catalogue.put(EmbeddedPosts(posts, directions(1, 1, 1), [1, 2, 3]))
    rows = catalogue.rows([2, 3, 1000])
    assert retellings(catalogue, rows, catalogue.rows([1])).tolist() == [True, False, False]
    assert not retellings(catalogue, rows, NO_ROWS).any()


def test_a_pair_is_judged_by_the_same_rule(catalogue):
    assert same_story(catalogue, post(1, *FERRY), post(2, *RETOLD), directions(1, 1))
    assert not same_story(catalogue, post(1, *FERRY), post(2, *SAME_SUBJECT), directions(1, 1))


@settings(derandomize=True, database=None, deadline=None, max_examples=30)
@given(
    st.lists(
        st.tuples(st.sampled_from([FERRY, RETOLD, SAME_SUBJECT]), st.integers(1, 4)), max_size=12
    ),
    st.integers(1, 12),
)
def test_copies_share_a_story_however_they_are_batched(drawn, size):
    catalogue, stories = background(), []
    posts = [replace(post(n, *told), source_id=source) for n, (told, source) in enumerate(drawn, 1)]
    for start in range(0, len(posts), size):
        batch = posts[start : start + size]
        stories += store(catalogue, batch, directions(*[1] * len(batch)))
    titles = [one.title for one in posts]
    assert len(set(zip(titles, stories, strict=True))) == len(set(titles))
    assert all(story <= one.id for one, story in zip(posts, stories, strict=True))
