from aiogram import Bot, F, Router
from aiogram.enums import ChatMemberStatus, ChatType
from aiogram.types import ChatMemberUpdated, Message

from bot.ui.screens import if_possible
from bot.ui.translator import Translator
from winnow.db.database import Database
from winnow.db.operations import groups


def groups_router() -> Router:
    router = Router()
    in_group = F.chat.type.in_({ChatType.GROUP, ChatType.SUPERGROUP})
    is_present = F.new_chat_member.status.not_in({ChatMemberStatus.LEFT, ChatMemberStatus.KICKED})
    router.message.register(explain_once, in_group)
    router.my_chat_member.register(explain_once, in_group, is_present)
    return router


async def explain_once(
    event: Message | ChatMemberUpdated, bot: Bot, t: Translator, database: Database
) -> None:
    async with database.transaction() as tx:
        is_first = await groups.is_first_visit(tx, event.chat.id)
    if is_first:
        text = t("private-only", username=(await bot.me()).username or "")
        await if_possible(bot.send_message(event.chat.id, text))
