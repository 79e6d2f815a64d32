"""A strict fake of the Bot API, served over loopback HTTP.

async with FakeTelegram() as telegram:
    ...  # aim the bot at telegram.url with telegram.token
    user = telegram.user()
    await user.send("/start")
    greeting = await user.next_message()
    assert not telegram.violations
"""

import asyncio
import json
import math
import time
from contextlib import suppress
from dataclasses import dataclass
from http import HTTPStatus
from itertools import count

from aiohttp import web

from tests.support.telegram.chats import TIMEOUT, Channel, Group, User
from tests.support.telegram.methods import METHODS, Upload
from tests.support.telegram.rules import (
    TAP_SECONDS,
    UPDATE_SECONDS,
    ApiError,
    ViolationError,
    require,
)
from tests.support.telegram.webhook import Webhook

_SENDS = {"sendMessage", "sendDocument", "sendPhoto"}
_OFF_BY_DEFAULT = {"message_reaction", "message_reaction_count", "chat_member"}
_PLAIN_FIELDS = {"text", "caption", "callback_query_id", "file_id", "language_code", "secret_token"}
_OTHER_POLLER = (
    "Conflict: terminated by other getUpdates request;"
    " make sure that only one bot instance is running"
)
_WEBHOOK_ACTIVE = (
    "Conflict: can't use getUpdates method while webhook is active;"
    " use deleteWebhook to delete the webhook first"
)

# Shared by all instances, so that tests with one database between them never reuse an id.
_ids = count(1_000_001)


@dataclass
class _Script:
    method: str
    chat_id: int | None
    error: ApiError
    garbage: bytes | None
    times: int
    after: int


class FakeTelegram:
    token = "4242:fake-token"
    username = "winnow_test_bot"

    def __init__(self, clock=time.monotonic):
        """`clock` gives the seconds by which holds end and updates expire."""
        self.account = {"id": 4242, "is_bot": True, "first_name": "Bot", "username": self.username}
        self.webhook_url = None
        self.balanced_ports = []
        self.calls = []
        self.violations = []
        self.updates = []
        self.unconfirmed = []
        self.chats = {}
        self.queries = {}
        self.files = {}
        self.menus = {}
        self._clock = clock
        self._allowed_updates = []
        self._owed = set()
        self._expiries = {}
        self._poller = None
        self._scripts = []
        self._silent_until = {}
        self._transcript = []
        self._changed = asyncio.Event()

    async def __aenter__(self):
        app = web.Application(client_max_size=50 * 2**20)
        app.router.add_route("*", "/bot{token}/{method}", self._serve_method)
        app.router.add_get("/file/bot{token}/{path}", self._serve_file)
        self._runner = web.AppRunner(app, access_log=None, handler_cancellation=True)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}"
        self.webhook = Webhook(self)
        return self

    async def __aexit__(self, *exception):
        self._poller = self.webhook_url = None
        self._notify()
        await self.webhook.close()
        await self._runner.cleanup()

    def user(self, id=None, language="en", name="Reader"):  # noqa: A002
        return self._add(User(self, id or next(_ids), language, name))

    def group(self, title):
        return self._add(Group(self, -(10**12) - next(_ids), title))

    def channel(self, title, owner, username=None):
        return self._add(Channel(self, -(10**12) - next(_ids), title, owner, username))

    def commands(self, chat_id, language):
        """The menu in a private chat, name to description. The narrowest scope wins whole."""
        for scope in (("chat", chat_id), ("all_private_chats", None), ("default", None)):
            for code in (language, ""):
                if menu := self.menus.get((*scope, code)):
                    return {entry["command"]: entry["description"] for entry in menu}
        return {}

    def fail(
        self,
        method,
        code,
        description=None,
        retry_after=None,
        chat_id=None,
        times=1,
        garbage=None,
        after=0,
    ):
        """Let `after` calls of `method` pass, for one chat or for any, and answer the next `times`
        with an error, or with the bytes `garbage` for a body."""
        suffix = f": retry after {retry_after}" if retry_after else ""
        error = ApiError(code, description or HTTPStatus(code).phrase + suffix, retry_after)
        self._scripts.append(_Script(method, chat_id, error, garbage, times, after))

    def recover(self):
        self._scripts.clear()

    def calls_of(self, method):
        return [params for name, params in self.calls if name == method]

    def redeliver(self, update):
        """Hand an update over once more, whatever offset the bot has reached."""
        self._owed.add(update["update_id"])
        self.unconfirmed.append(update)
        self.unconfirmed.sort(key=lambda update: update["update_id"])
        self._notify()

    def posted(self, update, is_confirmed):
        """The webhook has had a try at an update."""
        if is_confirmed and update in self.unconfirmed:
            self.unconfirmed.remove(update)
        self._notify()

    async def until(self, predicate, timeout=TIMEOUT):  # noqa: ASYNC109
        """Wait for `predicate()`, which is tried again after every call and every update."""
        if not await self._wait(predicate, timeout):
            story = "\n".join(self._transcript[-40:])
            raise AssertionError(f"Still waiting after {timeout} s. The latest traffic:\n{story}")

    def queue(self, **content):
        update = {"update_id": next(_ids), **content}
        self.updates.append(update)
        self.unconfirmed.append(update)
        ((kind, body),) = content.items()
        lifetime = TAP_SECONDS if kind == "callback_query" else UPDATE_SECONDS
        self._expiries[update["update_id"]] = self._clock() + lifetime
        chat = body.get("chat") or body["from"]
        self._transcript.append(
            f"-> {kind} in {chat['id']}: {body.get('text', body.get('data'))!r}"
        )
        self._notify()

    def store(self, content):
        file_id = f"file{len(self.files)}"
        self.files[file_id] = content
        return {"file_id": file_id, "file_unique_id": file_id, "file_size": len(content)}

    def find_chat(self, reference):
        for chat in self.chats.values():
            username = chat.as_json().get("username")
            if chat.id == reference or (
                username and f"@{username}".lower() == str(reference).lower()
            ):
                return chat
        return None

    def _add(self, chat):
        self.chats[chat.id] = chat
        return chat

    def _notify(self):
        if self.webhook_url:
            self.webhook.offer(self._deliverable())
        self._changed.set()
        self._changed = asyncio.Event()

    async def _wait(self, predicate, seconds):
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while not predicate():
                    await self._changed.wait()
                return True
        return predicate()

    async def _serve_file(self, request):
        content = self.files.get(request.match_info["path"])
        if content is None or request.match_info["token"] != self.token:
            return _error_response(ApiError(404, "Not Found"))
        return web.Response(body=content)

    async def _serve_method(self, request):
        method, params = request.match_info["method"], await _read_params(request)
        if request.match_info["token"] != self.token:
            return _error_response(ApiError(401, "Unauthorized"))
        self.calls.append((method, params))
        if method != "getUpdates":
            self._transcript.append(f"<- {method} {params!r:.400}")
        try:
            self._enforce_retry_after(method, params)
            if script := self._take_script(method, params):
                if script.garbage:
                    return web.Response(status=script.error.code, body=script.garbage)
                raise script.error
            return web.json_response({"ok": True, "result": await self._call(method, params)})
        except ApiError as error:
            self._transcript.append(f"   {method} failed: {error.description}")
            if isinstance(error, ViolationError):
                self.violations.append(f"{method}: {error.description}")
            return _error_response(error)
        finally:
            self._notify()

    async def _call(self, method, params):
        if method == "getUpdates":
            return await self._get_updates(params)
        if method == "setWebhook":
            return self._set_webhook(params)
        if method not in METHODS:
            raise ApiError(404, "Not Found")
        require("parse_mode" not in params, "unsupported parse_mode")
        return METHODS[method](self, params)

    def _take_script(self, method, params):
        chat_id = params.get("chat_id")
        for script in self._scripts:
            if script.times and script.method == method and script.chat_id in (None, chat_id):
                script.after -= 1
                if script.after >= 0:
                    continue
                script.times -= 1
                if script.error.retry_after and chat_id:
                    self._silent_until[chat_id] = self._clock() + script.error.retry_after
                return script
        return None

    def _enforce_retry_after(self, method, params):
        left = self._silent_until.get(params.get("chat_id"), -math.inf) - self._clock()
        if method in _SENDS and left > 0:
            seconds = math.ceil(left)
            raise ViolationError(429, f"Too Many Requests: retry after {seconds}", seconds)

    def _set_webhook(self, params):
        self.webhook.configure(params)
        self.webhook_url, self._poller = params["url"], None
        self._allowed_updates = params.get("allowed_updates", self._allowed_updates)
        if params.get("drop_pending_updates"):
            self.unconfirmed.clear()
        return True

    async def _get_updates(self, params):
        if self.webhook_url:
            raise ApiError(409, _WEBHOOK_ACTIVE)
        self._allowed_updates = params.get("allowed_updates", self._allowed_updates)
        self._confirm(params.get("offset", 0))
        poller = self._poller = object()
        self._notify()
        await self._wait(
            lambda: self._poller is not poller or self._deliverable(),
            min(params.get("timeout", 0), 50),
        )
        if self._poller is not poller:
            raise ApiError(409, _OTHER_POLLER)
        batch = self._deliverable()[: min(params.get("limit", 100), 100)]
        self._owed -= {update["update_id"] for update in batch}
        return batch

    def _confirm(self, offset):
        if offset < 0:
            del self.unconfirmed[:offset]
        self.unconfirmed[:] = [
            update
            for update in self.unconfirmed
            if update["update_id"] >= offset or update["update_id"] in self._owed
        ]

    def _deliverable(self):
        """Drop the updates that have expired or that the bot did not ask for. Return the rest."""
        self.unconfirmed[:] = filter(self._is_allowed, self.unconfirmed)
        return self.unconfirmed

    def _is_allowed(self, update):
        if self._clock() > self._expiries.get(update["update_id"], math.inf):
            return False
        (kind,) = update.keys() - {"update_id"}
        return (
            kind in self._allowed_updates if self._allowed_updates else kind not in _OFF_BY_DEFAULT
        )


async def _read_params(request):
    """Form fields, in which all but plain strings are JSON and files are `attach://` names."""
    form = {**request.query, **await request.post()}
    params = {}
    for name, value in form.items():
        if isinstance(value, web.FileField):
            continue
        params[name] = value
        if name in _PLAIN_FIELDS:
            continue
        if value.startswith("attach://"):
            upload = form[value.removeprefix("attach://")]
            with upload.file as file:
                params[name] = Upload(upload.filename, file.read())
        else:
            with suppress(json.JSONDecodeError):
                params[name] = json.loads(value)
    return params


def _error_response(error):
    body = {"ok": False, "error_code": error.code, "description": error.description}
    if error.retry_after:
        body["parameters"] = {"retry_after": error.retry_after}
    return web.json_response(body, status=error.code)
