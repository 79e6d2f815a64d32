"""A webhook that stores each update before it answers. Any number of processes may serve it."""

import asyncio
import json
import logging
from functools import partial
from hmac import compare_digest
from http import HTTPStatus

from aiogram import Bot
from aiogram.exceptions import TelegramBadRequest
from pydantic import TypeAdapter
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route

from bot.transport.chat_queues import ChatQueues, RawUpdate
from bot.transport.receiving import Receiver
from winnow.db.database import Database
from winnow.db.errors import cause_of, is_transient
from winnow.db.operations import webhooks
from winnow.domain.errors import WinnowError

log = logging.getLogger(__name__)

CHECK_SECONDS = 30
MOST_BYTES = 2**20
_SECRET_HEADER = "X-Telegram-Bot-Api-Secret-Token"
_UPDATE = TypeAdapter(RawUpdate)


class Webhook(Receiver):
    """Receives updates as Telegram's HTTP requests."""

    is_exclusive = False

    def __init__(self, bot: Bot, database: Database, url: str, secret: str) -> None:
        super().__init__(bot, database)
        self._url = url
        self.secret = secret
        self._queues: ChatQueues | None = None

    def route(self) -> Route:
        """At any path, since a proxy may rewrite it. It is the secret that proves the sender."""
        return Route("/{path:path}", self._answer, methods=["POST"], max_body_size=MOST_BYTES)

    async def run(self, queues: ChatQueues, update_types: list[str]) -> None:
        self._queues = queues
        try:
            await self._retry(partial(self._register, update_types))
            while True:
                await asyncio.sleep(CHECK_SECONDS)
                await self._retry(partial(self._check, update_types))
        finally:
            self._queues = None

    async def _register(self, update_types: list[str]) -> None:
        async with self._database.transaction() as tx:
            await webhooks.remember(tx, self._url)
        try:
            await self._bot.set_webhook(
                self._url, allowed_updates=update_types, secret_token=self.secret
            )
        except TelegramBadRequest as error:
            raise WinnowError(f"Telegram refuses WINNOW_WEBHOOK_URL: {error.message}") from None

    async def _check(self, update_types: list[str]) -> None:
        """Nothing else would tell of a revoked token, a lost webhook or a broken proxy."""
        info = await self._bot.get_webhook_info()
        if not info.url:
            log.warning("Something has deleted the webhook, so it is set again")
            await self._register(update_types)
        elif info.url != self._url:
            raise WinnowError("Another program has set its own webhook for this bot's token.")
        elif info.last_error_message and info.pending_update_count:
            log.warning(
                "%d updates wait at Telegram, whose last trouble with the webhook was: %s",
                info.pending_update_count,
                info.last_error_message,
            )

    async def _answer(self, request: Request) -> Response:
        return Response(status_code=await self._accept(request))

    async def _accept(self, request: Request) -> HTTPStatus:
        offered = request.headers.get(_SECRET_HEADER, "")
        if not compare_digest(offered.encode(), self.secret.encode()):
            return HTTPStatus.UNAUTHORIZED
        try:
            update = _UPDATE.validate_python(json.loads(await request.body()))
        except (ValueError, RecursionError, ClientDisconnect):
            return HTTPStatus.BAD_REQUEST
        if self._queues is None:
            return HTTPStatus.SERVICE_UNAVAILABLE
        try:
            await self._queues.receive([update])
        except Exception as error:
            if not is_transient(error):
                raise
            log.warning("An update stays with Telegram, since Postgres fails: %s", cause_of(error))
            return HTTPStatus.SERVICE_UNAVAILABLE
        return HTTPStatus.OK
