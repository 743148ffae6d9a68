"""What runs inside a worker process: a loop that calls functions, on engines that it keeps loaded."""

import os
import signal
import threading
import time
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from tqdm import tqdm

from nulltest.base.errors import EngineFault, InputError, Unavailable
from nulltest.engines.loading import Declared, build, declarations
from nulltest.engines.secrets import without_secrets
from nulltest.engines.spec import EngineSpec

_engines: dict[str, Any] = {}


@dataclass(frozen=True)
class Loadable:
    """All that a process needs to build an engine."""

    group: str  # Engines of different groups never share a process.
    handle: str
    spec: EngineSpec
    weights: Path | None
    seconds: float  # Allowed for loading.
    folder: Path | None = None  # Its working directory, if that is not the process's.


def serve(connection: Connection, parent: int) -> None:
    # Ctrl-C reaches the whole process group, and the parent decides what happens.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.environ.setdefault("LOGURU_LEVEL", "WARNING")  # Pipecat would announce every clip.
    os.dup2(2, 1)  # What an engine prints must not end up inside a report.
    # faster-whisper's progress bar would make a semaphore, which a killed worker leaks with a warning.
    tqdm.set_lock(threading.RLock())
    threading.Thread(target=_die_with, args=(parent,), daemon=True).start()
    while True:
        try:
            function, arguments = connection.recv()
            connection.send(_outcome(function, arguments))
        except (EOFError, OSError):
            os._exit(0)


def _die_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.5)
    os._exit(1)


def _outcome(function: Callable[..., Any], arguments: tuple[Any, ...]) -> tuple[Any, Exception | None]:
    try:
        return function(*arguments), None
    except (EngineFault, InputError, Unavailable) as error:
        kind = next(kind for kind in (EngineFault, InputError, Unavailable) if isinstance(error, kind))
        return None, kind(without_secrets(str(error)))
    except BaseException as error:  # sys.exit() in an engine included.
        frames = traceback.extract_tb(error.__traceback__)
        frame = next((frame for frame in reversed(frames) if _is_users(frame.filename)), frames[-1])
        place = (
            "" if isinstance(error, SyntaxError) else f" ({Path(frame.filename).name}, line {frame.lineno})"
        )
        return None, EngineFault(
            f"it raised {type(error).__name__}: {without_secrets(str(error))[:500]}{place}"
        )


def _is_users(file: str) -> bool:
    return not (file.startswith(("<", str(Path(__file__).parents[1]))) or "site-packages" in file)


def load(engine: Loadable) -> Declared:
    if engine.handle not in _engines:
        if engine.folder:
            os.chdir(engine.folder)
        _engines[engine.handle] = build(engine.spec, engine.weights)
    return declarations(engine.spec, _engines[engine.handle], engine.weights)


def use(handle: str, function: Callable[..., Any], *arguments: Any) -> tuple[Any, float]:
    """The result, and the seconds that it took."""
    # An engine that failed is not put back, so the next clip meets a fresh one.
    engine = _engines.pop(handle)
    started = time.perf_counter()
    result = function(engine, *arguments)
    _engines[handle] = engine
    return result, time.perf_counter() - started
