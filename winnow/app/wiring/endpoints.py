"""What the bot serves at WINNOW_LISTEN."""

import asyncio
from hashlib import sha256
from math import nan

from prometheus_client import Gauge
from starlette.applications import Starlette

from bot.app import BotApp
from bot.dispatcher import Services
from bot.transport.webhook import Webhook
from winnow.app.wiring.monitoring import monitoring_routes, new_registry
from winnow.db.errors import is_transient
from winnow.db.operations import inbox, outbox

MEASURING_SECONDS = 3


def bot_endpoints(serving: BotApp, services: Services) -> Starlette:
    registry = new_registry()
    registry.register(serving.handling.timings)
    registry.register(services.schedule.runs)
    updates = Gauge("winnow_inbox_updates", "Updates not yet handled.", registry=registry)
    notices = Gauge("winnow_outbox_notices", "Notices not yet sent.", registry=registry)

    async def measure() -> None:
        try:
            async with asyncio.timeout(MEASURING_SECONDS), services.database.transaction() as tx:
                updates.set(await inbox.waiting(tx))
                notices.set(await outbox.waiting(tx))
        except Exception as error:
            if not (is_transient(error) or isinstance(error, TimeoutError)):
                raise
            updates.set(nan)
            notices.set(nan)

    if not isinstance(webhook := serving.receiver, Webhook):
        return Starlette(routes=monitoring_routes(registry, serving.check, measure=measure))
    # This port faces the world. A hash, since the secret itself would let a scraper forge updates.
    token = sha256(webhook.secret.encode()).hexdigest()
    routes = monitoring_routes(registry, serving.check, measure=measure, token=token)
    return Starlette(routes=[*routes, webhook.route()])
