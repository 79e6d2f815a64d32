from aiogram import Bot
from aiogram.client.telegram import TelegramAPIServer
from aiogram.utils.token import TokenValidationError

from bot.app import new_bot
from bot.transport.errors import TelegramSession
from winnow.app.settings import Settings
from winnow.domain.errors import WinnowError


def open_bot(settings: Settings) -> Bot:
    """Use it as a context manager, which closes its connections."""
    api = TelegramAPIServer.from_base(str(settings.telegram_api_url))
    try:
        return new_bot(settings.token(), TelegramSession(api=api, proxy=_proxy(settings)))
    except TokenValidationError:
        raise WinnowError("WINNOW_BOT_TOKEN should look like 123456:ABC-DEF…") from None
    except ValueError:
        raise WinnowError(
            "WINNOW_TELEGRAM_PROXY should look like socks5://user:password@host:1080 or "
            "http://host:3128."
        ) from None


def _proxy(settings: Settings) -> str | None:
    if settings.telegram_proxy:
        return settings.telegram_proxy.get_secret_value().strip()
    proxy = settings.outbound_proxy()
    return proxy.url if proxy and proxy.covers(settings.telegram_api_url.host or "") else None
