import numpy as np
import pytest

from recommender.interests.hybrid import HybridSearch
from recommender.interests.prf import MultiVectorPrf, PrfConfig, with_prf
from tests.support.factories.catalogues import ENCODER, scope_of, topical_texts

PHRASES = ["football", "space"]


def variant(**options):
    return MultiVectorPrf(ENCODER, HybridSearch(ENCODER), **options)


def correlation(one, other):
    return np.corrcoef(one, other)[0, 1]


def test_a_plus_j_is_the_articles_formula_over_unrated_posts_in_the_scope():
    rated, hidden = [0, 1, 2, 15, 16], [3, 4, 17]
    scope = scope_of(topical_texts(15), hidden=hidden, rated=rated)
    posts = scope.catalogue.space.raw
    usable = np.delete(posts, rated + hidden, axis=0)
    typed = ENCODER.phrases(PHRASES)
    nearest = np.argsort(-typed @ usable.T)[:, :10]
    moved = 0.7 * typed + 0.3 * usable[nearest].mean(axis=1)
    moved /= np.linalg.norm(moved, axis=1, keepdims=True)

    model = variant(vector_each=True, with_feedback=True)
    found = model.relevance(PHRASES, scope)

    overall = model.overall(np.array([one.score for one in found]))
    assert correlation(overall, (moved @ posts.T).max(axis=0)) == pytest.approx(1)
    assert [one.drift for one in found] == pytest.approx(1 - (typed * moved).sum(axis=1), abs=1e-5)


def test_one_vector_reads_all_interests_as_one_text():
    scope = scope_of(topical_texts())
    (found,) = variant(vector_each=False, with_feedback=False).relevance(PHRASES, scope)
    cosines = scope.catalogue.space.raw @ ENCODER.phrases(["football, space"])[0]
    assert correlation(found.score, cosines) == pytest.approx(1)
    assert found.drift == pytest.approx(0, abs=1e-5)


def test_feedback_without_a_usable_post_leaves_the_query_alone():
    query, *posts = np.eye(3)
    assert (with_prf(query, np.array(posts), np.zeros(2, bool), PrfConfig()) == query).all()


def test_no_interests_give_no_scores():
    assert variant(vector_each=False, with_feedback=True).relevance([], scope_of(["soup"])) == []
