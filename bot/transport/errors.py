"""Sorts the failures of a call to Telegram by what the caller may do about them.

`TelegramRetryAfter` means that it was not carried out, and may be made again. After
`TelegramNetworkError`, nobody knows.
"""

import logging
from asyncio import IncompleteReadError
from http import HTTPStatus

from aiogram import Bot
from aiogram.client.session.aiohttp import AiohttpSession
from aiogram.client.session.middlewares.base import NextRequestMiddlewareType
from aiogram.exceptions import (
    ClientDecodeError,
    TelegramAPIError,
    TelegramConflictError,
    TelegramNetworkError,
    TelegramNotFound,
    TelegramRetryAfter,
    TelegramServerError,
    TelegramUnauthorizedError,
)
from aiogram.methods import Response, TelegramMethod
from aiogram.methods.base import TelegramType
from aiohttp import ClientConnectorError
from aiohttp_socks import ProxyConnectionError, ProxyError, ProxyTimeoutError

log = logging.getLogger(__name__)

REFUSAL_SECONDS = 3
# The last is a proxy that hangs up in the middle of its greeting.
_PROXY_FAULTS = (ProxyConnectionError, ProxyError, ProxyTimeoutError, IncompleteReadError)
# aiogram raises the last two on bytes that are no text, and on an error without a description.
_GARBAGE = (ClientDecodeError, UnicodeDecodeError, TypeError)
_REFUSALS = (
    TelegramUnauthorizedError,
    TelegramNotFound,
    TelegramConflictError,
    TelegramServerError,
)
_NONSENSE = "The answer is not the Bot API's"


class TelegramSession(AiohttpSession):
    """Goes by the status where Telegram's front end answers in its place, with a page of HTML."""

    def check_response(
        self, bot: Bot, method: TelegramMethod[TelegramType], status_code: int, content: str
    ) -> Response[TelegramType]:
        if status_code == HTTPStatus.GATEWAY_TIMEOUT:
            raise TelegramNetworkError(method, "Telegram timed out (HTTP 504)")
        if status_code >= HTTPStatus.INTERNAL_SERVER_ERROR:
            raise TelegramServerError(method, f"Telegram is failing (HTTP {status_code})")
        return super().check_response(bot, method, status_code, content)


async def network_faults(
    make_request: NextRequestMiddlewareType[TelegramType],
    bot: Bot,
    method: TelegramMethod[TelegramType],
) -> Response[TelegramType]:
    """aiogram lets a proxy's errors and garbage through. They are network errors like any other."""
    try:
        result = await make_request(bot, method)
    except _PROXY_FAULTS as error:
        raise TelegramNetworkError(method, f"The proxy failed: {error}") from error
    except _GARBAGE as error:  # Without its words, which may quote a reader's message.
        raise TelegramNetworkError(method, f"{_NONSENSE} ({type(error).__name__})") from None
    if result is None:
        raise TelegramNetworkError(method, f"{_NONSENSE} (no result)")
    return result


async def refusals(
    make_request: NextRequestMiddlewareType[TelegramType],
    bot: Bot,
    method: TelegramMethod[TelegramType],
) -> Response[TelegramType]:
    """A call to a chat that was turned away, through no fault of its own, can wait as for a 429."""
    try:
        return await make_request(bot, method)
    except TelegramAPIError as error:
        if getattr(method, "chat_id", None) is None or not _was_turned_away(error):
            raise
        log.warning("Telegram did not take a call to %s: %s", method.__api_method__, error)
        raise TelegramRetryAfter(method, error.message, REFUSAL_SECONDS) from error


def _was_turned_away(error: TelegramAPIError) -> bool:
    return (
        isinstance(error, _REFUSALS)
        or type(error) is TelegramAPIError  # Such as a 429 that names no time.
        or isinstance(error.__cause__, (ClientConnectorError, *_PROXY_FAULTS))
    )
