"""Worker processes that can be timed out, can die, and are replaced.

A job is plain code in a thread of this process. It hands each engine call to its own worker and
waits, so a hang or a crash has exactly one call to blame.
"""

import os
import queue
import signal
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any, Protocol, TypeVar

from nulltest.base.errors import EngineFault, InputError, Unavailable
from nulltest.engines.loading import Declared
from nulltest.run.worker import Loadable, load, serve, use

Item = TypeVar("Item")
Result = TypeVar("Result")

_ONE_THREAD = dict.fromkeys(
    (
        "OMP_NUM_THREADS",
        "OPENBLAS_NUM_THREADS",
        "MKL_NUM_THREADS",
        "VECLIB_MAXIMUM_THREADS",
        "RAYON_NUM_THREADS",
    ),
    "1",
)
# By default glibc hands Whisper's buffers back to the system after every layer, and taking them again is slow.
_KEEP_MEMORY = {"MALLOC_ARENA_MAX": "1", "MALLOC_MMAP_MAX_": "0", "MALLOC_TRIM_THRESHOLD_": str(256 << 20)}
_STARTING = threading.Lock()
_START_SECONDS = 120
BUILT_IN = "built-in"  # The group of our own engines.


class ProcessLost(EngineFault):
    """The call hung or killed its process."""


class Stopped(Exception):
    """The run is over."""


class Worker(Protocol):
    """Runs one call at a time, within `seconds`. Calls of different groups never share a process."""

    def call(self, group: str, seconds: float, function: Callable[..., Any], *arguments: Any) -> Any: ...

    def use(self, engine: Loadable, seconds: float, function: Callable[..., Any], *arguments: Any) -> Any:
        """The result of `function(the engine, *arguments)` and the seconds it took, or an EngineFault."""


class _Process:
    def __init__(self) -> None:
        # loky starts a fresh interpreter, as "spawn" does, but never runs the user's main script again.
        from loky.backend import get_context

        context = get_context("loky")
        with _STARTING:
            self._connection, far_end = context.Pipe()
            environment = _ONE_THREAD | _KEEP_MEMORY
            self._process = context.Process(target=serve, args=(far_end, os.getpid()), env=environment)
            self._process.start()
            far_end.close()
        self.engines: set[str] = set()  # The handles of those that it holds.

    def call(self, function: Callable[..., Any], arguments: tuple[Any, ...], seconds: float) -> Any:
        try:
            self._connection.send((function, arguments))
            if not self._connection.poll(seconds):
                raise ProcessLost(
                    f"it gave no answer in {seconds:.0f} s and was stopped; --timeout allows more"
                )
            result, error = self._connection.recv()
        except (EOFError, OSError):
            self._process.join(5)
            code = self._process.exitcode or 0
            cause = signal.strsignal(-code) if code < 0 else f"exit status {code}"
            raise ProcessLost(f"its process died ({cause})") from None
        if error:
            raise error
        return result

    def kill(self) -> None:
        if self._process.is_alive():
            os.kill(self._process.pid, signal.SIGKILL)
        self._process.join()


class LocalWorker:
    def __init__(self) -> None:
        self._processes: dict[str, _Process] = {}
        self._lock = threading.Lock()
        self._stopped = False

    def start(self, group: str) -> _Process:
        """Does not wait for the process to be ready."""
        with self._lock:
            if self._stopped:
                raise Stopped
            if group not in self._processes:
                self._processes[group] = _Process()
            return self._processes[group]

    def call(self, group: str, seconds: float, function: Callable[..., Any], *arguments: Any) -> Any:
        process = self.start(group)
        try:
            return process.call(function, arguments, seconds)
        except ProcessLost:
            with self._lock:
                if self._stopped:
                    raise Stopped from None
                self._processes.pop(group).kill()
            raise

    def load(self, engine: Loadable) -> Declared:
        declared: Declared = self.call(engine.group, engine.seconds, load, engine)
        self.start(engine.group).engines.add(engine.handle)
        return declared

    def use(self, engine: Loadable, seconds: float, function: Callable[..., Any], *arguments: Any) -> Any:
        held = self.start(engine.group).engines
        try:
            if engine.handle not in held:
                self.load(engine)
            held.discard(engine.handle)  # The process drops an engine that fails.
            outcome = self.call(engine.group, seconds, use, engine.handle, function, *arguments)
        except (InputError, Unavailable) as error:
            raise EngineFault(str(error)) from None
        held.add(engine.handle)
        return outcome

    def stop(self) -> None:
        self._stopped = True
        self.release()

    def release(self) -> None:
        """Ends its processes. A later call starts new ones."""
        with self._lock:
            while self._processes:
                self._processes.popitem()[1].kill()


class Pool:
    """Processes start when work is expected or on first use, so a run that is wholly cached starts none."""

    def __init__(self, jobs: int) -> None:
        self.workers = [LocalWorker() for _ in range(jobs)]
        self._early: list[LocalWorker] = []  # Those that were started before their first use.

    def start(self, count: int) -> None:
        self._early = self.workers[: max(count, len(self._early))]
        for worker in self._early:
            worker.start(BUILT_IN)

    def wait_for_start(self) -> None:
        for worker in self._early:
            with suppress(ProcessLost):  # Its first job starts another.
                worker.call(BUILT_IN, _START_SECONDS, os.getpid)

    def load(self, engine: Loadable) -> Declared:
        """In the first worker. Those that were started early load a built-in engine meanwhile."""
        first = self.workers[0]

        def load_in(worker: LocalWorker) -> Declared | Exception:
            try:
                return worker.load(engine)
            except (EngineFault, InputError, Unavailable) as error:
                return error  # The others are waited for, and meet their own fault again on first use.

        workers = [first, *self._early[1:]] if engine.group == BUILT_IN else [first]
        outcome = dict(run_jobs(lambda _, worker: load_in(worker), workers, lambda: workers))[first]
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

    def map(
        self, job: Callable[[Worker, Item], Result], items: Iterable[Item]
    ) -> Iterator[tuple[Item, Result]]:
        return run_jobs(job, items, lambda: self.workers)

    # For jobs whose detector carries state from call to call. Here a job keeps its processes anyway.
    map_with_state = map

    def close(self) -> None:
        """Side by side, as a process takes a while to free its models."""
        list(run_jobs(lambda _, worker: worker.stop(), self.workers, lambda: self.workers))


def run_jobs(
    job: Callable[[Worker, Item], Result], items: Iterable[Item], workers: Callable[[], Sequence[Worker]]
) -> Iterator[tuple[Item, Result]]:
    """Yields results as they finish. Each worker has one item in flight, and `workers()` may grow."""
    waiting: queue.SimpleQueue[Item] = queue.SimpleQueue()
    finished: queue.SimpleQueue[Any] = queue.SimpleQueue()
    abandoned = threading.Event()
    for item in items:
        waiting.put(item)

    def work(worker: Worker) -> None:
        try:
            while not abandoned.is_set():
                item = waiting.get_nowait()
                finished.put((item, job(worker, item)))
        except queue.Empty:
            pass
        except BaseException as error:
            finished.put(error)

    started = 0
    try:
        for _ in range(waiting.qsize()):
            for worker in workers()[started:]:
                threading.Thread(target=work, args=(worker,), daemon=True).start()
                started += 1
            outcome = finished.get()
            if isinstance(outcome, BaseException):
                raise outcome
            yield outcome
    finally:
        abandoned.set()
