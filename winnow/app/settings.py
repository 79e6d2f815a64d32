import logging
import os
import re
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, Literal

from platformdirs import user_data_path
from pydantic import (
    BeforeValidator,
    Field,
    HttpUrl,
    PositiveFloat,
    PositiveInt,
    SecretStr,
    ValidationError,
)
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from recommender.interests.variants import InterestVariant
from winnow.app.env_file import read_env_file
from winnow.app.listen_address import Address
from winnow.domain.errors import WinnowError
from winnow.ingest.http.proxy import Proxy, proxy_url

log = logging.getLogger(__name__)

PREFIX = "WINNOW_"
SURELY_MISSPELT = 0.9
NO_TOKEN = """\
WINNOW_BOT_TOKEN is not set.

1. In Telegram, send /newbot to @BotFather and answer its two questions.
2. Put the token that it gives you in the environment, or in a file named .env:
   WINNOW_BOT_TOKEN=123456:ABC-DEF...

To try Winnow without a token, run `winnow demo` (or `make demo`)."""
NO_SECRET = """\
WINNOW_WORKER_SECRET must be the same for the worker and the bot, and at least 16 Latin letters,
digits or punctuation marks long. This makes one: openssl rand -hex 24"""
_SECRET = re.compile("[!-~]{16,}")
# Other programs' names for a setting, which count where ours is not set.
_CUSTOMARY = {"proxy": ("HTTPS_PROXY", "ALL_PROXY", "HTTP_PROXY"), "no_proxy": ("NO_PROXY",)}


def _split(value: object) -> object:
    return value.replace(",", " ").replace(";", " ").split() if isinstance(value, str) else value


def _typed_path(value: object) -> object:
    # `Path.expanduser` raises on a ~name that is no user's.
    return os.path.expanduser(value.strip()) if isinstance(value, str) else value  # noqa: PTH111


def _lower(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value


def _device(value: object) -> str:
    if not re.fullmatch(r"auto|cpu|cuda(:\d{1,2})?", device := str(_lower(value))):
        raise ValueError("it should be auto, cpu, cuda, or one card such as cuda:1")
    return device


def _address(value: object) -> object:
    return Address.parse(value) if isinstance(value, str) else value


def _proxy(value: object) -> object:
    return proxy_url(value) if isinstance(value, str) else value


Listen = Annotated[Address, NoDecode, BeforeValidator(_address)]


class Settings(BaseSettings):
    """Each is explained in docs/settings.md."""

    model_config = SettingsConfigDict(
        env_prefix=PREFIX, env_ignore_empty=True, extra="ignore", str_strip_whitespace=True
    )

    bot_token: SecretStr | None = None
    admin_ids: Annotated[frozenset[PositiveInt], NoDecode, BeforeValidator(_split)] = frozenset()
    access: Annotated[Literal["invite", "open"], BeforeValidator(_lower)] = "invite"
    telegram_api_url: HttpUrl = HttpUrl("https://api.telegram.org")
    telegram_proxy: SecretStr | None = None
    webhook_url: HttpUrl | None = None
    webhook_secret: SecretStr | None = None

    proxy: Annotated[SecretStr, BeforeValidator(_proxy)] | None = None
    no_proxy: Annotated[tuple[str, ...], NoDecode, BeforeValidator(_split)] = ()

    listen: Listen | None = None
    log_format: Annotated[Literal["text", "json"], BeforeValidator(_lower)] = "text"

    worker_url: HttpUrl | None = None
    worker_secret: SecretStr | None = None
    worker_listen: Listen = Address("127.0.0.1", 8765)
    cache_mb: PositiveInt | None = None

    data_dir: Annotated[Path, BeforeValidator(_typed_path)] = Field(
        default_factory=lambda: user_data_path("winnow")
    )
    database_url: SecretStr | None = None
    keep_days: Annotated[PositiveInt, Field(le=36_500)] = 90

    allowed_private_hosts: Annotated[tuple[str, ...], NoDecode, BeforeValidator(_split)] = ()
    poll_minutes: Annotated[PositiveFloat, Field(le=10_080)] = 15
    fetch_seconds: PositiveFloat = 30
    max_feed_mb: PositiveInt = 10

    encoder: str = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
    device: Annotated[str, BeforeValidator(_device)] = "auto"
    live_posts: PositiveInt = 20_000
    train_hours: Annotated[float, Field(ge=0.01, le=8_760)] = 24
    networks: Annotated[Literal["small", "article", "off"] | None, BeforeValidator(_lower)] = None
    beeformer: Annotated[Literal["head", "full"] | None, BeforeValidator(_lower)] = None
    max_age_hours: Annotated[PositiveFloat, Field(le=1_000_000)] = 48
    interests: Annotated[InterestVariant, BeforeValidator(_lower)] = InterestVariant.HYBRID
    llm_url: HttpUrl | None = None
    llm_model: str | None = None
    llm_key: SecretStr | None = None
    llm_seconds: PositiveFloat = 10

    def outbound_proxy(self) -> Proxy | None:
        return Proxy(self.proxy.get_secret_value(), self.no_proxy) if self.proxy else None

    def token(self) -> str:
        if self.bot_token is None:
            raise WinnowError(NO_TOKEN)
        return self.bot_token.get_secret_value().strip()

    def secret(self) -> str:
        """What the worker and its clients share."""
        secret = self.worker_secret.get_secret_value().strip() if self.worker_secret else ""
        if not _SECRET.fullmatch(secret):
            raise WinnowError(NO_SECRET)
        return secret


def as_environment(settings: Settings) -> dict[str, str]:
    """The variables from which another process reads these same settings."""

    def spelled(value: object) -> str:
        if isinstance(value, SecretStr):
            return value.get_secret_value()
        return ",".join(map(str, value)) if isinstance(value, tuple | frozenset) else str(value)

    return {PREFIX + name.upper(): spelled(value) for name, value in settings if value is not None}


def load_settings() -> Settings:
    """From the environment and then from `.env`."""
    fields = {PREFIX + name.upper(): name for name in Settings.model_fields}
    in_file = read_env_file(Path(".env"), PREFIX)
    in_environment = {name.upper(): value for name, value in os.environ.items() if value}
    for name in sorted({*in_file, *in_environment} - fields.keys()):
        if name.startswith(PREFIX) or get_close_matches(name, fields, cutoff=SURELY_MISSPELT):
            (nearest,) = get_close_matches(name, fields, n=1, cutoff=0)
            complaint = f"There is no setting {name}. Did you mean {nearest}?"
            if name in in_file:
                raise WinnowError(f".env: {complaint}")
            log.warning("%s", complaint)  # No error: Kubernetes sets such names for a service.
    given = in_file | in_environment
    names = {field: name for name, field in fields.items() if name in given}
    for field, customary in _CUSTOMARY.items():
        for name in filter(given.get, customary):
            names.setdefault(field, name)
    chosen: dict[str, Any] = {field: given[name] for field, name in names.items()}
    try:
        return Settings(**chosen)
    except ValidationError as error:
        # Without the values, which may be secrets.
        problems = (f"{names[str(e['loc'][0])]}: {e['msg']}" for e in error.errors())
        raise WinnowError("\n".join(problems)) from None
