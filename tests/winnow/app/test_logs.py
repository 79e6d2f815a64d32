import json
import os
import subprocess
import sys

import pytest

from tests.support.paths import ROOT
from winnow.app.redaction import MASK, redactor
from winnow.app.settings import NO_TOKEN, Settings

SECRETS = {
    "bot_token": "123456:hunter2-of-the-bot",
    "worker_secret": 'hunter2"of\\the%worker',
    "webhook_secret": "hunter2-of-the-webhook",
    "llm_key": "hunter2-ключ",
    "telegram_proxy": "socks5://ann:hunter2%40proxy@127.0.0.1:1",
    "database_url": "postgresql://ann:hunter2/db@127.0.0.1:1/db?sslpassword=hunter2key",
}
PIECES = ["hunter2-of-the-bot", "hunter2@proxy", "hunter2%40proxy", "hunter2/db", "hunter2key"]

CARELESS_COMMAND = """
import asyncio, logging, sys, threading, warnings
from winnow.domain.errors import WinnowError
from winnow.app import cli

class Litter:
    def __del__(self):
        raise ValueError("destructor", *secrets)

def fail(where):
    raise ValueError(where, *secrets)

async def forget_a_callback():
    asyncio.get_running_loop().call_soon(fail, "callback")
    await asyncio.sleep(0)

@cli.app.command()
def careless(ending: str):
    cli._settings()
    log = logging.getLogger("bot")
    log.info("message %s", " ".join(secrets), extra={"more": secrets})
    log.info("%d", secrets)
    warnings.warn(f"warning {secrets}")
    Litter()
    thread = threading.Thread(target=fail, args=["thread"])
    thread.start(), thread.join()
    asyncio.run(forget_a_callback())
    raise {"crash": ValueError, "error": WinnowError}[ending](f"ending {' '.join(secrets)}")

secrets = sys.stdin.read().split()
cli.main()
"""


@pytest.mark.parametrize("ending", ["crash", "error"])
@pytest.mark.parametrize("log_format", ["text", "json"])
def test_no_secret_gets_out_by_any_way(log_format, ending):
    settings = SECRETS | {"log_format": log_format}
    done = subprocess.run(
        [sys.executable, "-c", CARELESS_COMMAND, "careless", ending],
        env=os.environ | {f"WINNOW_{name.upper()}": value for name, value in settings.items()},
        cwd=ROOT,
        input=" ".join([*SECRETS.values(), *PIECES]),
        capture_output=True,
        encoding="utf-8",
    )
    assert done.returncode == 1
    assert "hunter2" not in done.stderr
    for way in ("message", "warning", "destructor", "thread", "callback", "ending"):
        assert any(way in line and MASK in line for line in done.stderr.splitlines()), way
    if log_format == "json":
        records = list(map(json.loads, done.stderr.splitlines()))
        assert all(record.keys() >= {"time", "level", "logger", "message"} for record in records)
        assert ("traceback" in records[-1]) == (ending == "crash")
    elif ending == "error":
        assert done.stderr.splitlines()[-1].startswith("ending")


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("https://a.test/bot42:AB-c/getMe", f"https://a.test/bot{MASK}/getMe"),
        ("http://bob:s3:c@ret@a.test/ failed", f"http://bob:{MASK}@a.test/ failed"),
        ("host=a password=s3cret port=1", f"host=a password={MASK} port=1"),
        ("Wrong: win, in a window", f"Wrong: {MASK}, in a window"),
        ("like socks5://user:password@host:1080", "like socks5://user:password@host:1080"),
        ("http://a.test:80/@ann", "http://a.test:80/@ann"),
        (NO_TOKEN, NO_TOKEN),
    ],
)
def test_secrets_are_known_by_shape_too_and_other_text_is_spared(text, shown):
    assert redactor(Settings(database_url="postgresql://ann:win@/db"))(text) == shown
