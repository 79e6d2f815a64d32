import asyncio
from types import SimpleNamespace

from bot.transport.polling import Polling
from tests.conversation.chatting import PATIENCE_SECONDS, eventually
from tests.fake_telegram import FakeTelegram
from tests.proxy_server import PASSWORD, Proxy
from winnow.settings import Settings
from winnow.telegram import open_bot


async def test_polling_outlasts_a_proxy_that_is_down(database, caplog):
    received = asyncio.Queue()
    lanes = SimpleNamespace(receive=received.put)
    async with FakeTelegram() as telegram, Proxy(telegram.url) as proxy:
        aim = {"bot_token": telegram.token, "telegram_api_url": telegram.url}
        proxy.is_up = False
        await telegram.user().send("Hello")
        async with (
            asyncio.timeout(PATIENCE_SECONDS),
            open_bot(Settings(**aim, telegram_proxy=proxy.url)) as bot,
            asyncio.TaskGroup() as tasks,
        ):
            polling = tasks.create_task(Polling(bot, database).run(lanes, ["message"]))
            await eventually(lambda: asyncio.sleep(0, proxy.callers))
            proxy.is_up = True
            assert [one["message"]["text"] for one in await received.get()] == ["Hello"]
            polling.cancel()
    assert "The proxy failed" in caplog.text
    assert PASSWORD not in caplog.text
