import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from recommender.enrichment.language import detect_language


@pytest.mark.parametrize(
    ("title", "text", "language"),
    [
        ("Central bank holds rates", "The decision was expected by most of the economists.", "en"),
        ("Учёные нашли воду на Марсе", "Она скрывается под слоем льда у южного полюса.", "ru"),
        ("Вчені знайшли воду на Марсі", "Вона ховається під шаром криги біля полюса.", "uk"),
        ("Regeringen vil sænke skatten", "Forslaget møder hård kritik fra flere partier.", "da"),
        (
            "Kubernetes Gateway API vs Ingress Controller",
            "Разбираемся, как настроить service mesh и rate limiting, если у вас уже есть Helm.",
            "ru",
        ),
        ("What “спутник” means", "The word was borrowed after the launch of the satellite.", "en"),
        ("ПРАВИТЕЛЬСТВО УТВЕРДИЛО НОВЫЕ ПРАВИЛА ВЫПЛАТЫ ПОСОБИЙ", "", "ru"),
    ],
)
def test_a_posts_language_is_named(title, text, language):
    assert detect_language(title, text) == language


@pytest.mark.parametrize(
    "title",
    ["", "Python 3.13", "La Dolce Vita", "🔥" * 40, "https://a.test/the-story-of-the-year-in-full"],
)
def test_too_little_prose_gets_no_label(title):
    assert detect_language(title, "") is None


@settings(derandomize=True, database=None, deadline=None)
@given(st.text(), st.text(min_size=30))
def test_any_text_gets_a_two_letter_code_or_none(title, text):
    language = detect_language(title, text)
    assert language is None or (len(language) == 2 and language.islower())
