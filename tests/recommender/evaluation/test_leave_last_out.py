from dataclasses import replace

import numpy as np
import pytest

from recommender.core.arrays import NO_ROWS
from recommender.evaluation.leave_last_out import fused, hold_out_last_likes, measured
from tests.support.factories import logs
from winnow.domain.events import Action, Event


def test_the_last_five_likes_go_with_all_that_the_reader_did_after_the_first():
    events = [
        Event(
            reader,
            logs.START + post * logs.DAY,
            Action.LIKE if post % 2 else Action.SKIP,
            post,
        )
        for post in range(1, 21)
        for reader in (1, 2)
        if reader == 1 or post > 2
    ]
    log = replace(logs.interactions(logs.tosses_a_coin, days=0, posts=20), events=events)
    past, held_out = hold_out_last_likes(log)
    assert {reader: [like.post_id for like in likes] for reader, likes in held_out.items()} == {
        1: [11, 13, 15, 17, 19]
    }
    assert past.events == [one for one in events if one.reader_id == 2 or one.post_id < 11]


def test_fusion_puts_first_what_several_sources_propose():
    assert fused([np.array([7, 3, 5]), np.array([9, 5]), NO_ROWS]).tolist() == [5, 7, 9, 3]


@pytest.mark.parametrize(
    ("ranked", "recall", "ndcg"),
    [([np.array([1, 9, 2])], 0.4, 0.508740), ([np.arange(55, 0, -1)], 0, 0), ([NO_ROWS], 0, 0)],
    ids=["first and third", "past the fiftieth", "nothing proposed"],
)
def test_the_ideal_list_holds_all_five_likes(ranked, recall, ndcg):
    found = measured(fused(ranked), np.arange(1, 6))
    assert found == pytest.approx({"Recall@50": recall, "NDCG@10": ndcg}, abs=1e-6)
