import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from recommender.core.words import stems, words


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("C++, C#, C", ["c++", "c#", "c"]),
        (".NET and Node.js.", [".net", "and", "node.js"]),
        ("example.net", ["example", "net"]),
        ("#машинное_обучение", ["машинное", "обучение"]),
        ("3D-печать", ["3d", "печать"]),
        ("... 🎬", []),
    ],
)
def test_words_keep_the_symbols_that_belong_to_a_name(text, expected):
    assert words(text) == expected


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("\N{CYRILLIC CAPITAL LETTER ES}++", "C++"),
        ("ёлки", "Елка"),
        ("ПОЛИТИКЕ,", "политика"),
        ("футбола", "футбол"),
        ("игр", "игра"),
        ("крипты", "крипта"),
        ("выборов", "выборы"),
        ("Databases", "database"),
    ],
)
def test_spellings_of_one_word_share_a_stem(one, other):
    assert stems(one) == stems(other)


@pytest.mark.parametrize(("one", "other"), [("ии", "и"), ("C++", "C#"), ("футболка", "футбол")])
def test_different_words_stay_apart(one, other):
    assert stems(one) != stems(other)


@settings(derandomize=True, database=None, deadline=None)
@given(st.text())
def test_any_text_gives_one_unbroken_stem_for_each_word(text):
    found = stems(text)
    assert len(found) == len(words(text))
    assert all(term.split() == [term] for term in found)


def test_an_abbreviation_is_not_the_pronoun_that_it_spells():
    assert stems("IT") == stems(" it ") == stems("IT-рынок")[:1]
    assert not set(stems("IT, US, WHO")) & set(stems("It is us who knead it"))
