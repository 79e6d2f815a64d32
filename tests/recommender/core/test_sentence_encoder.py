import json
from importlib.resources import files

import numpy as np
import pytest

from recommender.core.sentence_encoder import SentenceEncoder
from recommender.interests.exclusions import Exclusions
from recommender.interests.hybrid import HybridSearch
from tests.support.factories.catalogues import scope_of
from winnow.app.settings import Settings
from winnow.domain.errors import WinnowError


@pytest.fixture(scope="module")
def encoder():
    return SentenceEncoder(Settings.model_fields["encoder"].default)


def test_vectors_have_unit_length_and_keep_the_order_of_their_texts(encoder):
    texts = [
        "A rocket carried three satellites into orbit around the Earth",
        "Рецепт супа с курицей и лапшой",
        "The striker scored a goal and won the match",
    ]
    documents = encoder.documents(texts)
    phrases = encoder.phrases(["космос", "cooking", "футбол", "космос"])
    assert np.linalg.norm([*documents, *phrases], axis=1) == pytest.approx(1, abs=1e-5)
    assert (phrases @ documents.T).argmax(axis=1).tolist() == [0, 1, 2, 0]


def test_no_texts_give_no_vectors(encoder):
    assert encoder.documents([]).shape == encoder.phrases([]).shape == (0, encoder.dimension)


def test_a_misspelt_encoder_says_to_check_the_name(tmp_path):
    with pytest.raises(WinnowError, match="Check the name in WINNOW_ENCODER"):
        SentenceEncoder(str(tmp_path / "no-such-model"))


def test_subjects_of_the_sample_posts_are_counted_and_hidden(encoder):
    lines = files("winnow.app").joinpath("samples/posts.jsonl").read_text("utf-8").splitlines()
    posts = list(map(json.loads, lines))
    scope = scope_of([f"{post['title']}\n{post['text']}" for post in posts], encoder)
    search = HybridSearch(encoder)

    def tagged(tag):
        return np.array([tag in post["tags"] for post in posts])

    def hidden(phrase):
        (exclusion,) = Exclusions(search).find([phrase], scope)
        return exclusion.by_word | exclusion.by_meaning

    subjects = {"space": "space", "health": "health", "базы данных": "databases", "спорт": "sport"}
    for found in search.relevance(list(subjects), scope):
        truth = tagged(subjects[found.phrase])
        assert found.matches[truth].mean() >= 0.5
        assert truth[found.matches].mean() >= 0.7

    assert hidden("футбола")[tagged("football")].mean() >= 0.75
    assert hidden("футбола")[tagged("sport") & ~tagged("football")].mean() < 0.5
    assert hidden("политики")[tagged("politics")].mean() >= 0.75
    assert hidden("tennis").sum() <= 3
    assert not hidden("вязание крючком").any()
