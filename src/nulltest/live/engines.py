"""Engines in the agent's own process, by the names that the benchmark takes."""

import inspect
import os
import sys
from typing import Any

from nulltest.base.errors import InputError
from nulltest.engines.delay import delay_to_remove
from nulltest.engines.driver import feed
from nulltest.engines.loading import build, declarations
from nulltest.engines.probe import blocks_for, lag_of, probe_audio
from nulltest.engines.registry import find_engine
from nulltest.engines.spec import EngineSpec, Kind
from nulltest.engines.weights import find_weights


def built(spec: EngineSpec) -> Any:
    if problem := spec.not_live:
        raise InputError(f"'{spec.name}' cannot run in a live call: {problem}.")
    weights = find_weights(spec)
    return build(spec, weights.path if weights else None, own_process=False) if spec.adapter else None


def live_engine(kind: Kind, given: Any) -> Any:
    """From a name, a spec or an object. None for raw."""
    if isinstance(given, str | os.PathLike):
        given = find_engine(kind, os.fspath(given))
    if isinstance(given, EngineSpec):
        given = built(given)
    if given is not None:
        declarations(EngineSpec(kind, "", None), given, None)
    return given


def is_built_anew(kind: Kind, given: Any) -> bool:
    """Whether each front end gets an engine of its own from it. A name may lead to an object in a module."""
    if isinstance(given, str | os.PathLike):
        given = find_engine(kind, os.fspath(given))
    if not isinstance(given, EngineSpec):
        return False
    module, _, name = str(given.adapter).rpartition(":")
    maker = getattr(sys.modules.get(module), name, None)
    return maker is None or inspect.isclass(maker) or inspect.isroutine(maker)


def live_backends(*given: Any) -> list[tuple[Any, float]]:
    """Each one's enhancer, or None for raw, and its share. Mixes of one enhancer get the same object."""
    made: list[tuple[object, Any]] = []
    found = []
    for each in given:
        if not isinstance(each, str | os.PathLike | EngineSpec):
            found.append((live_engine("backend", each), 1.0))
            continue
        spec = each if isinstance(each, EngineSpec) else find_engine("backend", os.fspath(each))
        identity = (spec.adapter, spec.weights, spec.settings, spec.secrets, spec.transport)
        if all(known != identity for known, _ in made):
            made.append((identity, live_engine("backend", spec)))
        found.append((next(enhancer for known, enhancer in made if known == identity), spec.wet))
    return found


def delay_of(enhancer: Any) -> int:
    """The delay to remove, in the engine's samples, found as the benchmark finds it."""
    samples = blocks_for(enhancer, probe_audio()).ravel()
    enhancer.reset()
    lag = lag_of(enhancer, samples, feed(enhancer, samples))
    return delay_to_remove(declarations(EngineSpec("backend", "", None), enhancer, None), lag)[0]
