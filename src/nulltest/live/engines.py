"""Engines in the agent's own process, by the names that the benchmark takes."""

import os
from typing import Any

from nulltest.base.errors import InputError
from nulltest.engines.delay import delay_to_remove
from nulltest.engines.driver import feed
from nulltest.engines.loading import build, declarations
from nulltest.engines.probe import blocks_for, lag_of
from nulltest.engines.registry import find_engine
from nulltest.engines.spec import EngineSpec, Kind
from nulltest.engines.weights import find_weights


def built(spec: EngineSpec) -> Any:
    if problem := spec.not_live:
        raise InputError(f"'{spec.name}' cannot run in a live call: {problem}.")
    weights = find_weights(spec)
    return build(spec, weights.path if weights else None, own_process=False) if spec.adapter else None


def live_engine(kind: Kind, given: Any) -> Any:
    """From a name or an object. None for raw."""
    if isinstance(given, str | os.PathLike):
        given = built(find_engine(kind, os.fspath(given)))
    if given is not None:
        declarations(EngineSpec(kind, "", None), given, None)
    return given


def delay_of(enhancer: Any) -> int:
    """The delay to remove, in the engine's samples, found as the benchmark finds it."""
    samples = blocks_for(enhancer).ravel()
    enhancer.reset()
    lag = lag_of(enhancer, samples, feed(enhancer, samples))
    return delay_to_remove(declarations(EngineSpec("backend", "", None), enhancer, None), lag)[0]
