"""Find the topics that a message names, and whether each is wanted or refused."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

from recommender.interests.parsing import lexicon, tokenizer
from recommender.interests.parsing.morphology import is_genitive


@dataclass(frozen=True, slots=True)
class Mention:
    """A topic that the reader's text names, and whether they want it."""

    phrase: str
    refused: bool
    joined: str | None = None
    """This refusal and the mention before it as one phrase, where that may be what was meant."""


@dataclass(frozen=True, slots=True)
class _Clause:
    """A topic, possibly empty, with the words that introduce it."""

    phrase: str
    refusal: re.Match[str] | None = None
    verdict: bool | None = None
    """Refused (True) or liked (False) by words or marks that say nothing of later items."""
    after_and: bool = False
    joined: str | None = None


def mentions(text: str) -> Iterator[Mention]:
    under_refusal = False  # A heading such as "Not interested in:" governs the lines below it.
    listed = False
    for line in tokenizer.lines(text):
        if not line and listed:
            under_refusal = False
        for items in tokenizer.sentences(line):
            clauses = [clause for item in items for clause in _clauses(item)]
            if any(clause.verdict is False for clause in clauses):
                under_refusal = False
            found = list(_judge(clauses, under_refusal))
            if clauses:
                listed = bool(found)
                if line.endswith(":") or not found:
                    under_refusal = _heads_refusals(clauses[-1], line)
            yield from found


def _heads_refusals(last: _Clause, line: str) -> bool:
    return last.refusal is not None and (line.endswith(":") or line == last.refusal["verb"])


def _judge(clauses: list[_Clause], under_refusal: bool) -> Iterator[Mention]:
    refusal: re.Match[str] | None = None
    dangling = wanted_any = False
    for index, clause in enumerate(clauses):
        if clause.refusal:
            refusal = clause.refusal
        elif clause.verdict is not None or (
            refusal and not dangling and not _carries_on(refusal, clauses[index:], wanted_any)
        ):
            refusal = None
        dangling = not clause.phrase
        if clause.phrase:
            refused = under_refusal or refusal is not None or clause.verdict is True
            wanted_any |= not refused and not lexicon.EVERYTHING.fullmatch(clause.phrase)
            yield Mention(clause.phrase, refused, clause.joined)


def _carries_on(refusal: re.Match[str], rest: list[_Clause], wanted_any: bool) -> bool:
    """Whether a refusal also covers the first of the clauses that follow it."""
    if rest[0].after_and or refusal["verb"] or refusal.end() == len(refusal.string):
        return True
    if lexicon.TAKES_GENITIVE.search(refusal[0]):
        genitive = is_genitive(rest[0].phrase)
        if genitive is not None:
            return genitive
    # Amid interests, a refusal runs on only as a list of its own: "no ads, crypto or gossip".
    for clause in rest:
        if clause.refusal or clause.verdict is not None:
            break
        if clause.after_and:
            return True
    return not wanted_any


def _clauses(item: str) -> list[_Clause]:
    parts = lexicon.AND.split(item)
    clauses: list[_Clause] = []
    for conjunction, part in zip(["", *parts[1::2]], parts[::2], strict=True):
        first, *others = _read(part)
        if conjunction and clauses and clauses[-1].verdict and first.verdict is None:
            first = replace(first, verdict=True)
        if conjunction and first.verdict and not part.startswith(tokenizer.MINUS):
            # "политика и крипта не нужны": the verdict comes last and covers both.
            clauses = [replace(c, verdict=True) if c.verdict is None else c for c in clauses]
        clauses += [replace(first, after_and=bool(conjunction)), *others]
    return clauses


def _read(part: str) -> list[_Clause]:
    if re.match("[-−–—]", part):
        return [_Clause(_topic(part[1:]), verdict=True)]
    refusal = lexicon.REFUSAL.search(part)
    trailing = lexicon.TRAILING_REFUSAL.search(part)
    if trailing and (topic := _topic(part[: trailing.start()])):
        return [_Clause(topic, verdict=True)]
    if refusal is None:
        liked = lexicon.LIKING.match(part) or lexicon.CONTRAST.match(part) or part.startswith("+")
        return [_Clause(_topic(part), verdict=False if liked else None)]

    head = part[: refusal.start()].strip()
    refused_text, *more = _split_before_refusals(part[refusal.end() :].strip())
    wanted, refused = _topic(head), _topic(refused_text)
    later = [clause for text in more for clause in _read(text)]
    if not wanted:
        return [_Clause(refused, refusal), *later]
    if refusal["verb"] and not refused:
        return [_Clause(wanted, verdict=True), *later]
    ambiguous = refusal["without"] and refused and not lexicon.EVERYTHING.fullmatch(wanted)
    joined = _topic(f"{head} {refusal[0]} {refused_text}") if ambiguous else None
    return [_Clause(wanted, verdict=False), _Clause(refused, refusal, joined=joined), *later]


def _split_before_refusals(text: str) -> list[str]:
    starts = [0, *(refusal.start() for refusal in lexicon.REFUSAL.finditer(text)), len(text)]
    return [text[start:end].strip() for start, end in pairwise(starts)]


def _topic(text: str) -> str:
    """What is left of the text without its greetings, hedges and words of liking."""
    text = text.strip()
    while not lexicon.SMALL_TALK.fullmatch(text):
        filler = (
            lexicon.LIKING.match(text)
            or lexicon.OPENING_FILLER.match(text)
            or lexicon.CLOSING_FILLER.search(text)
        )
        if filler is None:
            return tokenizer.as_typed(text)
        text = (text[: filler.start()] + text[filler.end() :]).strip()
    return ""
