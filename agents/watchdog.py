"""Names the async handler that is blocking the event loop, while it is still doing so."""

import asyncio
import sys
import sysconfig
import threading
import traceback
from collections.abc import Iterator
from contextlib import contextmanager

from evarium.broker.logs import log

_BEAT_SECONDS = 0.25
_MISSED_BEATS = 4
_LIBRARIES = tuple(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib"))


@contextmanager
def watching_for_blocks(agent: str) -> Iterator[None]:
    """Any task but the caller's, which is no handler and may be slow to import something."""
    done = threading.Event()
    arguments = (agent, asyncio.current_task(), threading.get_ident(), done)
    watcher = threading.Thread(target=_watch, args=arguments, name="watchdog", daemon=True)
    watcher.start()
    try:
        yield
    finally:
        done.set()
        watcher.join()


def _watch(agent: str, caller: asyncio.Task[None], thread: int, done: threading.Event) -> None:
    # Beats are counted, not timed, so that a process that was suspended is not blamed.
    loop, answered = caller.get_loop(), threading.Event()
    missed = 0
    while not done.is_set():
        if not missed:
            answered.clear()
            loop.call_soon_threadsafe(answered.set)
        done.wait(_BEAT_SECONDS)
        missed = 0 if answered.is_set() else missed + 1
        task = asyncio.current_task(loop)
        if missed == _MISSED_BEATS and task and task is not caller:
            log.warning(
                "an async handler is blocking its agent; make it a plain `def`, or await",
                agent=agent,
                handler=task.get_name(),
                at=_innermost_own_line(thread),
            )


def _innermost_own_line(thread: int) -> str:
    stack = traceback.extract_stack(sys._current_frames()[thread])
    own = [frame for frame in stack if not frame.filename.startswith((*_LIBRARIES, "<"))]
    frame = (own or stack)[-1]
    return f"{frame.filename}:{frame.lineno}"
