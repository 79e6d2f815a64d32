import numpy as np
import pytest

from recommender.interests.hybrid import HybridSearch
from recommender.interests.matching import matching
from recommender.interests.relevance import Relevance
from tests.support.factories.catalogues import ENCODER, rows, scope_of, topical_texts


def search(phrase, scope):
    (found,) = HybridSearch(ENCODER).relevance([phrase], scope)
    return found


def matches_for_closeness(closeness, scope):
    """With the first posts this close to a phrase that none of them holds."""
    cosines = np.zeros((1, len(scope.allowed)), np.float32)
    cosines[0, : len(closeness)] = np.array(closeness) * scope.catalogue.space.spread
    return rows(matching(cosines, np.zeros_like(cosines), scope)[0][0])


@pytest.mark.parametrize("each", [1, 10, 30])
def test_a_subject_is_counted_without_its_word_and_an_absent_one_is_not(each):
    scope = scope_of(topical_texts(each))
    assert rows(search("space", scope).matches) == list(range(each, 2 * each))
    assert not search("crochet", scope).matches.any()


def test_a_post_that_holds_the_word_counts_whatever_else_it_is_about():
    texts = topical_texts()
    texts[25] += " crochet"
    assert rows(search("crochet", scope_of(texts)).matches) == [25]


def test_c_plus_plus_and_c_sharp_find_different_posts():
    scope = scope_of(["Templates in C++", "Records in C#", "Pointers in C", *topical_texts()])
    assert rows(search("C++", scope).matches) == [0]
    assert rows(search("\N{CYRILLIC CAPITAL LETTER ES}++", scope).matches) == [0]
    assert rows(search("C#", scope).matches) == [1]


def test_sure_posts_support_neighbours_that_are_only_fairly_close():
    scope = scope_of(topical_texts())
    assert matches_for_closeness([3.2] * 3 + [2] * 7, scope) == list(range(10))
    assert matches_for_closeness([2] * 10, scope) == []


def test_a_narrow_phrase_does_not_take_the_group_around_its_post():
    assert matches_for_closeness([5] + [1.5] * 9, scope_of(topical_texts())) == [0]


def test_posts_outside_the_scope_never_match_and_support_nothing():
    scope = scope_of(topical_texts(), hidden=[0, 1, 2])
    assert matches_for_closeness([3.2] * 3 + [2] * 7, scope) == []
    assert rows(search("offside penalty", scope).matches) == list(range(3, 10))


def test_posts_outside_the_scope_give_no_feedback():
    texts = topical_texts(30)
    private = [f"quokka {text}" for text in texts[:30]]
    football, private_rows = slice(30, 60), range(30)
    shared = search("quokka", scope_of(private + texts))
    kept_private = search("quokka", scope_of(private + texts, hidden=private_rows))
    assert kept_private.score[football].mean() < shared.score[football].mean() / 2
    assert not kept_private.matches.any()


@pytest.mark.parametrize(
    ("texts", "hidden", "expected"),
    [([], [], []), (["space"], [], [0]), (["soup"], [], []), (["space", "soup"], [0, 1], [])],
)
def test_next_to_no_posts_are_no_special_case(texts, hidden, expected):
    assert rows(search("space", scope_of(texts, hidden=hidden)).matches) == expected


def test_only_matches_near_the_peak_are_told_to_the_reader():
    scores = np.array([10.0] * 20 + [5, 3, 9])
    found = Relevance("databases", scores, matches=np.arange(23) < 22, drift=0)
    assert rows(found.close_matches) == list(range(21))


def test_feedback_finds_the_subject_in_another_language():
    texts = topical_texts(40)
    is_foreign = np.arange(len(texts)) % 2 == 1
    is_space = np.arange(len(texts)) // 40 == 1
    texts = [
        text + (" der die das und" if foreign else " the of and is" + " space" * int(on_subject))
        for text, foreign, on_subject in zip(texts, is_foreign, is_space, strict=True)
    ]
    languages = np.where(is_foreign, "de", "en").tolist()
    score = search("space", scope_of(texts, languages=languages)).score
    assert abs(score[~is_space & is_foreign].mean() - score[~is_space & ~is_foreign].mean()) < 0.5
    assert np.median(score[is_space & is_foreign]) > score[~is_space].max()
