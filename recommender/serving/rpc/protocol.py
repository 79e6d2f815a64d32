"""How a call travels: `POST /v1/METHOD` with the arguments as a JSON array, and JSON back."""

import inspect
from collections.abc import Callable
from typing import Any

from pydantic import TypeAdapter

DATABASE_HEADER = "winnow-database"
WORKER_HEADER = "winnow-worker"
"""On every answer, which tells it from that of a proxy or of another program."""


class RpcMethod:
    """A method's name, and the JSON forms of its arguments and result, read from its types."""

    def __init__(self, method: Callable[..., Any]) -> None:
        signature = inspect.signature(method)
        types = tuple(one.annotation for one in signature.parameters.values() if one.name != "self")
        self.name = method.__name__
        self.arguments: TypeAdapter[tuple[Any, ...]] = TypeAdapter(tuple[types])  # type: ignore[valid-type]
        self.result: TypeAdapter[Any] = TypeAdapter(signature.return_annotation)
