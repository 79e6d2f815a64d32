"""aiogram asks pydantic for `Response[T]` at every answer, and pydantic holds that class only
weakly. After each collection of garbage it would be built anew, which takes a tenth of a second."""

from functools import cache
from typing import Any

from aiogram import Bot
from aiogram.client.session.middlewares.base import NextRequestMiddlewareType
from aiogram.methods import Response, TelegramMethod
from aiogram.methods.base import TelegramType


@cache
def _model_of(returning: Any) -> object:
    return Response[returning]


async def keep_response_models(
    make_request: NextRequestMiddlewareType[TelegramType],
    bot: Bot,
    method: TelegramMethod[TelegramType],
) -> Response[TelegramType]:
    _model_of(method.__returning__)
    return await make_request(bot, method)
