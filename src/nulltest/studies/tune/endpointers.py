"""The endpointers that the tuner tries: today's, with other values for four of its settings."""

import itertools

import numpy as np

from nulltest.engines.endpointers.machine import frames_in, runs_needed
from nulltest.engines.endpointers.settings import Endpointer
from nulltest.results.tune.feeds import TunedSettings
from nulltest.scoring.faults import PlainEndpointer
from nulltest.scoring.sweep import SILENCES_MS, THRESHOLDS
from nulltest.scoring.verdicts import Values
from nulltest.studies.tune.today import framework_of

_STARTS_MS = (50, 100, 200)
_MIN_VOLUMES = (0.0, 0.6, 0.7, 0.8)
_EARLY_MS = 300  # How long before a turn's end its scores may fall, which a longer silence can make up for.
# The harm for each turn that a changed setting must save. A higher volume risks quieter callers than these.
_PRICE_OF_A_SETTING, _PRICE_OF_A_HIGHER_VOLUME = 0.02, 0.05


def grid(today: Endpointer, most_latency_ms: float) -> list[Endpointer]:
    """Of endpointers that do equally well the first is chosen, so those nearest to today's come first.

    So do the longest silences: the shortest that cut off none of these speakers would cut off others.
    """

    def nearest_first(values: tuple[float, ...], own: float) -> list[float]:
        return sorted({own, *values}, key=lambda each: (abs(each - own), each))

    plain = {"rules": framework_of(today), "leave_threshold": None, "smoothing": 0, "turn_model": None}
    return [
        today.model_copy(
            update=plain
            | {"threshold": threshold, "start_ms": start, "min_volume": volume}
            | _ending(today, wait)
        )
        for volume, threshold, start, wait in itertools.product(
            nearest_first(_MIN_VOLUMES, today.min_volume),
            nearest_first(THRESHOLDS, today.threshold),
            nearest_first(_STARTS_MS, today.start_ms),
            [each for each in SILENCES_MS[::-1] if each <= most_latency_ms + _EARLY_MS],
        )
    ]


def _ending(today: Endpointer, wait_ms: float) -> dict[str, float]:
    """A framework's own timer takes the longer wait. Were speech to end later instead, any knock would interrupt."""
    if today.turn_model or today.turn_silence_ms > today.silence_ms:
        return {"silence_ms": min(today.silence_ms, wait_ms), "turn_silence_ms": wait_ms}
    return {"silence_ms": wait_ms, "turn_silence_ms": 0}


def prices(today: Endpointer, tried: list[Endpointer]) -> Values:
    def price(own: Endpointer) -> float:
        changed = sum(
            getattr(own, key) != getattr(today, key) for key in ("threshold", "start_ms", "min_volume")
        )
        return changed * _PRICE_OF_A_SETTING + (
            _PRICE_OF_A_HIGHER_VOLUME if own.min_volume > today.min_volume else 0
        )

    return np.array(list(map(price, tried)))


def plain_endpointer(settings: Endpointer, frame_ms: float) -> PlainEndpointer:
    return PlainEndpointer(
        settings.threshold,
        settings.leave,
        settings.min_volume,
        *runs_needed(settings, frame_ms),
        frames_in(settings.turn_silence_ms, frame_ms),
        settings.barge_in_ms / frame_ms,
    )


def tuned_settings(endpointer: Endpointer) -> TunedSettings:
    return TunedSettings(
        threshold=endpointer.threshold,
        start_ms=endpointer.start_ms,
        silence_ms=max(endpointer.silence_ms, endpointer.turn_silence_ms),
        min_volume=endpointer.min_volume,
    )
