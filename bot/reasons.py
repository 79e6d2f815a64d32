"""The answer to "Why this?", from what was stored when the card was chosen."""

from bot.cards import card_title
from bot.layout import NAME_UNITS, trim
from bot.texts import Say
from domain.cards import Motive
from storage.cards import Card
from storage.headlines import Headline

_NAMING_A_POST: dict[str, str] = {
    Motive.LIKES: "reason-liked-post",
    Motive.SIMILAR: "reason-similar-post",
}


def reasons_text(card: Card, similar: Headline | None, say: Say) -> str:
    facts = {
        "interest": trim(card.interest or "", NAME_UNITS),
        "source": trim(card.source_title, NAME_UNITS),
        "title": trim(similar.title if similar else "", NAME_UNITS),
    }
    lines = [say("reasons-title", title=card_title(card))]
    for motive in (card.motive, *card.other_motives):
        key = (similar and _NAMING_A_POST.get(motive)) or f"reason-{motive}"
        lines.append(f"• {say(key, **facts)}")
    if card.also_in:
        lines.append(f"• {say('reason-story', count=card.also_in)}")
    match card.model.split():
        case ["model", model_id, *_]:
            lines += ["", say("ranked-by-model", id=model_id)]
        case ["untrained", *_]:
            lines += ["", say("ranked-untrained")]
    return "\n".join(lines)
