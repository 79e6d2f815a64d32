"""Guesses from Russian word endings, which often tell where a list of exclusions stops."""

import re

from winnow.domain.phrases import normalise

_DECLINABLE = re.compile(r"(?!(?:кино|авто|аниме|видео|фото|кофе|шоу|ии|ит|тв|сша)$)[а-я]+")
_GENITIVE = re.compile(
    r".*(?:[аяыи]|[ое]в|[еи]й|[ыи]х|[ое]го|ой|[^р]ок)"
    r"|игр|книг|машин|войн|звезд|сплетен|драм|реклам|свадеб|катастроф|.*валют"
)
# Nominatives that the endings above would take for genitives.
_NOMINATIVE = re.compile(
    r".*(?:ая|яя|ый|[кн]ий|[^нт]ия|[иуыв]ка|ура|ина|[оа]да|ота|твия|логии|ции|ости)"
    r"|игры|книги|финансы|фильмы|сериалы|стартапы|гаджеты|автомобили|машины|шахматы|языки|рецепты"
    r"|нейросети|деньги|горы|походы|кошки|коты|собаки|мемы|базы|растения|еда|йога|крипта|реклама"
    r"|хоккей|.*игры|.*валюты|.*ботка"
)
_ADJECTIVE = r"[а-яё]{2,}(?:[нкв](?:ая|ую|ое|ой|ый|ий|ые|ых|их)|кие)"
# "русская и зарубежная литература" is one topic.
PAIRED_ADJECTIVES = re.compile(rf"\b{_ADJECTIVE} (?:и|или) {_ADJECTIVE}(?= \w)", re.IGNORECASE)


def is_genitive(phrase: str) -> bool | None:
    """Whether the phrase could follow "без"; None when its first word does not decline."""
    word = normalise(phrase).partition(" ")[0].rpartition("-")[2]
    if not _DECLINABLE.fullmatch(word):
        return None
    return bool(_GENITIVE.fullmatch(word)) and not _NOMINATIVE.fullmatch(word)
