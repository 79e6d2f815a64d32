import pytest

from recommender.interests.exclusions import Exclusions
from recommender.interests.hybrid import HybridSearch
from tests.support.factories.catalogues import ENCODER, rows, scope_of, topical_texts


def exclude(phrase, scope):
    (exclusion,) = Exclusions(HybridSearch(ENCODER)).find([phrase], scope)
    return exclusion


@pytest.mark.parametrize(
    ("muted", "hidden", "spared"),
    [
        ("политика", "О ПОЛИТИКЕ, снова", "Политехнический музей"),
        ("политики", "Политические партии", "Полить цветы"),
        ("ии", "Что умеет ИИ", "Новости России и мира"),
        ("футбола", "Футбольный клуб", "Новая футболка"),
        ("хоккей", "Звезда хоккея", "Хобби на зиму"),
        ("хоккея", "Хоккей с мячом", "Хобби на зиму"),
        ("сериалов", "Новый сериал", "Серия опытов"),
        ("кредит", "Ставки по кредитам", "Креветки"),
        ("ставки", "Рост ставок", "Выставка"),
        ("кошек", "Кошка спит", "Кошелёк"),
        ("игры", "Десять игр года", "Иголка"),
        ("глава", "Главы регионов", "Главный вопрос"),
        ("новый сериал", "Новые сериалы", "Новый взгляд на сериал"),
        ("C++", "Templates in C++", "Records in C#"),
    ],
)
def test_a_mute_hides_its_word_in_any_form_and_no_other_word(muted, hidden, spared):
    assert rows(exclude(muted, scope_of([hidden, spared])).by_word) == [0]


@pytest.mark.parametrize("each", [10, 30])
def test_a_subject_is_hidden_by_meaning_and_the_rest_is_kept(each):
    texts = topical_texts(each)
    texts[0] += " football"
    exclusion = exclude("football", scope_of(texts))
    assert rows(exclusion.by_word) == [0]
    assert exclusion.by_meaning[1:each].all()
    assert exclusion.by_meaning[each:].mean() < 0.02
    assert exclusion.penalty[:each].min() > exclusion.penalty[each:].max()


@pytest.mark.parametrize("phrase", ["crochet", "..."])
def test_an_absent_subject_hides_nothing(phrase):
    exclusion = exclude(phrase, scope_of(topical_texts(30)))
    assert not (exclusion.by_word | exclusion.by_meaning).any()


@pytest.mark.parametrize(("written", "by_meaning"), [("Space", 2), ("space", 8), ("SPACE", 8)])
def test_a_name_hides_no_more_by_meaning_than_by_word(written, by_meaning):
    texts = topical_texts()
    texts[10] += f" {written}"
    texts[11] += f" {written}"
    exclusion = exclude("space", scope_of(texts))
    assert rows(exclusion.by_word) == [10, 11]
    assert exclusion.by_meaning.sum() == by_meaning


def test_posts_outside_the_scope_are_not_counted_as_hidden():
    texts = topical_texts()
    texts[0] += " football"
    exclusion = exclude("football", scope_of(texts, hidden=[0, 1]))
    assert rows(exclusion.by_word | exclusion.by_meaning) == list(range(2, 10))
