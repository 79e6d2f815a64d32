"""A channel becomes a source in three steps: the bot is added, the channel's owner agrees, and
an admin approves. Telegram's terms allow its posts to be ranked only with that consent."""

from aiogram import Bot, F, Router
from aiogram.enums import ChatMemberStatus, ChatType
from aiogram.filters import MagicData
from aiogram.types import CallbackQuery, ChatMemberUpdated

from bot.middleware.access import Access
from bot.ui.callback_data import ChannelConsent, ChannelVerdict
from bot.ui.layout import NAME_UNITS, button, keyboard, trim
from bot.ui.screens import Screen, if_possible
from bot.ui.translator import Translations, Translator, language_of
from winnow.db.accounts import readers
from winnow.db.content import channels, sources
from winnow.db.content.channels import Channel
from winnow.db.database import Database
from winnow.db.operations.outbox import NoticeKind
from winnow.domain.sources import Visibility
from winnow.ingest.parse.text import clean_text

GONE = {ChatMemberStatus.LEFT, ChatMemberStatus.KICKED}


def joining_router() -> Router:
    router = Router()
    in_channel = F.chat.type == ChatType.CHANNEL
    router.my_chat_member.register(on_removed, in_channel, F.new_chat_member.status.in_(GONE))
    router.my_chat_member.register(on_added, in_channel)
    # A channel's owner need not be a reader.
    router.callback_query.register(on_consent, ChannelConsent.filter())
    router.callback_query.register(on_verdict, ChannelVerdict.filter(), MagicData(F.is_admin))
    return router


def consent_screen(channel: Channel, t: Translator) -> Screen:
    choices = [
        button(t(label), ChannelConsent(source=channel.source_id, agreed=agreed))
        for label, agreed in (("button-agree", True), ("button-decline", False))
    ]
    return Screen(t("channel-consent", name=_name(channel)), keyboard(choices))


def approval_screen(channel: Channel, t: Translator) -> Screen:
    choices = [
        button(t(label), ChannelVerdict(source=channel.source_id, approved=approved))
        for label, approved in (("button-approve", True), ("button-decline", False))
    ]
    return Screen(t("channel-request", name=_name(channel)), keyboard(choices))


async def disconnect(bot: Bot, database: Database, channel: Channel) -> None:
    async with database.transaction() as tx:
        await channels.erase(tx, channel.source_id)
    await if_possible(bot.leave_chat(channel.chat_id))


async def on_added(
    change: ChatMemberUpdated, bot: Bot, database: Database, texts: Translations
) -> None:
    # Any of a channel's admins can add a bot, but only its owner can consent.
    staff = await bot.get_chat_administrators(change.chat.id)
    owner = next((one.user for one in staff if one.status == ChatMemberStatus.CREATOR), None)
    if owner is None:
        await if_possible(bot.leave_chat(change.chat.id))
        return
    async with database.transaction() as tx:
        channel = await channels.in_chat(tx, change.chat.id) or await channels.create(
            tx, change.chat.id, clean_text(change.chat.title or ""), owner.id
        )
        known = await readers.find(tx, owner.id)
    if not channel.is_agreed:
        code = change.from_user.language_code if change.from_user.id == owner.id else None
        t = texts[known.language if known else language_of(code)]
        # An owner who has never opened the bot is asked at their /start.
        await if_possible(consent_screen(channel, t).send(bot, owner.id))


async def on_removed(change: ChatMemberUpdated, database: Database) -> None:
    async with database.transaction() as tx:
        if channel := await channels.in_chat(tx, change.chat.id):
            await channels.erase(tx, channel.source_id)


async def on_consent(
    tap: CallbackQuery,
    callback_data: ChannelConsent,
    bot: Bot,
    t: Translator,
    access: Access,
    database: Database,
) -> None:
    async with database.transaction() as tx:
        channel = await channels.of_source(tx, callback_data.source)
    if channel is None or channel.owner_telegram_id != tap.from_user.id:
        await if_possible(tap.answer(t("button-expired")))
        return
    if not callback_data.agreed:
        await disconnect(bot, database, channel)
    elif not channel.is_agreed:
        async with database.transaction() as tx:
            await channels.record_consent(tx, channel.source_id, access.clock())
            await access.tell_admins(tx, NoticeKind.CHANNEL_REQUEST, source_id=channel.source_id)
    outcome = "channel-agreed" if callback_data.agreed else "channel-declined"
    await Screen(t(outcome, name=_name(channel))).replace(bot, tap)


async def on_verdict(
    tap: CallbackQuery,
    callback_data: ChannelVerdict,
    bot: Bot,
    t: Translator,
    texts: Translations,
    database: Database,
) -> None:
    async with database.transaction() as tx:
        channel = await channels.of_source(tx, callback_data.source)
        owner = await readers.find(tx, channel.owner_telegram_id) if channel else None
    # Another admin may have decided already.
    if channel is None or not channel.is_agreed or channel.is_approved:
        await if_possible(tap.answer(t("button-expired")))
        return
    if callback_data.approved:
        async with database.transaction() as tx:
            await sources.set_audience(tx, channel.source_id, Visibility.EVERYONE)
    else:
        await disconnect(bot, database, channel)
    outcome = "channel-approved" if callback_data.approved else "channel-declined"
    await Screen(t(outcome, name=_name(channel))).replace(bot, tap)
    if channel.owner_telegram_id != tap.from_user.id:
        text = (texts[owner.language] if owner else t)(outcome, name=_name(channel))
        await if_possible(bot.send_message(channel.owner_telegram_id, text))


def _name(channel: Channel) -> str:
    return trim(channel.title, NAME_UNITS)
