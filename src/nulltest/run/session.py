"""The cache and the workers, and the rules for calling an engine on them."""

import threading
import time
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from types import TracebackType
from typing import Any, Self

from nulltest.audio.samples import Audio
from nulltest.base.errors import EngineFault
from nulltest.base.files import cache_folder
from nulltest.base.progress import Progress
from nulltest.data.synthetic import demo_corpus
from nulltest.engines.loading import Declared
from nulltest.engines.spec import Kind
from nulltest.engines.transcribing import transcribe
from nulltest.run import keys
from nulltest.run.audio_cache import AudioCache
from nulltest.run.batching import Batcher, transcribe_all
from nulltest.run.cache import Cache, Key
from nulltest.run.cluster.pool import ClusterPool
from nulltest.run.engine import Engine
from nulltest.run.hardware import default_jobs, hardware
from nulltest.run.keys import Heard
from nulltest.run.paces import Paces
from nulltest.run.pool import BUILT_IN, Item, LocalWorker, Pool, ProcessLost, Result, Worker
from nulltest.run.worker import Loadable

# The time allowed for a call: so many seconds, and so many more for each second of audio.
_PATIENCE: dict[Kind, tuple[float, float]] = {
    "backend": (20, 5),
    "detector": (20, 2),
    "recognizer": (300, 20),
    "turn model": (20, 5),
}
_LOAD_SECONDS = 120
_MOST_PROCESSES_LOST = 3
_TRIAL_SECONDS = 2
_TRIALS = ("nulltest.engines.probe", "nulltest.engines.audit")  # Their calls are unlike a clip's.


class Session:
    def __init__(
        self, jobs: int | None, timeout: float | None, progress: Progress, cluster: str | None = None
    ) -> None:
        self.audio = AudioCache(cache_folder())
        self.cache = Cache(cache_folder())
        if self.audio.is_off:
            self.cache.remove_sounds()
        self.is_cluster = cluster is not None
        self.pool: Pool | ClusterPool
        if cluster is None:
            self.pool, self.hardware = Pool(jobs or default_jobs()), hardware()  # That the engines run on.
        else:
            self.pool = ClusterPool(cluster, jobs, progress)
            self.hardware = self.pool.hardware
        self._local = LocalWorker()  # It holds a GPU's models, or tries an engine before a cluster gets it.
        self._local_turn = threading.Lock()
        self._batchers: dict[Engine, Batcher] = {}
        self.progress = progress
        self.calls: Counter[str] = Counter()
        self.spent: dict[str, float] = {}  # Seconds inside each engine's answered calls, without loading.
        self._paces = Paces(self.cache, self.hardware)
        self._timeout = timeout
        self._lock = threading.Lock()
        self._trying = threading.Lock()
        self._hopeless: dict[Engine, bool] = {}
        self.on_exit = ExitStack()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> None:
        self.pool.close()
        self._local.stop()
        self.on_exit.close()
        self._paces.store()
        self.cache.close()

    @property
    def any_worker(self) -> Worker:
        """For single calls between jobs."""
        return self.pool.workers[0]

    def expect_work(self, jobs: int) -> None:
        """Starts workers for so many jobs, so that they get ready while this process does."""
        if isinstance(self.pool, Pool):
            self.pool.start(jobs)

    def wait_until_idle(self) -> None:
        """Between jobs, only a worker that is still starting can be busy."""
        if isinstance(self.pool, Pool):
            self.pool.wait_for_start()

    def map(
        self, title: str, job: Callable[[Worker, Item], Result], items: Collection[Item]
    ) -> Iterator[tuple[Item, Result]]:
        """Yields each item's result as it finishes, and shows the progress."""
        self.progress.start(title, len(items))
        for finished in self.pool.map(job, items):
            self.progress.advance()
            yield finished

    def pace(self, engine: Engine) -> tuple[float, float] | None:
        """Its seconds a call and its seconds of audio a call, in earlier runs on this hardware."""
        return self._paces.of(engine.key)

    def _note(self, engine: Engine, seconds: float, audio_seconds: float | None) -> None:
        with self._lock:
            self.spent[engine.id] = self.spent.get(engine.id, 0.0) + seconds
        if audio_seconds is not None:
            self._paces.add(engine.key, seconds, audio_seconds)

    def load(self, engine: Engine) -> Declared:
        """Always on this machine: only a loaded engine can say which files a cluster must be sent."""
        if isinstance(self.pool, Pool) and not engine.batch_size:
            return self.pool.load(self._loadable(engine))
        return self._local.load(self._loadable(engine))

    def offer(self, engine: Engine) -> None:
        """Makes an engine, whose key is now known, available to the workers."""
        assert engine.declared
        if not isinstance(self.pool, Pool):
            self.pool.offer(self._loadable(engine), engine.code, engine.declared)

    def host(self, engine: Engine) -> None:
        """In place of `offer`, for a user's recognizer that declares `sends_to`."""
        from nulltest.run.own_service import OwnService  # It brings the HTTP client, which is slow to import.

        assert engine.declared
        engine.service = service = OwnService(
            self._loadable(engine),
            engine.declared,
            keys.own_service(engine),
            lambda seconds: self._patience(engine, [seconds]),
        )
        engine.key = keys.hosted(service)
        self.on_exit.callback(service.close)

    def _patience(self, engine: Engine, lengths: list[float]) -> float:
        fixed, per_second = _PATIENCE[engine.spec.kind]
        return self._timeout * len(lengths) if self._timeout else fixed + per_second * sum(lengths)

    def _loadable(self, engine: Engine) -> Loadable:
        # A user's engine gets a process to itself: two of them may each bring a module of the same name.
        group = BUILT_IN if engine.spec.built_in else engine.handle
        seconds = max(_LOAD_SECONDS, self._timeout or _PATIENCE[engine.spec.kind][0])
        weights = engine.weights.path if engine.weights else None
        return Loadable(group, engine.handle, engine.spec, weights, seconds)

    def call(
        self,
        worker: Worker,
        engine: Engine,
        audio_seconds: float,
        function: Callable[..., Any],
        *arguments: Any,
    ) -> Any:
        """Runs `function(the engine, *arguments)` in the worker. Every failure of the engine is an EngineFault."""
        self._refuse_if_hopeless(worker, engine, function, arguments)
        with self._lock:
            self.calls[engine.id] += 1
        return self._run(worker, engine, audio_seconds, function, *arguments)

    def call_with_several(
        self, worker: Worker, recognizer: Engine, function: Callable[..., Any], clips: Sequence[Audio]
    ) -> Any:
        """`function(the recognizer, clips)`, which counts as a call for each if it succeeds."""
        self._refuse_if_hopeless(worker, recognizer, transcribe, clips[:1])
        result = self._use(worker, recognizer, [clip.seconds for clip in clips], function, clips)
        with self._lock:
            self.calls[recognizer.id] += len(clips)
        return result

    def _run(
        self,
        worker: Worker,
        engine: Engine,
        audio_seconds: float,
        function: Callable[..., Any],
        *arguments: Any,
    ) -> Any:
        if engine.batch_size and function is transcribe and not self.is_cluster:
            return self._batcher(engine, engine.batch_size).transcribe(*arguments)
        return self._use(worker, engine, [audio_seconds], function, *arguments)

    def _refuse_if_hopeless(
        self, worker: Worker, engine: Engine, function: Callable[..., Any], arguments: Sequence[Any]
    ) -> None:
        """The first calls may all have been of one bad clip. So a clip that is known to be sound decides."""
        if engine.has_answered or engine.processes_lost < _MOST_PROCESSES_LOST:
            return
        with self._trying:
            if engine not in self._hopeless:
                clip = demo_corpus().clips[0].load()
                speech = Audio(clip.samples[: _TRIAL_SECONDS * clip.rate], clip.rate)
                sound = [speech.at(each.rate) if isinstance(each, Audio) else each for each in arguments]
                try:
                    self._run(worker, engine, speech.seconds, function, *sound)
                    self._hopeless[engine] = False
                except EngineFault as fault:
                    self._hopeless[engine] = isinstance(fault, ProcessLost)
        if self._hopeless[engine]:
            raise EngineFault(
                f"not tried: it hung or killed its process on its first {_MOST_PROCESSES_LOST} calls, "
                "and on a built-in clip"
            )

    def _use(
        self,
        worker: Worker,
        engine: Engine,
        lengths: list[float],
        function: Callable[..., Any],
        *arguments: Any,
    ) -> Any:
        """`lengths` are the seconds of each clip in the call."""
        if self.is_cluster:
            self._local.release()
        seconds = self._patience(engine, lengths)
        try:
            result, took = worker.use(self._loadable(engine), seconds, function, *arguments)
        except ProcessLost:
            with self._lock:
                engine.processes_lost += len(lengths) == 1  # A batch's clips are each tried again.
            raise
        engine.has_answered = True
        for length in lengths:
            self._note(engine, took / len(lengths), None if function.__module__ in _TRIALS else length)
        return result

    def _batcher(self, engine: Engine, size: int) -> Batcher:
        def run(clips: list[Audio]) -> list[str]:
            return list(
                self._use(self._local, engine, [each.seconds for each in clips], transcribe_all, clips)
            )

        with self._lock:
            return self._batchers.setdefault(engine, Batcher(run, size, self._local_turn))

    def send(self, engine: Engine, audio: Audio, key: Key[str | Heard]) -> str | Heard:
        """A hosted recognizer's result for this cache key. Every failure is an EngineFault."""

        def ask() -> str | Heard:
            assert engine.service
            if engine.refusal:
                raise EngineFault(engine.refusal)
            with self._lock:
                self.calls[engine.id] += 1
            started = time.perf_counter()
            reply = engine.service.transcribe(audio, _Memo(self.cache, key))
            self._note(engine, time.perf_counter() - started, audio.seconds)
            return Heard(reply.text, reply.model, reply.final_ms)

        return self.cache.get_or_make(key, ask)


@dataclass(frozen=True)
class _Memo:
    cache: Cache
    key: Key[str | Heard]

    def get(self, name: str) -> Any:
        return self.cache.get(keys.memo(self.key, name))

    def put(self, name: str, value: object) -> None:
        self.cache.put(keys.memo(self.key, name), value)
