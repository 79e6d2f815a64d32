from itertools import pairwise

from hypothesis import given, settings
from hypothesis import strategies as st

from bot.ui.callback_data import ShowSources
from bot.ui.layout import MESSAGE_UNITS, in_rows, into_messages, page_buttons, trim, units
from winnow.services.paging import PAGE_SIZE, Page

seeded = settings(derandomize=True, database=None, deadline=None)
texts = st.text(st.sampled_from("aя😀 \n,.—") | st.characters(codec="utf-8"))


@seeded
@given(texts, st.integers(1, 40))
def test_trimmed_text_fits_and_is_whole_or_a_marked_beginning(text, limit):
    trimmed = trim(text, limit)
    assert units(trimmed) <= limit
    if units(text) <= limit:
        assert trimmed == text
    else:
        assert trimmed.endswith("…")
        assert text.startswith(trimmed[:-1])


@seeded
@given(st.lists(st.builds(str.__mul__, st.sampled_from("aя😀"), st.integers(1, 2048))))
def test_messages_fit_keep_every_line_and_are_as_few_as_can_be(lines):
    messages = list(into_messages(lines))
    assert all(0 < units(message) <= MESSAGE_UNITS for message in messages)
    assert "\n".join(messages) == "\n".join(lines)
    for message, following in pairwise(messages):
        assert units(message) + 1 + units(following.partition("\n")[0]) > MESSAGE_UNITS


@seeded
@given(st.integers(0, 200))
def test_turning_the_pages_shows_every_item_once(count):
    items, seen, number = list(range(count)), [], 0
    while number is not None:
        page = Page.of(items, number)
        seen += page.items
        turners = page_buttons(page, lambda number: ShowSources(page=number))
        forward = (ShowSources.unpack(one.callback_data) for one in turners if "▶" in one.text)
        number = next((one.page for one in forward), None)
    assert seen == items


@seeded
@given(st.integers(1, 200), st.integers())
def test_any_page_number_gives_a_page_with_items(count, number):
    assert 1 <= len(Page.of(range(count), number).items) <= PAGE_SIZE


@seeded
@given(st.lists(st.integers()), st.integers(1, 8))
def test_rows_keep_the_order_and_only_the_last_is_short(buttons, width):
    rows = in_rows(buttons, width)
    assert [button for row in rows for button in row] == buttons
    assert all(len(row) == width for row in rows[:-1])
