"""How the fake Telegram delivers to a webhook, and the operator's load balancer in front of it."""

import asyncio
import re
from itertools import count
from urllib.parse import urlsplit

import aiohttp

from tests.support.telegram.rules import ApiError, require

SECRET_HEADER = "X-Telegram-Bot-Api-Secret-Token"
RETRY_SECONDS = 0.05


class Webhook:
    """Posts each chat's updates one at a time, each until it gets a 2xx. The webhook's own host is
    never contacted: requests go in turn to the loopback ports in `telegram.balanced_ports`."""

    def __init__(self, telegram):
        self.last_error = None
        self._telegram = telegram
        self._headers = {}
        self._turns = count()
        self._couriers = {}
        self._client = aiohttp.ClientSession()

    def configure(self, params):
        url, secret = urlsplit(params["url"]), params.get("secret_token")
        if url.scheme != "https" or url.port not in (None, 443, 80, 88, 8443):
            raise ApiError(400, "Bad Request: bad webhook: An HTTPS URL must be provided")
        require(
            secret is None or re.fullmatch("[A-Za-z0-9_-]{1,256}", secret),
            "secret token contains unallowed characters",
        )
        self._headers = {SECRET_HEADER: secret} if secret else {}

    def offer(self, updates):
        for update in updates:
            (event,) = (body for name, body in update.items() if name != "update_id")
            if (chat_id := (event.get("chat") or event["from"])["id"]) not in self._couriers:
                self._couriers[chat_id] = asyncio.create_task(self._deliver(chat_id, update))

    async def close(self):
        for courier in self._couriers.values():
            courier.cancel()
        await asyncio.gather(*self._couriers.values(), return_exceptions=True)
        await self._client.close()

    async def _deliver(self, chat_id, update):
        is_confirmed = await self._post(update)
        if not is_confirmed:
            await asyncio.sleep(RETRY_SECONDS)
        del self._couriers[chat_id]
        self._telegram.posted(update, is_confirmed)

    async def _post(self, update):
        ports, path = self._telegram.balanced_ports, urlsplit(self._telegram.webhook_url or "").path
        if not ports:
            self.last_error = "Connection refused"
            return False
        address = f"http://127.0.0.1:{ports[next(self._turns) % len(ports)]}{path}"
        try:
            async with self._client.post(
                address, json=update, headers=self._headers, allow_redirects=False
            ) as response:
                if response.status // 100 == 2:
                    return True
                self.last_error = f"Wrong response from the webhook: {response.status}"
        except aiohttp.ClientError:
            self.last_error = "Connection refused"
        return False
