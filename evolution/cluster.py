"""An executor on a Dask cluster. Dask unpickles what it is sent, so it is for trusted networks.

Each thread of a Dask worker evaluates in a process of its own. A fitness call that hangs or crashes
then costs that process only, and `--nthreads 8` really uses eight cores.
"""

import importlib.metadata
import logging
import multiprocessing
import pickle
import sys
import threading
import time
import uuid
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from typing import Any

from evarium.evolution.dispatch import START_SECONDS
from evarium.evolution.errors import BadInput, Cancelled, RunFailed
from evarium.evolution.executors import CANCEL_POLL_SECONDS, Cancel, LocalExecutor
from evarium.evolution.tasks import Done, Failure, ProblemSpec, Task, describe

CONNECT_SECONDS = 10.0
# How long a run waits with no worker at all, as while a batch queue starts them.
WORKERLESS_SECONDS = 900.0
_ROLL_CALL_SECONDS = 2.0
_VERSION = importlib.metadata.version("evarium")


@contextmanager
def connected(scheduler: str | None) -> Iterator["DaskExecutor | None"]:
    """The `executor` to pass to a run: without a scheduler, None."""
    if not scheduler:
        yield None
        return
    with closing(DaskExecutor(scheduler)) as executor:
        yield executor


class DaskExecutor:
    def __init__(self, address: str) -> None:
        try:
            import distributed
        except ImportError:
            raise BadInput("a scheduler needs Dask: pip install 'evarium[cluster]'") from None
        self._address = address
        self._problems: dict[ProblemSpec, Any] = {}  # each is sent once, and kept by the scheduler
        self._threads: dict[str, int] = {}
        self._called_at = 0.0
        self._workerless_since: float | None = None
        logging.getLogger("distributed").setLevel(logging.CRITICAL)  # its errors are raised too
        try:
            self._client: Any = distributed.Client(
                address, timeout=CONNECT_SECONDS, set_as_default=False
            )
        except ValueError as error:
            raise BadInput(f"scheduler {address}: {error}; write HOST:PORT") from None
        except OSError:
            raise RunFailed(f"no Dask scheduler answers at {address}") from None
        self._call_roll()

    @property
    def workers(self) -> int:
        return sum(self._threads.values())

    def run(self, tasks: Sequence[Task], timeout: float, cancel: Cancel) -> list[Done | Failure]:
        import distributed

        futures = self._submit(tasks, timeout)
        finished = threading.Semaphore(0)
        try:
            for future in futures:
                future.add_done_callback(lambda _: finished.release())
            for _ in futures:
                self._watch(cancel)
                while not finished.acquire(timeout=CANCEL_POLL_SECONDS):
                    self._watch(cancel)
            return self._gather(futures)
        except distributed.KilledWorker:
            raise RunFailed("workers keep dying; their logs say why") from None
        except (RunFailed, Cancelled):
            raise
        except Exception as error:
            raise self._failure(error) from None
        finally:
            for future in futures:
                future.release()

    def close(self) -> None:
        self._client.close()

    def _submit(self, tasks: Sequence[Task], timeout: float) -> list[Any]:
        problem = tasks[0].problem
        try:
            if problem not in self._problems:
                packed = pickle.dumps((_VERSION, problem))
                self._problems[problem] = self._client.submit(bytes, packed, key=_key("problem"))
            shared = {"problem": self._problems[problem], "timeout": timeout}
            # As bytes, or Dask would search every program's text and seeds for futures.
            chunks = [pickle.dumps((task.method, task.calls)) for task in tasks]
            if tasks[0].calls or not self._threads:
                return self._client.map(_perform, chunks, key=[_key() for _ in chunks], **shared)
            # Warming up: each worker shows that it can load the problem.
            places = [name for name, threads in self._threads.items() for _ in range(threads)]
            options = {"allow_other_workers": True, **shared}
            return [
                self._client.submit(_perform, chunks[0], key=_key(), workers=[place], **options)
                for place in places
            ]
        except Exception as error:
            raise self._failure(error) from None

    def _gather(self, futures: list[Any]) -> list[Done | Failure]:
        return [pickle.loads(outcome) for outcome in self._client.gather(futures)]

    def _watch(self, cancel: Cancel) -> None:
        if cancel.is_set():
            raise Cancelled
        if time.monotonic() - self._called_at > _ROLL_CALL_SECONDS:
            self._call_roll()

    def _call_roll(self) -> None:
        self._threads, self._called_at = self._client.nthreads(), time.monotonic()
        if self._threads:
            self._workerless_since = None
        elif self._workerless_since is None:
            self._workerless_since = self._called_at
            print(f"waiting for a worker to join {self._address}", file=sys.stderr, flush=True)
        elif self._called_at - self._workerless_since > WORKERLESS_SECONDS:
            raise RunFailed(f"{self._address} has had no worker for {WORKERLESS_SECONDS:g} s")

    def _failure(self, error: Exception) -> RunFailed:
        cause = describe(error.with_traceback(None))
        return RunFailed(
            f"the cluster at {self._address} failed ({cause}); its scheduler must be running,"
            " and it and each worker need Evarium"
        )


class _Bench(threading.local):
    """The process in which one thread of a worker evaluates, and the problems that it has built."""

    def __init__(self) -> None:
        self.executor: LocalExecutor | None = None
        self.built: ProblemSpec | None = None


class _Released:
    """Set once the run no longer wants the task that this thread is working on."""

    def __init__(self) -> None:
        import distributed

        worker = distributed.get_worker()
        self._task = worker.state.tasks[worker.get_current_task()]

    def is_set(self) -> bool:
        return self._task.state == "cancelled"


_bench = _Bench()


def _perform(chunk: bytes, problem: bytes, timeout: float) -> bytes:
    version, spec = pickle.loads(problem)
    if version != _VERSION:
        raise RunFailed(f"a worker has Evarium {_VERSION}, and the run has {version}")
    if _bench.executor is None:
        multiprocessing.current_process().daemon = False  # or a nanny's worker may have no children
        _bench.executor = LocalExecutor(1)
    task, released = Task(spec, *pickle.loads(chunk)), _Released()
    built, _bench.built = _bench.built, None  # any way out but the last line may kill the process
    try:
        # A late worker builds the problem now, and no program pays for that or for its failure.
        if built != spec:
            (outcome,) = _bench.executor.run([task._replace(calls=[])], START_SECONDS, released)
            if isinstance(outcome, Failure):
                raise RunFailed(f"a worker cannot load the problem: {outcome.error}")
        (outcome,) = _bench.executor.run([task], timeout, released)
    except Cancelled:
        return b""
    _bench.built = spec if isinstance(outcome, Done) else None
    return pickle.dumps(outcome)


def _key(kind: str = "evaluate") -> str:
    return f"{kind}-{uuid.uuid4().hex}"
