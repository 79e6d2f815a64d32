import re
from importlib.resources import files

import pytest
from fluent.syntax import ast, parse

from bot.ui.menus import ADMIN_COMMANDS, READER_COMMANDS
from bot.ui.translator import LANGUAGES, Translator
from winnow.domain.cards import Reason
from winnow.domain.explanations import DropReason
from winnow.domain.models import GateOutcome
from winnow.ingest.errors import Fault


def variables_by_key(language):
    source = "\n".join(
        one.read_text("utf-8") for one in (files("bot") / "locales" / language).iterdir()
    )
    entries = parse(source).body
    assert not [entry.content for entry in entries if isinstance(entry, ast.Junk)]
    return {
        entry.id.name: set(re.findall(r"\$(\w+)", source[entry.span.start : entry.span.end]))
        for entry in entries
        if isinstance(entry, ast.Message)
    }


def test_the_languages_have_the_same_messages_with_the_same_variables():
    assert variables_by_key("en") == variables_by_key("ru")


def test_every_command_fault_reason_and_outcome_has_words():
    kinds = {
        "command": READER_COMMANDS + ADMIN_COMMANDS,
        "fault": Fault,
        "motive": Reason,
        "reason": Reason,
        "why": DropReason,
        "trial": GateOutcome,
    }
    keys = {f"{prefix}-{member}" for prefix, kind in kinds.items() for member in kind}
    assert keys <= variables_by_key("en").keys()


@pytest.mark.parametrize("language", LANGUAGES)
def test_every_message_formats_with_any_number(language):
    t = Translator(language)
    for key, variables in variables_by_key(language).items():
        for number in (0, 1, 2, 5, 21, 1000):
            assert re.fullmatch(r"[^{}]+", t(key, **dict.fromkeys(variables, number))), key


def test_russian_counts_agree_with_their_nouns():
    ages = [Translator("ru")("age-days", count=count) for count in (1, 2, 5, 11, 21)]
    assert [age.split()[1] for age in ages] == ["день", "дня", "дней", "дней", "день"]
