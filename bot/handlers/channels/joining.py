"""A channel becomes a source in three steps: the bot is added, the channel's owner agrees, and
an admin approves. Telegram's terms allow its posts to be ranked only with that consent."""

from aiogram import Bot, F, Router
from aiogram.enums import ChatMemberStatus, ChatType
from aiogram.filters import MagicData
from aiogram.types import CallbackQuery, ChatMemberUpdated

from bot.context import ReaderContext
from bot.ui.callback_data import ChannelApproval, ChannelConsent
from bot.ui.layout import NAME_UNITS, button, keyboard, trim
from bot.ui.screens import Screen, if_possible
from bot.ui.translator import Translations, Translator, language_of
from winnow.db.content.channels import Channel
from winnow.services.channels import ChannelService

GONE = {ChatMemberStatus.LEFT, ChatMemberStatus.KICKED}


def register(router: Router) -> None:
    in_channel = F.chat.type == ChatType.CHANNEL
    router.my_chat_member.register(on_removed, in_channel, F.new_chat_member.status.in_(GONE))
    router.my_chat_member.register(on_added, in_channel)
    # A channel's owner need not be a reader.
    router.callback_query.register(on_consent, ChannelConsent.filter())
    router.callback_query.register(on_review, ChannelApproval.filter(), MagicData(F.is_admin))


def consent_screen(channel: Channel, t: Translator) -> Screen:
    choices = [
        button(t(label), ChannelConsent(source=channel.source_id, agreed=agreed))
        for label, agreed in (("button-agree", True), ("button-decline", False))
    ]
    return Screen(t("channel-consent", name=_name(channel)), keyboard(choices))


def approval_screen(channel: Channel, t: Translator) -> Screen:
    choices = [
        button(t(label), ChannelApproval(source=channel.source_id, approved=approved))
        for label, approved in (("button-approve", True), ("button-decline", False))
    ]
    return Screen(t("channel-request", name=_name(channel)), keyboard(choices))


async def on_added(
    change: ChatMemberUpdated, bot: Bot, channels: ChannelService, texts: Translations
) -> None:
    # Any of a channel's admins can add a bot, but only its owner can consent.
    staff = await bot.get_chat_administrators(change.chat.id)
    owner = next((one.user for one in staff if one.status == ChatMemberStatus.CREATOR), None)
    if owner is None:
        await if_possible(bot.leave_chat(change.chat.id))
        return
    channel, known = await channels.register(change.chat.id, change.chat.title or "", owner.id)
    if not channel.is_agreed:
        code = change.from_user.language_code if change.from_user.id == owner.id else None
        t = texts[known.language if known else language_of(code)]
        # An owner who has never opened the bot is asked at their /start.
        await if_possible(consent_screen(channel, t).send(bot, owner.id))


async def on_removed(change: ChatMemberUpdated, channels: ChannelService) -> None:
    await channels.erase(change.chat.id)


async def on_consent(
    tap: CallbackQuery,
    callback_data: ChannelConsent,
    bot: Bot,
    t: Translator,
    channels: ChannelService,
) -> None:
    channel = await channels.consent(callback_data.source, tap.from_user.id, callback_data.agreed)
    if channel is None:
        await if_possible(tap.answer(t("button-expired")))
        return
    if not callback_data.agreed:
        await if_possible(bot.leave_chat(channel.chat_id))
    outcome = "channel-agreed" if callback_data.agreed else "channel-declined"
    await Screen(t(outcome, name=_name(channel))).replace(bot, tap)


async def on_review(
    tap: CallbackQuery,
    callback_data: ChannelApproval,
    ctx: ReaderContext,
    texts: Translations,
    channels: ChannelService,
) -> None:
    bot, t = ctx.bot, ctx.t
    if not (reviewed := await channels.review(callback_data.source, callback_data.approved)):
        await ctx.answer_tap(t("button-expired"))
        return
    channel, owner = reviewed
    if not callback_data.approved:
        await if_possible(bot.leave_chat(channel.chat_id))
    outcome = "channel-approved" if callback_data.approved else "channel-declined"
    await Screen(t(outcome, name=_name(channel))).replace(bot, tap)
    if channel.owner_telegram_id != tap.from_user.id:
        text = (texts[owner.language] if owner else t)(outcome, name=_name(channel))
        await if_possible(bot.send_message(channel.owner_telegram_id, text))


def _name(channel: Channel) -> str:
    return trim(channel.title, NAME_UNITS)
