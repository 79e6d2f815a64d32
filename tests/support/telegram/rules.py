"""The Bot API's limits, with the descriptions that Telegram gives when one is broken."""

import json
import re
from itertools import accumulate

MAX_TEXT = 4096
MAX_CAPTION = 1024
MAX_ENTITIES = 100
MAX_ENTITY_BYTES = 9500
MAX_BUTTONS = 100
MAX_CALLBACK_BYTES = 64
MAX_ANSWER = 200
MAX_COMMANDS = 100
MAX_PHOTO_BYTES = 10 * 2**20
MAX_DOWNLOAD_BYTES = 20 * 2**20
TAP_SECONDS, UPDATE_SECONDS = 150, 24 * 3600
"""How long an update waits to be fetched."""

_RECOGNISED = re.compile(
    r"(?<!\S)(?:(?P<bot_command>/[A-Za-z0-9_]{1,64}(?:@\w+)?)(?![\w/])"
    r"|(?P<url>(?:https?://|t\.me/|www\.)\S*[^\s.,;!?)])|(?P<mention>@\w{4,32})|(?P<hashtag>#\w+))"
)


class ApiError(Exception):
    def __init__(self, code, description, retry_after=None):
        super().__init__(description)
        self.code = code
        self.description = description
        self.retry_after = retry_after


class ViolationError(ApiError):
    """An error that a correct bot would never have earned."""


def require(condition, reason):
    if not condition:
        raise ViolationError(400, f"Bad Request: {reason}")


def utf16_length(text):
    return len(text.encode("utf-16-le")) // 2


def recognise_entities(text):
    """The entities that Telegram adds to what a person types."""
    return [
        {
            "type": match.lastgroup,
            "offset": utf16_length(text[: match.start()]),
            "length": utf16_length(match[0]),
        }
        for match in _RECOGNISED.finditer(text)
    ]


def check_text(text, entities):
    require(text.strip(), "message text is empty")
    require(len(text) <= MAX_TEXT, "message is too long")
    _check_entities(text, entities)


def check_caption(caption, entities):
    require(len(caption) <= MAX_CAPTION, "message caption is too long")
    _check_entities(caption, entities)


def check_keyboard(rows):
    buttons = [button for row in rows for button in row]
    require(len(buttons) <= MAX_BUTTONS, "reply markup is too long")
    for button in buttons:
        require(button.get("text"), "can't parse inline keyboard button: text is empty")
        require(
            button.keys() - {"text", "style", "icon_custom_emoji_id"},
            "text buttons are unallowed in the inline keyboard",
        )
        if "callback_data" in button:
            size = len(button["callback_data"].encode())
            require(1 <= size <= MAX_CALLBACK_BYTES, "BUTTON_DATA_INVALID")
        if "url" in button:
            require(re.match(r"(?:https?|tg)://\S+$", button["url"]), "BUTTON_URL_INVALID")


def check_commands(commands, language):
    require(len(commands) <= MAX_COMMANDS, "BOT_COMMANDS_TOO_MUCH")
    require(re.fullmatch("(?:[a-z]{2})?", language), "invalid language code specified")
    for command in commands:
        require(re.fullmatch("[a-z0-9_]{1,32}", command["command"]), "BOT_COMMAND_INVALID")
        require(1 <= len(command["description"]) <= 256, "BOT_COMMAND_DESCRIPTION_INVALID")


def _check_entities(text, entities):
    # Telegram drops entities past the hundredth without a word; a test should hear of it.
    require(len(entities) <= MAX_ENTITIES, "ENTITIES_TOO_LONG")
    require(sum(map(_wire_size, entities)) <= MAX_ENTITY_BYTES, "ENTITIES_TOO_LONG")
    boundaries = set(accumulate(map(utf16_length, text), initial=0))
    for entity in entities:
        start, end = entity["offset"], entity["offset"] + entity["length"]
        problem = f"can't parse entities: entity {json.dumps(entity, ensure_ascii=False)}"
        require(
            0 <= start <= end <= utf16_length(text), f"{problem} ends after the end of the text"
        )
        require(start in boundaries, f"{problem} begins in a middle of a UTF-16 symbol")
        require(end in boundaries, f"{problem} ends in a middle of a UTF-16 symbol")
        if entity["type"] == "text_link":
            url = entity.get("url", "")
            require(
                re.match(
                    r"(?i)tg://\S|https?://(?:[^\s/?#:.]+\.[^\s/?#:]+|\[.+\])(?:$|[:/?#])", url
                ),
                f"entity URL '{url}' is invalid: Wrong HTTP URL",
            )


def _wire_size(entity):
    """A constructor, an offset and a length of four bytes each, and the URL."""
    return 12 + len(entity.get("url", "").encode())
