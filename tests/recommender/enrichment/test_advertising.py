import pytest

from recommender.enrichment.advertising import is_marked_advert


@pytest.mark.parametrize(
    "text",
    [
        "Скидки на курсы. erid: 2VtzqwAbCd1",
        "Скидки на курсы\nERID 2VtzqwAbCd1",
        "Скидки. Erid:LjNaKbXyZ",
        "Подробнее: https://a.test/?erid=Kraabcdef",
        "Скидки на курсы #реклама",
        "#РЕКЛАМА Скидки на курсы",
        "Скидки #курсы #реклама #скидки",
        "Скидки на курсы. Реклама. ООО «Ромашка», ИНН 7700000000",
        "Скидки\nРеклама.\u00a0Иванов И. И. ИНН: 770000000000",
        "Скидки\nРеклама. ООО «Ромашка»",
        "Скидки на курсы\n\nНа правах рекламы",
        "Партнёрский материал\nСкидки на курсы",
        "Love these shoes #ad",
        "Sponsored: the best shoes",
    ],
)
def test_a_mark_is_found_in_the_text_or_the_title(text):
    assert is_marked_advert("Title", text, None)
    assert is_marked_advert(text.replace("\n", ". "), "Text", None)


@pytest.mark.parametrize(
    "title", ["[Sponsor] A timer", "Sponsor: A timer", "A timer (Sponsored)", "Курсы [реклама]"]
)
def test_a_label_marks_a_title(title):
    assert is_marked_advert(title, "", None)


@pytest.mark.parametrize(
    "url",
    ["https://a.test/1?x=1&erid=2VtzqwAbCd1", "https://a.test/?to=b.test%3Ferid%3D2VtzqwAbCd1"],
)
def test_a_token_marks_a_link(url):
    assert is_marked_advert("Курсы", "", url)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "Реклама, инновации и 7700000000 рублей",
        "Реклама: итоги года",
        "Реклама в интернете подорожала",
        "Что такое erid и как его получить",
        "Маркировка erid: WordPress получил плагин",
        "Закон требует пометку «Реклама. ООО Ромашка, ИНН 7700000000» и токен erid",
        "Хештег #реклама больше не спасает от штрафа",
        "Обзор рынка #рекламарынок #adventure #ad-hoc",
        "Статья вышла на правах рекламы, выяснил суд",
        "Sponsored posts are losing their appeal",
        "State-sponsored: how the attack was run",
        "Managing Active Directory (AD)",
        "See https://a.test/?userid=12345678 and https://a.test/page#ad",
    ],
)
def test_talk_of_advertising_is_spared(text):
    assert not is_marked_advert(text, text, "https://a.test/erid-explained-2026?orderid=12345678")


def test_a_banner_inside_an_article_does_not_mark_it():
    assert not is_marked_advert("Pensions", "They fell.\nSponsored: a bonus\nThey may rise.", None)
