"""The screens that list a reader's interests and exclusions, and offer more."""

from collections.abc import Iterable, Mapping, Sequence

from bot.context import ReaderContext
from bot.ui.callback_data import (
    AddPhrase,
    AskForPhrases,
    DropPhrase,
    OpenFeed,
    PhraseList,
    ShowPhrases,
    SuggestPacks,
    tag,
)
from bot.ui.layout import NAME_UNITS, Row, button, in_rows, keyboard, page_buttons, trim
from bot.ui.screens import Screen
from winnow.domain.phrases import phrase_key
from winnow.domain.preferences import Preferences
from winnow.services.paging import Page
from winnow.services.preferences import PreferenceService

TOPICS_OFFERED = 8
EMPTY_ADVISED = 2


def phrases_in(stated: Preferences, of: PhraseList) -> list[str]:
    return list((stated.interests if of is PhraseList.INTERESTS else stated.exclusions).values())


async def phrases_screen(
    ctx: ReaderContext,
    preferences: PreferenceService,
    of: PhraseList,
    *extra: Row,
    page_number: int = 0,
    new: Iterable[str] = (),
) -> Screen:
    """The list with a button to remove each phrase, newest page last. With `new` phrases, it opens
    at the first of them, and offers a way on for those that are interests."""
    t, stated, keys = ctx.t, await preferences.get(ctx.reader.id), set(map(phrase_key, new))
    listed, is_interests = phrases_in(stated, of), of is PhraseList.INTERESTS
    page = Page.of(listed, page_number)
    if keys:
        page = Page.holding(listed, lambda phrase: phrase_key(phrase) in keys)
    counts = await preferences.count_matches(ctx.reader.id, page.items) if is_interests else {}
    lines = [t(f"{of}-title" if page.items else f"{of}-none")]
    lines += [
        t("interest-line", interest=one, count=counts[one]) if counts else f"• {one}"
        for one in page.items
    ]
    new_counts = {one: count for one, count in counts.items() if phrase_key(one) in keys}
    advice, offers = await _advice(ctx, preferences, new_counts)
    lines += advice
    if is_interests and (hidden := ", ".join(stated.exclusions.values())):
        lines += ["", t("interests-hidden", phrases=trim(hidden, 4 * NAME_UNITS))]
    first_row = [
        button(t("button-feed"), OpenFeed(), "primary"),
        button(t("button-add"), AskForPhrases(of=of)),
    ]
    removers = (
        button(f"✖ {phrase}", DropPhrase(of=of, tag=tag(phrase), page=page.number))
        for phrase in page.items
    )
    pages = page_buttons(page, lambda number: ShowPhrases(of=of, page=number))
    return Screen(
        "\n".join(lines), keyboard(first_row, *extra, *offers, *in_rows(removers, 2), pages)
    )


async def ask_for_phrases(
    ctx: ReaderContext, preferences: PreferenceService, of: PhraseList
) -> None:
    """Sends the list, and the question that the next plain message answers."""
    await ctx.expect(of)
    screen = await phrases_screen(ctx, preferences, of)
    await ctx.send(Screen(f"{screen.text}\n\n{ctx.t(f'{of}-ask')}", screen.buttons))


async def topics_screen(
    ctx: ReaderContext, preferences: PreferenceService, lead: str, *extra: Row
) -> Screen:
    """Offers those broad topics on which this reader's sources have the most posts."""
    t = ctx.t
    found = await preferences.suggest_topics(ctx.reader.id, t("topics").split(", "))
    text = f"{t(lead)}\n{t('topics-offer')}" if found else t(lead)
    return Screen(text, keyboard(*await _offers(ctx, found[:TOPICS_OFFERED]), *extra))


async def _advice(
    ctx: ReaderContext, preferences: PreferenceService, counts: Mapping[str, int]
) -> tuple[list[str], list[Row]]:
    """Sources for the interests without posts, and subtopics of the broadest."""
    rows = []
    for phrase in [phrase for phrase, count in counts.items() if not count][:EMPTY_ADVISED]:
        suggest = SuggestPacks(draft=await ctx.keep_draft(phrase))
        rows.append([button(ctx.t("button-find-sources", interest=phrase), suggest)])
    broadest = max(counts, key=counts.__getitem__, default=None)
    if broadest and (subtopics := await preferences.subtopics(ctx.reader.id, broadest)):
        rows += await _offers(ctx, subtopics, "➕ ")
        return ["", ctx.t("interest-broad", interest=broadest)], rows
    return [], rows


async def _offers(ctx: ReaderContext, phrases: Sequence[str], mark: str = "") -> list[Row]:
    drafts = await ctx.conversation.keep_drafts(ctx.reader.id, phrases)
    offers = (
        button(mark + phrase, AddPhrase(to=PhraseList.INTERESTS, draft=draft))
        for phrase, draft in zip(phrases, drafts, strict=True)
    )
    return in_rows(offers, 2)
