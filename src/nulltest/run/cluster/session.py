"""What runs inside a Dask worker: one run's engines, in processes like those of a local run."""

import multiprocessing
import os
import shutil
import threading
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any

from nulltest.base.errors import EngineFault, InputError, Unavailable
from nulltest.base.files import cache_folder
from nulltest.engines.imports import Code, code_behind
from nulltest.engines.weights import path_digest
from nulltest.run.cluster import store
from nulltest.run.cluster.errors import Gone, Unfit
from nulltest.run.cluster.machine import differences
from nulltest.run.cluster.parcel import Parcel, place
from nulltest.run.pool import LocalWorker, ProcessLost, Stopped
from nulltest.run.worker import Loadable

_IDLE_SECONDS = 600  # A run that was killed cannot say so.
_sessions: dict[str, "Session"] = {}


class Session:
    """Each seat is one job's worker, with its own processes."""

    def __init__(self, name: str, seats: int) -> None:
        self._root = cache_folder() / "cluster" / name
        self._root.mkdir(mode=0o700, parents=True)
        self._workers = [LocalWorker() for _ in range(seats)]
        self._engines: dict[str, Loadable] = {}
        self._serials: defaultdict[int, int] = defaultdict(int)
        self._busy: set[int] = set()
        self._last_used = time.monotonic()

    def serve(self, seat: int, serial: int, method: str, arguments: tuple[Any, ...]) -> Any:
        # Dask repeats a task whose result it has lost, and a detector with state must not hear a file twice.
        if serial <= self._serials[seat]:
            raise Gone
        self._serials[seat] = serial
        self._busy.add(seat)
        try:
            return getattr(self, method)(self._workers[seat], *arguments)
        finally:
            self._last_used = time.monotonic()
            self._busy.discard(seat)

    @property
    def is_abandoned(self) -> bool:
        return not self._busy and time.monotonic() - self._last_used > _IDLE_SECONDS

    def close(self) -> None:
        for worker in self._workers:
            worker.stop()
        shutil.rmtree(self._root, ignore_errors=True)

    def missing(self, _: LocalWorker, digests: list[str]) -> list[str]:
        return store.missing(digests)

    def receive(self, _: LocalWorker, sha256: str, part: bytes, is_last: bool) -> None:
        store.receive(self._root, sha256, part, is_last)

    def install(self, worker: LocalWorker, parcel: Parcel) -> None:
        """Loads an engine that loaded for the user, and checks that it is the one in the cache key."""
        engine, name = parcel.under(self._root), parcel.engine.spec.name
        place(self._root, parcel.folder).mkdir(parents=True, exist_ok=True)
        for path, sha256 in parcel.files.items():
            store.put_at(sha256, place(self._root, path))
        try:
            code: Code = worker.call(engine.group, engine.seconds, _code_of, engine)
            if found := differences(code.packages, parcel.code.packages):
                raise Unfit(f"for {name}, {found}. Install the same packages")
            if changed := sorted(
                {module for module, _ in code.modules.items() ^ parcel.code.modules.items()}
            ):
                raise Unfit(
                    f"for {name}, it lacks or has another {', '.join(changed)}. Install the same code"
                )
            declared = [path_digest(Path(file)) for file in worker.load(engine).files]
        except ProcessLost:
            raise
        except (EngineFault, InputError, Unavailable) as error:
            raise Unfit(
                f"{name} loads here but not there: {str(error).rstrip('.')}. "
                "A file is sent only if the engine lists it in `files`"
            ) from None
        if declared != parcel.declared:
            raise Unfit(f"{name} uses other files there. Name them relative to the engine's own file")
        self._engines[engine.handle] = engine

    def call(self, worker: LocalWorker, group: str, *arguments: Any) -> Any:
        return worker.call(group, *arguments)

    def use(self, worker: LocalWorker, handle: str, *arguments: Any) -> Any:
        return worker.use(self._engines[handle], *arguments)

    def ping(self, _: LocalWorker) -> None:
        """Answers only while the Dask worker is still at work."""


def _code_of(engine: Loadable) -> Code:
    if engine.folder:
        os.chdir(engine.folder)
    return code_behind(str(engine.spec.adapter))


def begin(name: str, seats: int) -> None:
    # Under a nanny this process is a daemon, which may have no children. Ours end by themselves with it.
    multiprocessing.current_process().daemon = False
    _sessions[name] = Session(name, seats)
    threading.Thread(target=_end_when_abandoned, args=(name,), daemon=True).start()


def _end_when_abandoned(name: str) -> None:
    while (session := _sessions.get(name)) and not session.is_abandoned:
        time.sleep(5)
    end(name)


def end(name: str) -> None:
    if session := _sessions.pop(name, None):
        session.close()


def serve(name: str, seat: int, serial: int, method: str, *arguments: Any) -> Any:
    if (session := _sessions.get(name)) is None:
        raise Gone
    return session.serve(seat, serial, method, arguments)


def outcome(function: Callable[..., Any], *arguments: Any) -> tuple[Any, Exception | None]:
    """Errors travel as values, since Dask would log one with the task's arguments."""
    try:
        return function(*arguments), None
    except (EngineFault, InputError, Unavailable, Gone) as error:
        return None, error
    except Stopped:
        return None, Gone()
    except OSError as error:
        return None, Unfit(f"it cannot work: {error}. Check its disk and its NULLTEST_CACHE")
