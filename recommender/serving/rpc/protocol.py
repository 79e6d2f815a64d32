"""The Recommender's methods as calls by name, which is how they travel and how they are rerouted.
All of it is read from the interface, so a new method needs nothing here."""

import inspect
from collections.abc import Awaitable, Callable
from functools import cache
from typing import Any, cast

from pydantic import TypeAdapter

from recommender.interface import Recommender

Call = Callable[[str, tuple[Any, ...]], Awaitable[Any]]
"""Takes a method's name and all of its arguments."""

UPKEEP = frozenset({"embed_batch", "refresh", "reload"})
"""The methods that may take minutes."""
DATABASE_HEADER = "winnow-database"
WORKER_HEADER = "winnow-worker"
"""On every answer, which tells it from that of a proxy or of another program."""


class Method:
    def __init__(self, declared: Callable[..., Any]) -> None:
        whole = inspect.signature(declared)
        _, *parameters = whole.parameters.values()
        self._signature = whole.replace(parameters=parameters)
        types = tuple(parameter.annotation for parameter in parameters)
        self.arguments: TypeAdapter[tuple[Any, ...]] = TypeAdapter(tuple[types])  # type: ignore[valid-type]
        self.result: TypeAdapter[Any] = TypeAdapter(whole.return_annotation)

    def in_order(self, *arguments: Any, **named: Any) -> tuple[Any, ...]:
        bound = self._signature.bind(*arguments, **named)
        bound.apply_defaults()
        return bound.args


@cache
def methods() -> dict[str, Method]:
    declared = inspect.getmembers(Recommender, inspect.iscoroutinefunction)
    return {name: Method(function) for name, function in declared}


def answered_by(call: Call) -> Recommender:
    """A Recommender that passes every method on to `call`."""

    def forwarder(name: str) -> Callable[..., Awaitable[Any]]:
        async def forward(_: object, *arguments: Any, **named: Any) -> Any:
            return await call(name, methods()[name].in_order(*arguments, **named))

        return forward

    return cast(Recommender, type("Forwarding", (), {n: forwarder(n) for n in methods()})())
