from aiogram import Bot, F, Router
from aiogram.enums import ChatType
from aiogram.types import ChatMemberUpdated, Message

from bot.handlers.channels.joining import GONE
from bot.ui.screens import if_possible
from bot.ui.translator import Translator
from winnow.services.conversation import ConversationService


def register(router: Router) -> None:
    in_group = F.chat.type.in_({ChatType.GROUP, ChatType.SUPERGROUP})
    is_present = F.new_chat_member.status.not_in(GONE)
    router.message.register(explain_once, in_group)
    router.my_chat_member.register(explain_once, in_group, is_present)


async def explain_once(
    event: Message | ChatMemberUpdated, bot: Bot, t: Translator, conversation: ConversationService
) -> None:
    if await conversation.is_first_visit(event.chat.id):
        text = t("private-only", username=(await bot.me()).username or "")
        await if_possible(bot.send_message(event.chat.id, text))
