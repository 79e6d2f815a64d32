"""The Bot API methods of the fake Telegram. Each takes a request's parameters as they came."""

import time
from typing import NamedTuple

from tests.support.telegram import rules
from tests.support.telegram.chats import Message, SharedChat, membership
from tests.support.telegram.rules import ApiError, require

_NOT_MODIFIED = (
    "message is not modified: specified new message content and reply markup are exactly the same"
    " as a current content and reply markup of the message"
)
_GIFTS = (
    "unlimited_gifts",
    "limited_gifts",
    "unique_gifts",
    "premium_subscription",
    "gifts_from_channels",
)


class Upload(NamedTuple):
    name: str
    content: bytes


def get_me(telegram, params):
    return telegram.account


def get_webhook_info(telegram, params):
    waiting = {"has_custom_certificate": False, "pending_update_count": len(telegram.unconfirmed)}
    trouble = {"last_error_message": error} if (error := telegram.webhook.last_error) else {}
    return {"url": telegram.webhook_url or "", **waiting, **trouble}


def delete_webhook(telegram, params):
    telegram.webhook_url = None
    if params.get("drop_pending_updates"):
        telegram.unconfirmed.clear()
    return True


def send_message(telegram, params):
    chat = _open_chat(telegram, params)
    text, entities = params.get("text", ""), params.get("entities", [])
    rules.check_text(text, entities)
    return _deliver(chat, params, text, entities)


def send_document(telegram, params):
    upload = params.get("document")
    require(isinstance(upload, Upload), "wrong file identifier/HTTP URL specified")
    document = telegram.store(upload.content) | {"file_name": upload.name}
    return _send_file(telegram, params, upload, {"document": document})


def send_photo(telegram, params):
    upload = params.get("photo")
    require(isinstance(upload, Upload), "failed to get HTTP URL content")
    require(len(upload.content) <= rules.MAX_PHOTO_BYTES, "file is too big")
    photo = telegram.store(upload.content) | {"width": 1, "height": 1}
    return _send_file(telegram, params, upload, {"photo": [photo]})


def send_chat_action(telegram, params):
    _open_chat(telegram, params)
    return True


def edit_message_text(telegram, params):
    message = _editable(telegram, params)
    require(not message.attachment, "there is no text in the message to edit")
    text, entities = params.get("text", ""), params.get("entities", [])
    rules.check_text(text, entities)
    new = (text, entities, _keyboard(params), params.get("link_preview_options", {}))
    require(
        new != (message.text, message.entities, message.keyboard, message.preview), _NOT_MODIFIED
    )
    message.text, message.entities, message.keyboard, message.preview = new
    return message.as_json()


def edit_message_reply_markup(telegram, params):
    message = _editable(telegram, params)
    keyboard = _keyboard(params)
    require(keyboard != message.keyboard, _NOT_MODIFIED)
    message.keyboard = keyboard
    return message.as_json()


def delete_message(telegram, params):
    chat = _open_chat(telegram, params)
    if chat.incoming.pop(params["message_id"], None) is None:
        message = _own_message(chat, params)
        require(message, "message to delete not found")
        require(not message.too_old, "message can't be deleted for everyone")
        message.deleted = True
    return True


def answer_callback_query(telegram, params):
    query = telegram.queries.get(params["callback_query_id"])
    require(
        query and query.text is None,
        "query is too old and response timeout expired or query ID is invalid",
    )
    text = params.get("text", "")
    require(len(text) <= rules.MAX_ANSWER, "MESSAGE_TOO_LONG")
    query.text = text
    return True


def set_my_commands(telegram, params):
    rules.check_commands(params["commands"], params.get("language_code", ""))
    telegram.menus[_menu_key(telegram, params)] = params["commands"]
    return True


def delete_my_commands(telegram, params):
    telegram.menus.pop(_menu_key(telegram, params), None)
    return True


def get_file(telegram, params):
    file_id = params["file_id"]
    require(file_id in telegram.files, "invalid file_id")
    size = len(telegram.files[file_id])
    require(size <= rules.MAX_DOWNLOAD_BYTES, "file is too big")
    return {"file_id": file_id, "file_unique_id": file_id, "file_size": size, "file_path": file_id}


def get_chat(telegram, params):
    chat = _known_chat(telegram, params["chat_id"])
    if isinstance(chat, SharedChat) and "username" not in chat.as_json():
        chat.check_access()
    gifts = dict.fromkeys(_GIFTS, False)
    extras = {"accent_color_id": 0, "max_reaction_count": 11, "accepted_gift_types": gifts}
    return chat.as_json() | extras


def get_chat_administrators(telegram, params):
    members = _joined_chat(telegram, params).memberships()
    return [member for member in members if member["status"] in {"creator", "administrator"}]


def get_chat_member(telegram, params):
    for member in _joined_chat(telegram, params).memberships():
        if member["user"]["id"] == params["user_id"]:
            return member
    if params["user_id"] not in telegram.chats:
        raise ApiError(400, "Bad Request: user not found")
    return membership(telegram.chats[params["user_id"]].account, "left")


def leave_chat(telegram, params):
    _joined_chat(telegram, params).change_bot_status("left", telegram.account)
    return True


METHODS = {
    "getMe": get_me,
    "getWebhookInfo": get_webhook_info,
    "deleteWebhook": delete_webhook,
    "sendMessage": send_message,
    "sendDocument": send_document,
    "sendPhoto": send_photo,
    "sendChatAction": send_chat_action,
    "editMessageText": edit_message_text,
    "editMessageReplyMarkup": edit_message_reply_markup,
    "deleteMessage": delete_message,
    "answerCallbackQuery": answer_callback_query,
    "setMyCommands": set_my_commands,
    "deleteMyCommands": delete_my_commands,
    "getFile": get_file,
    "getChat": get_chat,
    "getChatAdministrators": get_chat_administrators,
    "getChatMember": get_chat_member,
    "leaveChat": leave_chat,
}


def _known_chat(telegram, reference):
    # Asking is the only way to learn whether a chat exists, so a miss breaks no rule.
    chat = telegram.find_chat(reference)
    if chat is None or (chat.id > 0 and chat.bot_status == "left"):
        raise ApiError(400, "Bad Request: chat not found")
    return chat


def _open_chat(telegram, params):
    chat = telegram.find_chat(params.get("chat_id"))
    require(chat, "chat not found")
    chat.check_access()
    chat.written_at = time.perf_counter()
    return chat


def _joined_chat(telegram, params):
    chat = _known_chat(telegram, params["chat_id"])
    require(isinstance(chat, SharedChat), "method is available only for groups and channels")
    chat.check_access()
    return chat


def _keyboard(params):
    rows = [row for row in params.get("reply_markup", {}).get("inline_keyboard", []) if row]
    rules.check_keyboard(rows)
    return rows


def _send_file(telegram, params, upload, attachment):
    chat = _open_chat(telegram, params)
    require(upload.content, "file must be non-empty")
    caption, entities = params.get("caption", ""), params.get("caption_entities", [])
    rules.check_caption(caption, entities)
    return _deliver(chat, params, caption, entities, attachment=attachment, file=upload.content)


def _deliver(chat, params, text, entities, **file):
    keyboard, preview = _keyboard(params), params.get("link_preview_options", {})
    message = Message(chat, next(chat.message_ids), text, entities, keyboard, preview, **file)
    chat.messages.append(message)
    chat.unread.append(message)
    return message.as_json()


def _own_message(chat, params):
    return next((m for m in chat.messages if m.id == params["message_id"] and not m.deleted), None)


def _editable(telegram, params):
    message = _own_message(_open_chat(telegram, params), params)
    require(message, "message to edit not found")
    require(not message.too_old, "message can't be edited")
    return message


def _menu_key(telegram, params):
    scope = params.get("scope", {"type": "default"})
    chat_id = _known_chat(telegram, scope["chat_id"]).id if "chat_id" in scope else None
    return scope["type"], chat_id, params.get("language_code", "")
