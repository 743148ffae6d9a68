"""A benchmark for the audio front end of speech recognition and voice agents.

The names in `__all__` and in `nulltest.live.__all__` are the public API. Everything else may change between releases.
"""

import importlib
import os
from typing import TYPE_CHECKING, Any

# These libraries report usage unless told otherwise, and read the switch when they are imported.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")

if TYPE_CHECKING:
    from nulltest.base.errors import InputError, Unavailable
    from nulltest.engines.protocols import Detector, Enhancer
    from nulltest.results.gate.decision import compare_runs
    from nulltest.scoring.text import normalize
    from nulltest.scoring.words import WordCounts, count_errors
    from nulltest.studies.matrix.study import run_matrix
    from nulltest.studies.tune.study import run_tuning
    from nulltest.studies.turn_studies import run_turns
    from nulltest.studies.vad.study import run_vad

__all__ = [
    "Detector",
    "Enhancer",
    "InputError",
    "Unavailable",
    "WordCounts",
    "compare_runs",
    "count_errors",
    "normalize",
    "run_matrix",
    "run_tuning",
    "run_turns",
    "run_vad",
]

_HOMES = {
    "Detector": "engines.protocols",
    "Enhancer": "engines.protocols",
    "InputError": "base.errors",
    "Unavailable": "base.errors",
    "WordCounts": "scoring.words",
    "compare_runs": "results.gate.decision",
    "count_errors": "scoring.words",
    "normalize": "scoring.text",
    "run_matrix": "studies.matrix.study",
    "run_tuning": "studies.tune.study",
    "run_turns": "studies.turn_studies",
    "run_vad": "studies.vad.study",
}


def __getattr__(name: str) -> Any:
    # On demand, so that a worker or a light command does not pay for the whole package.
    if name not in _HOMES:
        raise AttributeError(f"module 'nulltest' has no attribute {name!r}")
    return getattr(importlib.import_module(f"nulltest.{_HOMES[name]}"), name)
