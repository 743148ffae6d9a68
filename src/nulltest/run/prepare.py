"""Readies engines for a run: finds their weights, learns what they declare, and times them."""

import functools
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from nulltest.base.backends import PASSTHROUGH, RAW
from nulltest.base.errors import EngineFault, InputError, Unavailable
from nulltest.engines import probe
from nulltest.engines.delay import delay_to_remove
from nulltest.engines.far_end_probe import probe_with_far_end
from nulltest.engines.fitting import for_language, with_named_decoder
from nulltest.engines.imports import code_behind, locate_module
from nulltest.engines.loading import build
from nulltest.engines.secrets import shown_settings
from nulltest.engines.spec import FILES, EngineSpec
from nulltest.engines.weights import find_weights
from nulltest.run import keys
from nulltest.run.engine import Engine
from nulltest.run.keys import Loaded
from nulltest.run.session import Session


def prepare(session: Session, specs: Sequence[EngineSpec]) -> list[Engine]:
    """Loads an engine only if the cache does not know it. One that cannot run is marked, not dropped."""
    engines = [Engine(spec, spec.id or spec.name) for spec in specs]
    for engine in engines:
        try:
            if engine.spec.hosted:
                engine.service = service = build(engine.spec, None)
                engine.key = keys.hosted(service)
                session.on_exit.callback(service.client.close)
            elif engine.spec.processed:
                engine.id = engine.spec.id or engine.spec.with_share(
                    f"{FILES}:{engine.spec.processed.resolve().name}"
                )
            elif not engine.is_raw:
                _identify(session, engine)
        except (Unavailable, EngineFault) as error:
            engine.status = "blocked" if isinstance(error, Unavailable) else "failed"
            engine.reason = str(error)
            session.progress.note(f"{engine.id} is {engine.status}: {error}")
    _settle_ids(engines)
    return engines


def _identify(session: Session, engine: Engine) -> None:
    spec = engine.spec
    if session.is_cluster and shown_settings(spec) != spec.settings:
        raise Unavailable(
            "Its settings hold a key, and no key is sent to a cluster. Name its variable under `secrets`."
        )
    engine.spec = for_language(spec)
    engine.weights = find_weights(spec)
    if engine.weights:
        engine.spec = with_named_decoder(engine.spec, engine.weights.path)
    engine.code = code_behind(str(engine.spec.adapter))
    engine.handle = keys.handle(engine, session.hardware)
    if engine.spec.adapter != spec.adapter:
        plain = replace(engine, spec=spec, code=code_behind(str(spec.adapter)))
        engine.plain_key = keys.engine(keys.handle(plain, session.hardware), [])  # Whisper declares no files.

    # Only the loaded engine can say which files it uses, so its last answer is kept and checked.
    home = locate_module(str(engine.spec.adapter).rpartition(":")[0], Path.cwd())
    last_loaded = keys.loaded(engine.handle, str(home))
    loaded = session.cache.get(last_loaded)
    # Where audio goes may depend on the environment, so that is asked each time.
    if loaded is None or loaded.declared.sends_to or not _is_unchanged(engine, loaded):
        declared = session.load(engine)
        loaded = Loaded(keys.engine(engine.handle, declared.files), declared)
        session.cache.put(last_loaded, loaded)
    engine.key = loaded.key
    engine.declared = loaded.declared
    if engine.declared.sends_to:
        session.host(engine)
        return
    session.offer(engine)
    if engine.is_live_recognizer:
        engine.key = keys.live_recognizer(engine.key)
    if spec.kind == "detector" and engine.takes_far_end:
        engine.key = keys.detector_with_far_end(engine.key)


def _is_unchanged(engine: Engine, loaded: Loaded) -> bool:
    files = loaded.declared.files
    return all(Path(file).exists() for file in files) and keys.engine(engine.handle, files) == loaded.key


def _settle_ids(engines: list[Engine]) -> None:
    """An engine's own `id` counts, unless another arm has it. Then the name that the user typed does."""
    taken: dict[str, Engine] = {}
    for engine in sorted(engines, key=lambda engine: engine.spec.id is None):
        own = engine.declared and engine.declared.id
        wanted = engine.spec.id or (own and engine.spec.with_share(own)) or engine.id
        is_impostor = wanted in (RAW, PASSTHROUGH) and engine.spec.name != wanted
        engine.id = engine.spec.name if wanted in taken or is_impostor else wanted
        if engine.id in taken:
            raise InputError(
                f"{taken[engine.id].spec.name} has the id '{engine.id}' of another engine. Change it."
            )
        taken[engine.id] = engine


def measure(session: Session, engines: Sequence[Engine], again: bool) -> None:
    """Times each engine and checks an enhancer's delay, one at a time while every other worker is idle."""
    # Made here, since a worker would import scipy for it while all the others wait.
    audio = functools.cache(probe.probe_audio)
    for engine in engines:
        if engine.declared is None or engine.status != "ok":
            continue
        enhances = engine.spec.kind == "backend"
        key = keys.probe(engine.key)
        if not again and (known := session.cache.get(key)):
            engine.probe, engine.has_answered = known, True
        else:
            if enhances:  # A detector is timed in a moment.
                session.progress.note(f"Timing {engine.id}")
            of_detector = probe_with_far_end if engine.takes_far_end else probe.probe_detector
            function = probe.probe_enhancer if enhances else of_detector
            session.wait_until_idle()
            try:
                seconds = probe.SECONDS * probe.PASSES
                engine.probe = measured = session.call(session.any_worker, engine, seconds, function, audio())
                session.cache.put(key, measured)
            except EngineFault as fault:
                engine.findings.append(f"It could not be timed: {fault}.")
        if enhances:
            lag = engine.probe.lag_samples if engine.probe else None
            engine.delay_samples, finding = delay_to_remove(engine.declared, lag)
            if not finding and lag not in (None, engine.delay_samples):
                finding = (
                    f"It lags by {lag} samples and {engine.delay_samples} were removed, which lowers SI-SDR."
                )
            engine.findings += [finding] if engine.probe and finding else []
        if engine.probe and not engine.probe.repeats:
            engine.findings.append(
                "Its output changes from one reset to the next, so its rows may not repeat."
            )
