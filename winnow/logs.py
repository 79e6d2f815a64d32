import logging
import re

_BOT_TOKEN = re.compile(r"(?<=bot)\d+(?::|%3A)[\w-]+")
_OUR_PACKAGES = ("winnow", "bot", "jobs", "recommender", "sources", "storage")


def without_token(text: str) -> str:
    """The token is part of every Bot API address, and network errors quote addresses."""
    return _BOT_TOKEN.sub("<token>", text)


class _Formatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return without_token(super().format(record))


def start_logging(level: int) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_Formatter("%(asctime)s %(levelname)s %(message)s", "%Y-%m-%d %H:%M:%S"))
    # Libraries stay at warnings: below that, httpx logs every address, private ones included.
    logging.basicConfig(level=logging.WARNING, handlers=[handler])
    for package in _OUR_PACKAGES:
        logging.getLogger(package).setLevel(level)
    # It warns whenever a job is still running at its next turn, which is normal here.
    logging.getLogger("apscheduler").setLevel(logging.ERROR)
