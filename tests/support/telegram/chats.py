"""The people, groups and channels of the fake Telegram: what tests act through."""

# ruff: noqa: ASYNC109  (a wait that runs out must fail with the transcript, so it owns its timeout)

import time
from dataclasses import dataclass, field
from itertools import count

from tests.support.telegram.rules import ApiError, recognise_entities

TIMEOUT = 20

_ADMIN_RIGHTS = (
    "can_be_edited",
    "is_anonymous",
    "can_manage_chat",
    "can_delete_messages",
    "can_manage_video_chats",
    "can_restrict_members",
    "can_promote_members",
    "can_change_info",
    "can_invite_users",
    "can_post_stories",
    "can_edit_stories",
    "can_delete_stories",
    "can_send_welcome_messages",
)


def membership(account, status):
    details = {
        "creator": {"is_anonymous": False},
        "administrator": dict.fromkeys(_ADMIN_RIGHTS, False),
        "kicked": {"until_date": 0},
    }
    return {"status": status, "user": account, **details.get(status, {})}


def _now():
    return int(time.time())


def _typed(text, text_field="text", entities_field="entities"):
    if text is None:
        return {}
    entities = recognise_entities(text)
    return {text_field: text} | ({entities_field: entities} if entities else {})


@dataclass(eq=False)
class Message:
    """A message from the bot, as its recipient sees it now."""

    chat: "Chat" = field(repr=False)
    id: int
    text: str
    entities: list = field(repr=False)
    keyboard: list = field(repr=False)
    preview: dict = field(repr=False)
    attachment: dict = field(default_factory=dict, repr=False)
    file: bytes | None = field(default=None, repr=False)
    deleted: bool = False
    too_old: bool = field(default=False, repr=False)
    date: int = field(default_factory=_now, repr=False)

    @property
    def buttons(self):
        return [button["text"] for row in self.keyboard for button in row]

    @property
    def links(self):
        return [entity["url"] for entity in self.entities if entity["type"] == "text_link"]

    @property
    def preview_url(self):
        if self.attachment or self.preview.get("is_disabled"):
            return None
        return self.preview.get("url") or next(iter(self.links), None)

    def as_json(self):
        names = ("caption", "caption_entities") if self.attachment else ("text", "entities")
        content = dict(zip(names, (self.text, self.entities), strict=True))
        content["reply_markup"] = self.keyboard and {"inline_keyboard": self.keyboard}
        return {
            "message_id": self.id,
            "date": self.date,
            "chat": self.chat.as_json(),
            "from": self.chat.telegram.account,
            **self.attachment,
            **{name: value for name, value in content.items() if value},
        }


@dataclass(eq=False)
class Query:
    """A button press."""

    telegram: object = field(repr=False)
    id: str
    text: str | None = None

    async def answer(self, timeout=TIMEOUT):
        await self.telegram.until(lambda: self.text is not None, timeout)
        return self.text


class Chat:
    def __init__(self, telegram, chat_id, **description):
        self.telegram = telegram
        self.id = chat_id
        self.messages = []
        self.unread = []
        self.written_at = 0.0
        """When the bot last sent or edited a message here, by `time.perf_counter`."""
        self.incoming = {}
        self.message_ids = count(1)
        self.bot_status = "left"
        self._description = {name: value for name, value in description.items() if value}

    def as_json(self):
        return {"id": self.id, **self._description}

    async def next_message(self, timeout=TIMEOUT):
        await self.telegram.until(lambda: self.unread, timeout)
        return self.unread.pop(0)

    def _compose(self, **content):
        message_id = next(self.message_ids)
        message = {"message_id": message_id, "date": _now(), "chat": self.as_json(), **content}
        self.incoming[message_id] = message
        return message

    def change_bot_status(self, status, by):
        old, self.bot_status = self.bot_status, status
        self.telegram.queue(
            my_chat_member={
                "chat": self.as_json(),
                "from": by,
                "date": _now(),
                "old_chat_member": membership(self.telegram.account, old),
                "new_chat_member": membership(self.telegram.account, status),
            }
        )


class User(Chat):
    """A person, and their private chat with the bot."""

    def __init__(self, telegram, user_id, language, name):
        super().__init__(telegram, user_id, type="private", first_name=name)
        self.account = {"id": user_id, "is_bot": False, "first_name": name}
        if language:
            self.account["language_code"] = language
        self._reactions = {}

    def check_access(self):
        if self.bot_status == "left":
            raise ApiError(403, "Forbidden: bot can't initiate conversation with a user")
        if self.bot_status == "kicked":
            raise ApiError(403, "Forbidden: bot was blocked by the user")

    async def send(self, text, **fields):
        """Type a message. `fields` are further raw ones, such as `forward_origin`."""
        assert self.bot_status != "kicked", "a person who blocked the bot cannot write to it"
        self.bot_status = "member"
        self.telegram.queue(message=self._compose(**{"from": self.account} | _typed(text) | fields))

    async def send_document(self, name, content):
        content = content.encode() if isinstance(content, str) else content
        await self.send(None, document=self.telegram.store(content) | {"file_name": name})

    async def send_sticker(self):
        look = {"type": "regular", "width": 1, "height": 1, "is_animated": False, "is_video": False}
        await self.send(None, sticker=self.telegram.store(b"sticker") | look)

    async def press(self, message, label_substring, too_old=False):
        """Press the button with exactly this label, or else the first that contains it."""
        buttons = [b for row in message.keyboard for b in row if label_substring in b["text"]]
        assert buttons, f"no {label_substring!r} among {message.buttons} under {message.text!r}"
        button = min(buttons, key=lambda button: button["text"] != label_substring)
        return await self.press_data(message, button["callback_data"], too_old)

    async def press_data(self, message, data, too_old=False):
        message.too_old |= too_old
        shown = message.as_json()
        if message.too_old:
            shown = {"chat": shown["chat"], "message_id": message.id, "date": 0}
        query = Query(self.telegram, str(len(self.telegram.queries) + 1))
        self.telegram.queries[query.id] = query
        self.telegram.queue(
            callback_query={
                "id": query.id,
                "from": self.account,
                "chat_instance": str(message.chat.id),
                "message": shown,
                "data": data,
            }
        )
        return query

    async def react(self, message, *emoji):
        old = self._reactions.get(message, [])
        new = self._reactions[message] = [{"type": "emoji", "emoji": one} for one in emoji]
        self.telegram.queue(
            message_reaction={
                "chat": message.chat.as_json(),
                "message_id": message.id,
                "user": self.account,
                "date": _now(),
                "old_reaction": old,
                "new_reaction": new,
            }
        )

    async def block(self):
        self.change_bot_status("kicked", self.account)

    async def unblock(self):
        self.change_bot_status("member", self.account)


class SharedChat(Chat):
    def __init__(self, telegram, chat_id, **description):
        super().__init__(telegram, chat_id, **description)
        self.members = {}

    @property
    def has_bot(self):
        return self.bot_status in {"member", "administrator"}

    def check_access(self):
        if not self.has_bot:
            how = "was kicked from" if self.bot_status == "kicked" else "is not a member of"
            raise ApiError(403, f"Forbidden: bot {how} the {self.as_json()['type']} chat")

    def memberships(self):
        people = [membership(user.account, status) for user, status in self.members.items()]
        return [*people, membership(self.telegram.account, self.bot_status)]


class Group(SharedChat):
    def __init__(self, telegram, chat_id, title):
        super().__init__(telegram, chat_id, type="supergroup", title=title)

    async def add_bot(self, by):
        self.members.setdefault(by, "member")
        self.change_bot_status("member", by.account)

    async def send(self, user, text):
        self.members.setdefault(user, "member")
        message = self._compose(**{"from": user.account}, **_typed(text))
        if self.has_bot:
            self.telegram.queue(message=message)


class Channel(SharedChat):
    def __init__(self, telegram, chat_id, title, owner, username):
        super().__init__(telegram, chat_id, type="channel", title=title, username=username)
        self.owner = owner
        self.members[owner] = "creator"

    async def add_bot(self, by=None):
        by = by or self.owner
        self.members.setdefault(by, "administrator")
        self.change_bot_status("administrator", by.account)

    async def remove_bot(self):
        self.change_bot_status("kicked", self.owner.account)

    async def post(self, text, media_group_id=None, photo=False):
        content = self._worded(text, photo)
        if photo:
            content["photo"] = [self.telegram.store(b"photo") | {"width": 1, "height": 1}]
        if media_group_id:
            content["media_group_id"] = str(media_group_id)
        post = self._compose(sender_chat=self.as_json(), **content)
        if self.has_bot:
            self.telegram.queue(channel_post=post)
        return post["message_id"]

    async def post_rich(self, *blocks):
        post = self._compose(sender_chat=self.as_json(), rich_message={"blocks": blocks})
        self.telegram.queue(channel_post=post)

    async def edit(self, message_id, text):
        old = self.incoming[message_id]
        kept = old.keys() - {"text", "entities", "caption", "caption_entities"}
        post = {name: old[name] for name in kept} | self._worded(text, "photo" in old)
        self.incoming[message_id] = post
        if self.has_bot:
            self.telegram.queue(edited_channel_post=post | {"edit_date": _now()})

    @staticmethod
    def _worded(text, photo):
        return _typed(text, "caption", "caption_entities") if photo else _typed(text)
