from asyncio import IncompleteReadError

from aiogram import Bot
from aiogram.client.session.middlewares.base import NextRequestMiddlewareType
from aiogram.exceptions import TelegramNetworkError
from aiogram.methods import Response, TelegramMethod
from aiogram.methods.base import TelegramType
from aiohttp_socks import ProxyConnectionError, ProxyError, ProxyTimeoutError

PROXY_FAULTS = (ProxyConnectionError, ProxyError, ProxyTimeoutError, IncompleteReadError)
"""The last is a proxy that hangs up in the middle of its greeting."""


async def proxy_faults(
    make_request: NextRequestMiddlewareType[TelegramType],
    bot: Bot,
    method: TelegramMethod[TelegramType],
) -> Response[TelegramType]:
    """aiogram lets a proxy's errors through, and they are network errors like any other."""
    try:
        return await make_request(bot, method)
    except PROXY_FAULTS as error:
        raise TelegramNetworkError(method, f"WINNOW_TELEGRAM_PROXY failed: {error}") from error
