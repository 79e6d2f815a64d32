"""Sends all that the process has to say, its crashes and warnings too, through one formatter."""

import logging
import os
import sys
import threading
from typing import Any

from pythonjsonlogger.json import JsonFormatter

from winnow.app.redaction import Redactor

log = logging.getLogger(__name__)
exit_log = logging.getLogger("winnow.exit")
"""Says why a command failed. As text, that is the message alone."""

_OUR_PACKAGES = ("winnow", "bot", "jobs", "recommender")


class _TextFormatter(logging.Formatter):
    def __init__(self, redact: Redactor) -> None:
        super().__init__("%(asctime)s %(levelname)s %(message)s", "%Y-%m-%d %H:%M:%S")
        self._redact = redact

    def format(self, record: logging.LogRecord) -> str:
        is_bare = record.name == exit_log.name
        return self._redact(record.getMessage() if is_bare else super().format(record))


class _JsonFormatter(JsonFormatter):
    def __init__(self, redact: Redactor) -> None:
        names = {"levelname": "level", "name": "logger", "exc_info": "traceback"}
        super().__init__(
            ["levelname", "name", "message"],
            rename_fields=names,
            timestamp="time",
            json_ensure_ascii=False,
        )
        self._redact = redact

    def process_log_record(self, log_data: dict[str, Any]) -> dict[str, Any]:
        """Before escaping, which would disguise a secret."""
        time = log_data.pop("time")
        return {"time": time} | {key: self._redact(str(value)) for key, value in log_data.items()}


def start_logging(redact: Redactor, *, as_json: bool = False) -> None:
    """May be called again, once the settings are known."""
    handler = logging.StreamHandler()
    handler.setFormatter(_JsonFormatter(redact) if as_json else _TextFormatter(redact))
    # Libraries stay at warnings: below that, httpx logs every address, private ones included.
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    for package in _OUR_PACKAGES:
        logging.getLogger(package).setLevel(logging.INFO)
    # It warns whenever a job is still running at its next turn, which is normal here.
    logging.getLogger("apscheduler").setLevel(logging.ERROR)
    if as_json:  # The encoder's bars would be lines that are not JSON.
        os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")

    logging.raiseExceptions = False  # Or a record that cannot be formatted is printed raw.
    logging.captureWarnings(True)
    sys.excepthook = lambda _, error, __: log.critical("Winnow has crashed", exc_info=error)
    threading.excepthook = lambda crash: log.error("A thread has crashed", exc_info=crash.exc_value)
    sys.unraisablehook = lambda lost: log.warning("An error was ignored", exc_info=lost.exc_value)
