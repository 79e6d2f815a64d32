import asyncio
from types import SimpleNamespace

from bot.transport.polling import Polling
from tests.support.chatting import TIMEOUT_SECONDS, eventually
from tests.support.proxy_server import PASSWORD, Proxy
from tests.support.telegram.fake import FakeTelegram
from winnow.app.settings import Settings
from winnow.app.wiring.telegram import open_bot


async def test_polling_outlasts_a_proxy_that_is_down(database, caplog):
    received = asyncio.Queue()
    queues = SimpleNamespace(receive=received.put)
    async with FakeTelegram() as telegram, Proxy(telegram.url) as proxy:
        aim = {"bot_token": telegram.token, "telegram_api_url": telegram.url}
        proxy.is_up = False
        await telegram.user().send("Hello")
        async with (
            asyncio.timeout(TIMEOUT_SECONDS),
            open_bot(Settings(**aim, telegram_proxy=proxy.url)) as bot,
            asyncio.TaskGroup() as tasks,
        ):
            polling = tasks.create_task(Polling(bot, database).run(queues, ["message"]))
            await eventually(lambda: asyncio.sleep(0, proxy.callers))
            proxy.is_up = True
            assert [one["message"]["text"] for one in await received.get()] == ["Hello"]
            polling.cancel()
    assert "The proxy failed" in caplog.text
    assert PASSWORD not in caplog.text
