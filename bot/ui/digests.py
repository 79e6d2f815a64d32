"""How a digest looks: one message, with a 👍 and a 👎 for each of its posts."""

from collections.abc import Mapping, Sequence

from aiogram.types import InlineKeyboardMarkup
from aiogram.utils.formatting import Bold, Italic, Text, as_list

from bot.ui.callback_data import OpenFeed, RateInDigest
from bot.ui.cards import card_excerpt, card_title, rating_buttons
from bot.ui.headlines import linked
from bot.ui.layout import NAME_UNITS, button, in_rows, keyboard, trim
from bot.ui.screens import Screen
from bot.ui.translator import Translator
from winnow.db.interactions.cards import Card
from winnow.domain.events import Action

EXCERPT_UNITS = 160


def digest_screen(posts: Sequence[Card], t: Translator) -> Screen:
    entries = (
        Text(
            f"{number}. ",
            Bold(linked(card_title(card), card.url)),
            f"\n{excerpt}"
            if (excerpt := " ".join(card_excerpt(card, EXCERPT_UNITS).split()))
            else "",
            "\n",
            Italic(trim(card.source_title, NAME_UNITS // 2)),
        )
        for number, card in enumerate(posts, 1)
    )
    text, entities = as_list(t("digest-title"), *entries, sep="\n\n").render()
    return Screen(text, digest_buttons({card.id: None for card in posts}, t), entities)


def digest_buttons(answers: Mapping[int, Action | None], t: Translator) -> InlineKeyboardMarkup:
    """`answers` are by card, in the digest's order."""
    ratings = (
        one
        for number, (card_id, answer) in enumerate(answers.items(), 1)
        for one in rating_buttons(RateInDigest, card_id, answer, f" {number}")
    )
    return keyboard(*in_rows(ratings, 4), [button(t("button-feed"), OpenFeed())])
