from aiogram import Bot
from aiogram.client.session.middlewares.base import NextRequestMiddlewareType
from aiogram.exceptions import TelegramNetworkError
from aiogram.methods import Response, TelegramMethod
from aiogram.methods.base import TelegramType
from aiohttp_socks import ProxyConnectionError, ProxyError, ProxyTimeoutError


async def proxy_faults(
    make_request: NextRequestMiddlewareType[TelegramType],
    bot: Bot,
    method: TelegramMethod[TelegramType],
) -> Response[TelegramType]:
    """aiogram lets a proxy's errors through, and they are network errors like any other."""
    try:
        return await make_request(bot, method)
    except (ProxyConnectionError, ProxyError, ProxyTimeoutError) as error:
        raise TelegramNetworkError(method, f"WINNOW_TELEGRAM_PROXY failed: {error}") from None
