"""The answer to "Why this?", from what was stored when the card was chosen."""

from bot.ui.cards import card_title
from bot.ui.layout import NAME_UNITS, trim
from bot.ui.translator import Translator
from winnow.db.content.headlines import Headline
from winnow.db.interactions.cards import Card
from winnow.domain.cards import Reason

_NAMING_A_POST: dict[str, str] = {
    Reason.LIKES: "reason-liked-post",
    Reason.SIMILAR: "reason-similar-post",
}


def reasons_text(card: Card, similar: Headline | None, t: Translator) -> str:
    params = {
        "interest": trim(card.interest or "", NAME_UNITS),
        "source": trim(card.source_title, NAME_UNITS),
        "title": trim(similar.title if similar else "", NAME_UNITS),
    }
    lines = [t("reasons-title", title=card_title(card))]
    for motive in (card.motive, *card.other_motives):
        key = (similar and _NAMING_A_POST.get(motive)) or f"reason-{motive}"
        lines.append(f"• {t(key, **params)}")
    if card.also_in:
        lines.append(f"• {t('reason-story', count=card.also_in)}")
    match card.model.split():
        case ["model", model_id, *_]:
            lines += ["", t("ranked-by-model", id=model_id)]
        case ["untrained", *_]:
            lines += ["", t("ranked-untrained")]
    return "\n".join(lines)
