from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from recommender.enrichment.boilerplate import Boilerplate
from winnow.domain.posts import Post

SUBJECTS = ["Otters", "Comets", "Bridges", "Violins", "Glaciers", "Lichens"]


def post(title, text):
    return Post(1, 1, title, text, None, datetime(2026, 3, 1, tzinfo=UTC))


def written(subject, text="{text}", title="{title}"):
    parts = {"title": f"About {subject}", "text": f"{subject} are odd. Few study {subject}."}
    return post(title.format(**parts), text.format(**parts))


def learned(*templates, subjects=SUBJECTS):
    return Boilerplate.learn([written(subject, *templates) for subject in subjects])


@pytest.mark.parametrize(
    "template",
    [
        "{text}\n\nThe post {title} appeared first on Field Notes.",
        "{text} Подписывайтесь на наш канал",
        "{text} Read more\n",
        "Привет, друзья! {text}\nПоделиться\n\nНашли ошибку? Напишите нам.",
    ],
)
def test_what_a_source_repeats_around_its_texts_is_stripped(template):
    assert learned(template).strip(written("Moths", template)) == written("Moths")


@pytest.mark.parametrize("template", ["{title} | Field Notes", "{title} — Заметки"])
def test_a_title_suffix_is_stripped(template):
    boilerplate = learned("{text}", template)
    assert boilerplate.strip(written("Moths", "{text}", template)) == written("Moths")
    assert boilerplate.strip(post("Moths — night fliers", "")).title == "Moths — night fliers"


def test_a_repeated_sentence_stays_in_the_middle_of_a_text():
    own = post("Advice", "Sleep well. Read more. Walk daily.")
    assert learned("{text} Read more.").strip(own) == own


def test_a_text_is_never_left_empty():
    own = post("A photograph", "Read more")
    assert learned("{text} Read more").strip(own) == own


def test_sentences_that_differ_in_a_number_are_content():
    posts = [post(f"Day {day}", f"Report {day}. The river is at {day} m.") for day in range(20)]
    assert [Boilerplate.learn(posts).strip(one) for one in posts] == posts


@pytest.mark.parametrize(
    "posts",
    [
        [],
        [written(subject, "{text} Read more") for subject in SUBJECTS[:4]],
        [written("Otters")] * 20,
        [post(f"Update {number} - Otters", "They are odd. Few know.") for number in range(20)],
        [post("Otters", f"They are odd. Edit {number}.") for number in range(20)],
        [written(subject, "{text} Read more") for subject in SUBJECTS]
        + [written(number) for number in range(40)],
    ],
)
def test_nothing_is_learned_from_few_posts_or_from_copies(posts):
    assert Boilerplate.learn(posts) == Boilerplate(frozenset(), frozenset())


pieces = st.lists(st.sampled_from(["Read more.", "A", "b.", " ", "\n", " | ", "\ufffc"])).map(
    "".join
)


@settings(derandomize=True, database=None, deadline=None)
@given(st.lists(st.builds(post, pieces, pieces), min_size=8, max_size=20))
def test_what_is_kept_is_a_part_of_the_post_and_not_blank(posts):
    boilerplate = Boilerplate.learn(posts)
    for one in posts:
        stripped = boilerplate.strip(one)
        assert stripped.text in one.text
        assert one.title.startswith(stripped.title)
        assert bool(stripped.text.strip()) == bool(one.text.strip())
        assert bool(stripped.title.strip()) == bool(one.title.strip())
