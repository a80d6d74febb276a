"""A user's function as the agent calls it: async or plain, with as many arguments as it takes."""

import asyncio
import inspect
from collections.abc import Awaitable, Callable
from typing import Any
from weakref import WeakValueDictionary

from evarium.agents.threads import in_thread, is_async
from evarium.protocols.declare import DeclarationError

_THREADS_PER_SENDER = 16


class Handler:
    def __init__(self, function: Callable[..., Any], offered: tuple[str, ...]) -> None:
        self.name: str = getattr(function, "__qualname__", type(function).__name__)
        self._function = function
        self._is_async = is_async(function)
        self._count = _argument_count(function, offered)
        self._turns: WeakValueDictionary[str, asyncio.Semaphore] = WeakValueDictionary()

    def __call__(self, sender: str, *offered: Any) -> Awaitable[Any]:
        if self._is_async:
            return self._function(*offered[: self._count])
        return self._in_thread(sender, offered[: self._count])

    async def _in_thread(self, sender: str, arguments: tuple[Any, ...]) -> Any:
        async with self._turns.setdefault(sender, asyncio.Semaphore(_THREADS_PER_SENDER)):
            return await in_thread(self._function, *arguments)


def _argument_count(function: Callable[..., Any], offered: tuple[str, ...]) -> int:
    signature = inspect.signature(function)
    parameters = signature.parameters.values()
    takes_any = any(each.kind is each.VAR_POSITIONAL for each in parameters)
    counts = range(len(offered) + 1)
    for count in reversed(counts) if takes_any else counts:
        try:
            signature.bind(*offered[:count])
        except TypeError:
            continue
        return count
    raise DeclarationError(
        f"{getattr(function, '__name__', function)}{signature} wants too much: "
        f"it is given ({', '.join(offered)}), or the first few of those"
    )
