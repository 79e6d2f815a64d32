"""The Russian and English words that surround topics: small talk, liking and refusing."""

import re


def _any(words: str) -> str:
    """A pattern for any of the `|`-separated alternatives, with е standing for ё as well."""
    alternatives = re.sub(r"\s*\n\s*", "", words)
    alternatives = re.sub(r"е(?!\w*\])", "[её]", alternatives)
    return f"(?:{alternatives})".replace("'", "['’]?")


def _words(pattern: str) -> str:
    # Only a space ends a word, so that "no-code" does not begin with "no".
    return rf"(?<!\S)(?:{pattern})(?!\S)"


def _compile(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE)


_COURTESY = _any(r"""
    привет(?:ик|ствую)?|всем привет|здравствуй(?:те)?|здрась?те|добр\w+ (?:день|дня|утро|вечер)
    |доброго времени суток|(?:заранее |большое )?спасибо(?: большое| заранее)?|спс|благодарю
    |пожалуйста|плиз|пж|hi(?! fi| tech)(?: there)?|hello(?! world| kitty)(?: there)?|hey(?: there)?
    |good (?:morning|afternoon|evening)|(?:many )?thanks(?: a lot| in advance)?
    |thank you(?: very much| so much)?|thx|please|pls|plz|окей|ок|okay|ok""")
_HEDGE = _any(r"""
    а|но|и|или|ну|да|еще|также|тоже|плюс|зато|вот|вообще(?:-то)?|в общем|короче|в целом|очень
    |особенно|в основном|в первую очередь|прежде всего|больше всего|в частности|в том числе|включая
    |сильно|почти|например|наверное?|пожалуй|может(?: быть)?|возможно|конечно|иногда
    |немного|немножко|чуть-чуть
    |только|просто|совсем|точно|абсолютно|желательно|лучше|главное|кстати|(?:по)?больше|типа
    |but|and|or|also|plus|yes|oh|um+|really|especially|mostly|mainly|maybe|perhaps|probably|sometimes
    |occasionally|actually|basically|definitely|absolutely|preferably|particularly|including
    |just|only|some|more|a (?:little )?bit(?: of)?|a little|a lot of|lots of|such as
    |for example|of course|pretty much|almost""")
_SUBJECT = _any("я|мне|меня|мы|нам|нас|i'm|i am|i'd|i would|i've been|i|we're|we")
_LEAD_IN = rf"(?:(?:{_SUBJECT}|{_HEDGE}|бы|было бы) ){{0,5}}"
_TO_READ = _any(r"""
    (?:по)?читать|получать|видеть|смотреть|слышать|знать|узнавать|следить за|присылать|показывать
    |(?:to )?(?:read|see|get|hear|know|learn|follow|receive)|reading|seeing|hearing|watching""")
_MATERIAL = _any(r"""
    новост(?:и|ей)|стат(?:ьи|ей)|пост(?:ы|ов)|материалы|контент|все|ничего|что-(?:нибудь|то)|темы
    |news|articles|posts|stories|updates|content|stuff|things|topics|anything|everything|something
    |all""")
_ABOUT = _any(r"""
    про|обо?|о|на тему|по теме|(?:что )?связан\w+ со?|что касается
    |about|regarding|related to|to do with""")
_LIKES = _any(r"""
    люблю|любим|обожаю|нрав[ия]тся|интересу(?:ет|ют|юсь)|интерес(?:но|ны|на|ен)|увлекаюсь|занимаюсь
    |хочу|хочется|хотел(?:а|ось)?(?: бы)?|предпочитаю|читаю|смотрю|слушаю|изучаю|слежу за|болею за
    |играю в|нуж(?:ны|на|но|ен)|(?:присылай|показывай|давай)(?:те)?|покажи|добавь|оставь
    |likes?|love|enjoy|adore|prefer|want|wanna|interested in|into|care about|curious about
    |passionate about|keen on|(?:a )?(?:big |huge )?fan of|looking for|(?:show|send|give) me""")
_HEADING = _any(r"""
    (?:мои )?(?:любимые )?(?:интересы|увлечения|темы)|мои хобби|из интересов
    |(?:my )?(?:main |favou?rite )?(?:interests|topics)|my hobbies""")
_DISLIKES = _any(r"""
    не (?:очень |особо |сильно )?(?:люблю|нрав[ия]тся|интересу(?:ет|ют|юсь)|хочу|хочется|надо
    |хотел(?:а|ось)? бы|нуж(?:ны|на|но|ен)|читаю|смотрю|слежу за|выношу|переношу|фанат
    |(?:присыла|показыва|предлага)(?:й|йте|ть))|не ?(?:очень |особо )?интерес(?:но|ны|на|ен)
    |ненавижу|терпеть не могу|надоел[аио]?|достал[аио]?|бес[ия]т|раздража[ею]т|устала? от
    |убери(?:те)?|убрать|исключи(?:те|ть)?|скрой|скрыть|(?:по)?меньше|хватит
    |(?:don't|do not|never) (?:really |much )?(?:like|want|need|enjoy|follow|care (?:about|for)
    |(?:show|send|give)(?: me)?)|(?:not (?:really |very |that |much )?|un)interested(?: in)?
    |not (?:really )?into|not a (?:big |huge )?fan of|no interest in|hate|dislikes?|can't stand
    |(?:tired|sick) of|fed up with""")
_EXCEPT = _any(r"""
    кроме(?! того)|за исключением|исключая|(?:но|а|и|только) (?:только )?(?:без|не(?! только))
    |никак(?:ой|их|ого)|except(?: for)?|excluding|apart from|other than
    |(?:but|and|just) (?:without|no|not(?! only| just))|(?:but )?nothing(?= about| on| related)""")
_WITHOUT = _any("без|without|w/o|with no|не(?! только)|not(?! only| just)|no|minus")
# Ordinary words elsewhere, these refuse only at the head of an item.
_OPENING_REFUSAL = _any(r"""
    ни|нет|минус|ничего(?= про| о)|исключения$|nor|neither|exclude|exclusions$|avoid|skip
    |nothing|hide|mute|less|fewer""")

REFUSAL = _compile(
    _words(
        rf"{_LEAD_IN}(?P<verb>{_DISLIKES})(?: {_LEAD_IN}{_TO_READ})?"
        rf"|(?P<exception>{_EXCEPT})|(?P<without>{_WITHOUT})|^{_LEAD_IN}{_OPENING_REFUSAL}"
    )
)
TAKES_GENITIVE = _compile(_words(_any(r"без|кроме|исключением|никак\w+|от|(?:по)?меньше")))
TRAILING_REFUSAL = _compile(
    _words(_any("нет|не|мимо|не очень|no|nope|not so much|(?:is |are )?boring")) + "$"
)
LIKING = _compile(
    rf"^{_LEAD_IN}"
    + _words(
        rf"(?:люблю|like|love|enjoy)(?= (?:читать|reading)$)|{_LIKES}(?: {_LEAD_IN}{_TO_READ})?"
        rf"|{_HEADING}(?: (?:are|include|это)|$)"
        rf"|(?<=i )(?:follow|read|watch|play|study|work in)|только|only|(?:по)?больше|more"
    )
)
CONTRAST = _compile("^" + _words(_any("а|но|зато|еще|также|плюс|but|also|plus|just")))
OPENING_FILLER = _compile(
    "^"
    + _words(
        rf"{_COURTESY}|{_HEDGE}|{_SUBJECT}|{_MATERIAL} (?:{_ABOUT}|on|like)|{_ABOUT}"
        rf"|{_any('это|всяк(?:ие|ой|ого|их)|any|(?-i:an?|the|to)|all things|all kinds of')}"
    )
)
CLOSING_FILLER = _compile(
    _words(
        rf"{_COURTESY}|{_LEAD_IN}(?:люблю|обожаю|нрав[ия]тся|интересу[ею]т|интерес(?:но|ны|на|ен))|"
        + _any(r"""
        тоже|также|вообще|совсем|немного|иногда|в основном|в целом|да|мне|меня|я|и|но|а
        |too|as well|at all|a lot|mostly|in general|though|either|yes|and|but|stuff""")
    )
    + "$"
)
SMALL_TALK = _compile(
    _any(r"""
    нет|не знаю|ничего|ага|угу|ладно|хорошо|понятно|ясно|так|хм+|э+|а?(?:ха)+х?|пока|бот|друг
    |как дела|что ты умеешь|(?:меня )?зовут .*|\d+ (?:лет|года?)|думаю|смотри|кроме того|это все
    |(?:тому )?подобное|так далее|прочее|(?:многое )?другое|все такое|(?:вроде|пока|на этом) все
    |nothing|none|yeah|yep|sure|well|so|hm+|(?:ha)+|lol|yo|bye|cheers|bot|cool|great|idk|guess|think
    |how are you|what can you do|my name is .*|that's (?:it|all)|so on|the like|others|\d{1,2}""")
)
DOES_NOT_KNOW = _compile(
    _any(r"\b(?:(?:я )?(?:пока |даже )?не знаю|(?:i )?don't know|not sure|no idea|no thanks)\b")
)
EVERYTHING = _compile(
    _any(r"""
    все(?: подряд| равно| остальное| темы| новости| знать)?|не ?важно|всем|всего(?: понемногу)?
    |что угодно|любое|любые(?: темы| новости)?
    |(?:anything|everything)(?: else| goes| is fine)?|whatever
    |all(?: topics| news)?|(?:any )?topic""")
)
AND = _compile(
    rf" (и|или|либо|ни|and|or|nor|as well as|(?=(?:а|но|зато|but|плюс|plus|особенно|especially) )"
    rf"|(?=(?:i|я) {_LIKES} )"
    r"|(?<!не )(?<!я )(?<!очень )(?<!особо )(?=(?:хочу|люблю) \w))(?:(?<= )| )"
)
BUT_MEANING_EXCEPT = _compile(r"\b(anything|everything|all),? but (?!not? )")
NO_PREFERENCE = _compile(r"\b(?:без разницы|no preferences?)\b")
ALL_THAT = _compile(r"\b(вс[её]), (?=(?:что )?связан|что касается)")
NOT_ONLY = _compile(r"\b(?:не только|not only|not just) (?=[^.\n]*\b(?:но и|but)\b)")
ET_CETERA = _compile(
    r"\b(?:и т\. ?[дп]\b|и [дп]р\b|ит[дп]\b|и вс[её](?=[.!)]*$)|etc\b|e\.g\b|i\.e\b)\.?"
)

# Names that only look like a list, a liking or a refusal.
SET_PHRASE = _compile(
    r"\b"
    + _any(r"""
    войн[аыу] и мира?|преступление и наказание|мастер и маргарита|рок и ролл|что\? где\? когда
    |rock and roll|rhythm and blues|drum and bass|dungeons and dragons|research and development
    |mergers and acquisitions|track and field|oil and gas|war and peace|law and order
    |no (?:code|sql|man's sky)|not for profit|hate (?:speech|crimes?)
    |me too|love (?:stor(?:y|ies)|songs|island)|just (?:in time|cause)""")
    + r"\b"
)
