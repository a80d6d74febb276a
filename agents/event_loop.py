"""Running a coroutine as a process's main job."""

import asyncio
import signal
import threading
from collections.abc import Coroutine
from typing import Any, TypeVar

Result = TypeVar("Result")


def run_main(main: Coroutine[Any, Any, Result]) -> Result:
    """Ctrl-C and SIGTERM both cancel `main`, let it clean up, and raise KeyboardInterrupt."""
    # Windows' default loop cannot watch a socket.
    with asyncio.Runner(loop_factory=asyncio.SelectorEventLoop) as runner:
        if threading.current_thread() is not threading.main_thread():
            return runner.run(main)
        before = signal.signal(signal.SIGTERM, lambda *_: _interrupt())
        try:
            return runner.run(main)
        finally:
            signal.signal(signal.SIGTERM, before)


def _interrupt() -> None:
    # A background job's SIGINT is ignored, in which case the runner has not taken it over.
    handler = signal.getsignal(signal.SIGINT)
    if not callable(handler):
        raise KeyboardInterrupt
    handler(signal.SIGINT, None)
