import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from recommender.interests.parsing.parser import (
    Ambiguity,
    TooMuchText,
    read_exclusions,
    read_interests,
)
from winnow.domain.phrases import normalise, phrase_key

seeded = settings(derandomize=True, database=None, deadline=None)

# What was typed, and the reading: "|" between phrases, "−" before exclusions, "*" for everything.
LISTS = {
    "спорт; финансы": "спорт|финансы",
    "спорт\r\nфинансы\n": "спорт|финансы",
    "1) спорт 2) финансы": "спорт|финансы",
    "1. Формула 1\n2.кино": "Формула 1|кино",
    "а) спорт б) кино": "спорт|кино",
    "1️⃣ спорт 2️⃣ кино": "спорт|кино",
    "• спорт\n• финансы": "спорт|финансы",
    "* space\n* chess": "space|chess",
    "спорт / финансы": "спорт|финансы",
    "спорт/финансы/кино": "спорт|финансы|кино",
    "- спорт\n- футбол": "спорт|футбол",
    "Мои интересы:\n-спорт\n-кино": "спорт|кино",
    "Формула 1. Теннис.": "Формула 1|Теннис",
    "C++, C#, .NET, Node.js, 1С, R, Go": "C++|C#|.NET|Node.js|1С|R|Go",
    "AI/ML, CI/CD, R&D, 3D-печать": "AI/ML|CI/CD|R&D|3D-печать",
    "Формула-1, Web 3.0, машинное обучение": "Формула-1|Web 3.0|машинное обучение",
    "U.S. politics, St. Petersburg, hi-fi, IT": "U.S. politics|St. Petersburg|hi-fi|IT",
    "vector<int> & co": "vector<int> & co",
    "#python #машинное_обучение": "python|машинное обучение",
    "⚽ футбол 🎬 кино": "футбол|кино",
    "👨‍💻 код ❤️ музыка))": "код|музыка",
    "игры (инди, RPG), кино": "игры (инди, RPG)|кино",
    "«Отцы и дети», rock and roll": "Отцы и дети|rock and roll",
    "русская и зарубежная литература": "русская и зарубежная литература",
    "ИИ, ии, ёлки, елки, С++, C++": "ИИ|ёлки|С++",
    "ко\x00смос,\u00a0нау\u200bка": "космос|наука",
    "космос https://example.org/a,b @name t.me/name": "космос",
}
SENTENCES = {
    "Привет! Люблю космос и историю, а ещё готовлю": "космос|историю|готовлю",
    "Здравствуйте, меня зовут Аня. Интересуюсь дизайном, спасибо!": "дизайном",
    "я бы хотела читать новости про науку, технологии и т.д.": "науку|технологии",
    "мне очень нравятся настолки, иногда футбол": "настолки|футбол",
    "всё, что связано с космосом": "космосом",
    "спорт и всё": "спорт",
    "I like reading, hiking": "reading|hiking",
    "всё про Linux": "Linux",
    "Hi! I'm really into astronomy and chess, and also cooking": "astronomy|chess|cooking",
    "I'd like to read about history, science, etc. Thanks!": "history|science",
    "my interests are love stories, interest rates and news": "love stories|interest rates|news",
    "не только Python, но и Go": "Python|Go",
}
REFUSALS = {
    "IT, без политики": "IT|−политики",
    "IT без политики": "IT|−политики",
    "без политики, крипты и рекламы": "−политики|−крипты|−рекламы",
    "IT без политики, крипты, игр": "IT|−политики|−крипты|−игр",
    "без политики, наука, космос": "наука|космос|−политики",
    "спорт кроме футбола, финансы, кино": "спорт|финансы|кино|−футбола",
    "не хочу политику, хочу науку": "науку|−политику",
    "не хочу политику хочу науку": "науку|−политику",
    "люблю кино, но не люблю ужасы и мелодрамы": "кино|−ужасы|−мелодрамы",
    "наука, только не политика": "наука|−политика",
    "космос. Политика и крипта не интересуют": "космос|−Политика|−крипта",
    "спорт - да, политика - нет": "спорт|−политика",
    "наука, ни политики, ни спорта": "наука|−политики|−спорта",
    "спорт, кроме футбола": "спорт|−футбола",
    "спорт (кроме футбола), кино": "спорт|кино|−футбола",
    "игры (инди, но не шутеры)": "игры (инди)|−шутеры",
    "Хочу:\n- науку\nНе хочу:\n- политику\n- спорт": "науку|−политику|−спорт",
    "без политики\nспорт": "спорт|−политики",
    "спорт, -футбол, кино": "спорт|кино|−футбол",
    "спорт -футбол": "спорт|−футбол",
    "+ спорт\n- футбол": "спорт|−футбол",
    "✅ наука ❌ политика": "наука|−политика",
    "политика 👎 наука 👍": "наука|−политика",
    "спорт, кино, -Спорт": "кино|−Спорт",
    "политику не надо, а космос интересен": "космос|−политику",
    "science; no politics; space and art": "science|space|art|−politics",
    "без политики; крипты; рекламы": "−политики|−крипты|−рекламы",
    "tech but not crypto": "tech|−crypto",
    "tech, no politics, crypto or ads please": "tech|−politics|−crypto|−ads",
    "science, no politics, space, history": "science|space|history|−politics",
    "I don’t like sports but I love movies": "movies|−sports",
    "not interested in gossip, more science": "science|−gossip",
    "space, nothing about celebrities": "space|−celebrities",
    "всё, кроме политики": "*|−политики",
    "что угодно, только без спорта": "*|−спорта",
    "anything": "*",
    "без разницы": "*",
    "Не интересно\nполитика\nспорт\n\nкино": "кино|−политика|−спорт",
    "tech, but no crypto/NFTs": "tech|−crypto|−NFTs",
    "nothing political, just tech": "tech|−political",
    "anything but politics, sports": "*|−politics|−sports",
    "безопасность, недвижимость, no-code, NoSQL": "безопасность|недвижимость|no-code|NoSQL",
    "non-fiction, не только Python": "non-fiction|не только Python",
    "hate speech, no code tools": "hate speech|no code tools",
}


@pytest.mark.parametrize(("text", "expected"), [*(LISTS | SENTENCES | REFUSALS).items()])
def test_text_is_read_as_it_was_meant(text, expected):
    reading = read_interests(text)
    refused = [f"−{phrase}" for phrase in reading.exclusions]
    assert "|".join(["*"] * reading.everything + [*reading.interests, *refused]) == expected


@pytest.mark.parametrize(
    "doubt",
    [
        Ambiguity("выпечка", "глютена", "выпечка без глютена"),
        Ambiguity("Врачи", "границ", "Врачи без границ"),
        Ambiguity("Doctors", "Borders", "Doctors Without Borders"),
    ],
)
def test_a_refusal_inside_a_phrase_can_be_turned_back(doubt):
    reading = read_interests(f"кино, люблю {doubt.joined}, музыка")
    assert reading.interests == ("кино", doubt.interest, "музыка")
    assert reading.exclusions == (doubt.exclusion,)
    assert reading.doubts == (doubt,)


@pytest.mark.parametrize("text", ["IT, без политики", "спорт кроме футбола", "всё без рекламы"])
def test_a_plain_refusal_leaves_no_doubt(text):
    assert read_interests(text).doubts == ()


@pytest.mark.parametrize(
    "text",
    ["", "...", "🎉🎉", ":)", "Привет!", "спасибо)", "hi there", "нет", "не знаю.", "@name", "без"],
)
def test_text_with_no_topic_is_an_empty_reading(text):
    assert not read_interests(text)


def test_every_muted_item_is_an_exclusion():
    text = "политика, без крипты, -спорт, no ads, Врачи без границ, ПОЛИТИКА"
    assert read_exclusions(text) == ("политика", "крипты", "спорт", "ads", "Врачи без границ")


@pytest.mark.parametrize("read", [read_interests, read_exclusions])
@pytest.mark.parametrize(
    ("text", "what", "limit"),
    [
        ("а" * 4000, "message", 2000),
        (",".join(f"тема{number}" for number in range(200)), "phrases", 50),
        ("кино, " + "ж" * 201, "phrase", 200),
    ],
    ids=["message", "phrases", "phrase"],
)
def test_too_much_is_refused_with_the_limit(read, text, what, limit):
    with pytest.raises(TooMuchText, match=str(limit)) as refusal:
        read(text)
    assert (refusal.value.what, refusal.value.limit) == (what, limit)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("ИИ", "ии"),
        ("ёлка", "елка"),
        ("С++", "C++"),
        ("С#", "c#"),
        ("1С", "1C"),
        ("Ｇｏ", "go"),
        (" sci-fi\u00a0 films", "sci fi films"),
        ("пoлитикa", "политика"),
        ("Pythоn", "python"),
    ],
)
def test_spellings_of_one_phrase_share_a_key(one, other):
    assert phrase_key(one) == phrase_key(other)


def test_different_phrases_keep_different_keys():
    phrases = ["C", "C++", "C#", "сор", "cop", "мой", "мои"]
    assert len({phrase_key(phrase) for phrase in phrases}) == len(phrases)


def test_normalising_leaves_ordinary_russian_alone():
    text = "сор с роса, класс++ и it-отдел за 21с"
    assert normalise(text) == text


PIECES = [*',.-:()«»"#+\n\x00❌', "без", "не хочу", "no", "и", "but", "всё", "1)", "кино", "go"]


@settings(seeded, max_examples=500)
@given(st.text(max_size=80) | st.lists(st.sampled_from(PIECES), max_size=20).map(" ".join))
def test_any_text_gives_clean_distinct_phrases(text):
    reading = read_interests(text)
    phrases = reading.interests + reading.exclusions
    assert len({phrase_key(phrase) for phrase in phrases}) == len(phrases)
    for phrase in phrases + read_exclusions(text):
        assert phrase == phrase.strip() != ""
        assert not {unicodedata.category(character) for character in phrase} & {"Cc", "Co"}
    for doubt in reading.doubts:
        assert doubt.interest in reading.interests
        assert doubt.exclusion in reading.exclusions


@seeded
@given(
    st.lists(st.sampled_from(["C++", ".NET", "AI/ML", "Web 3.0", "кино"]), min_size=1, unique=True),
    st.sampled_from([", ", ",", ";", "\n", " / ", " и ", " and ", " • ", " 🎬 ", "\n- "]),
)
def test_the_separator_does_not_matter(topics, separator):
    assert read_interests(separator.join(topics)).interests == tuple(topics)
