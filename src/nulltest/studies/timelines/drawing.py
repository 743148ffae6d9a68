"""A call as the page draws it: waveforms, scores, turns and moments."""

import base64
import math
from collections.abc import Iterable, Mapping, Sequence

import msgspec
import numpy as np

from nulltest.audio.offset import without_offset
from nulltest.audio.samples import Audio
from nulltest.results.timelines.records import Curve, Drawing, Lane, MomentKind, Stretch
from nulltest.scoring.brief_sounds import brief_sounds, heard_by
from nulltest.scoring.frames import LABEL_RATE, Scores
from nulltest.studies.timelines.calls import FollowedCall, FollowedSetup

_WAVE_STEP_SECONDS = 0.02
_MOST_POINTS = 60_000  # Of a curve. A long call's steps are longer, and each has its highest value.
_NO_WAVE = Curve(_WAVE_STEP_SECONDS, "")
_LEAST_PEAK = 0.05  # So that the hiss of a silent line is not raised to the level of speech.


def moments_of(call: FollowedCall, setup: FollowedSetup) -> Mapping[MomentKind, Sequence[Stretch]]:
    """With the brief sounds: the caller's if the call is labelled, and else all that the detector hears."""
    if MomentKind.BRIEF in setup.moments or not call.replies:
        return setup.moments
    sounds = heard_by(setup.scores, setup.block, setup.threshold) if call.speech is None else call.speech
    return {**setup.moments, MomentKind.BRIEF: brief_sounds(sounds, call.replies, setup.openings)}


def in_seconds(spans: Iterable[tuple[float, float]], call: FollowedCall) -> list[Stretch]:
    """What is still open when the call ends, ends with it."""
    seconds = call.item.facts.seconds
    return [
        (round(min(start / LABEL_RATE, seconds), 2), round(min(end / LABEL_RATE, seconds), 2))
        for start, end in spans
    ]


def without_waves(call: FollowedCall) -> Drawing:
    """All that needs no audio."""
    curves: list[Curve] = []
    lanes = []
    for setup in call.setups:
        curve = _curve(setup.scores, setup.block / LABEL_RATE)
        if curve not in curves:
            curves.append(curve)
        turns = zip(setup.openings.onset.tolist(), setup.openings.ended.tolist(), strict=True)
        moments = moments_of(call, setup)
        lanes.append(
            Lane(
                backend=setup.backend,
                vad=setup.vad,
                endpointer=setup.endpointer,
                threshold=setup.threshold,
                scores=curves.index(curve),
                turns=in_seconds(turns, call),
                moments={kind: in_seconds(spans, call) for kind, spans in moments.items() if spans},
            )
        )
    return Drawing(
        caller=_NO_WAVE,
        agent=None,
        speech=None if call.speech is None else in_seconds(call.speech, call),
        replies=None if call.replies is None else in_seconds(call.replies, call),
        scores=curves,
        lanes=lanes,
    )


def expected_bytes(drawing: Drawing, seconds: float) -> int:
    """Of its JSON, once it has both waves."""
    points = min(math.ceil(seconds / _WAVE_STEP_SECONDS) + 1, _MOST_POINTS)
    return len(msgspec.json.encode(drawing)) + 2 * (points * 4 // 3 + 60)


def wave(audio: Audio | None) -> tuple[Curve | None, float]:
    """A party's waveform, and the peak that it is drawn against."""
    if audio is None:
        return None, _LEAST_PEAK
    size = math.ceil(audio.rate * _WAVE_STEP_SECONDS)
    peaks = _highest(np.abs(without_offset(audio).samples), size)
    peak = float(peaks.max(initial=_LEAST_PEAK))
    return _curve((peaks / peak) ** (2 / 3), size / audio.rate), round(peak, 4)


def _curve(values: Scores, step: float) -> Curve:
    together = max(1, math.ceil(len(values) / _MOST_POINTS))
    levels = np.rint(255 * _highest(values, together).clip(0, 1)).astype("u1")
    return Curve(step * together, base64.b64encode(levels.tobytes()).decode())


def _highest(values: Scores, size: int) -> Scores:
    """Of each run of that many."""
    return np.maximum.reduceat(values, np.arange(0, len(values), size)) if len(values) else values
