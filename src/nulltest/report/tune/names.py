"""The words for a tuning's set-ups, and the parts of its answer."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from nulltest.base.backends import RAW
from nulltest.report.document import Text
from nulltest.report.wording import why_undecided
from nulltest.results.paired import Change
from nulltest.results.tune.summary import Tuning
from nulltest.scoring.faults import MISS_WEIGHT

FRAMEWORKS = {"livekit": "LiveKit", "pipecat": "Pipecat"}
_PRESETS = {
    "livekit": "LiveKit's default settings",
    "livekit:plugin": "the settings of LiveKit's Silero plugin",
    "pipecat": "Pipecat's default settings",
    "pipecat:vad": "Pipecat's default settings and no turn model",
    "silero": "the settings of Silero's iterator",
}


class Finding(NamedTuple):
    """What one of the tuner's trials adds to its answer."""

    steps: Sequence[str] = ()  # What to change, each as an order.
    reason: str = ""  # For the headline: the gain, or why there is none.
    worst: str = ""  # The fault that is left, as a clause.
    is_open: bool = False  # Whether more evidence might lead to a change.
    points: Sequence[Text] = ()


def detector_name(tuning: Tuning, vad: str) -> str:
    return next(each.label for each in tuning.detectors if each.id == vad)


def backend_name(tuning: Tuning, backend: str) -> str:
    return (
        "raw audio" if backend == RAW else next(each.label for each in tuning.backends if each.id == backend)
    )


def setup_name(tuning: Tuning, backend: str, vad: str) -> str:
    detector = detector_name(tuning, vad)
    return detector if backend == RAW else f"{backend_name(tuning, backend)} before {detector}"


def todays_name(tuning: Tuning) -> str:
    today = tuning.today
    settings = _PRESETS.get(today.preset or "", "your own settings")
    return f"{setup_name(tuning, today.backend, today.vad)} with {settings}"


def new_engines(tuning: Tuning, backend: str, vad: str) -> Iterator[str]:
    today = tuning.today
    if vad != today.vad:
        yield f"use the detector {detector_name(tuning, vad)} in place of {detector_name(tuning, today.vad)}"
    if backend != today.backend:
        yield new_feed(tuning, backend, "detector")


def new_feed(tuning: Tuning, backend: str, listener: str) -> str:
    if backend == RAW:
        return f"give the {listener} raw audio"
    return f"clean the {listener}'s audio with {backend_name(tuning, backend)}"


def in_100(share: float | None) -> str:
    return "an unknown number" if share is None else f"{100 * share:.0f}"


def faults(change: Change) -> str:
    count = round(100 * (change.delta or 0))
    made = f"{abs(count)} {'fewer' if count < 0 else 'more'}" if count else "about as many"
    return f"{made} faults in every 100 turns"


def weighed_faults(change: Change) -> str:
    return f"{faults(change)}, counting a caller who is not heard as {MISS_WEIGHT}"


def how_sure(change: Change, unit: str) -> str:
    """Of a change in faults."""
    if change.interval is None or change.cause == "failed clips":
        return why_undecided(change, unit) or ""
    if change.verdict == "better":
        return f"That is no accident: {likely(change.interval)}."
    if change.verdict == "worse":
        return "That is no accident."
    if change.verdict == "tie":
        return "The two are shown to be about equal."
    if change.cause == "one cluster":
        return f"But that rests on one {unit}."
    fewer, more = in_100(-change.interval[0]), in_100(change.interval[1])
    doubt = f"That proves nothing: the truth could be anywhere from {fewer} fewer to {more} more."
    is_promising = (change.delta or 0) < 0 and change.more_audio_seconds
    return f"{doubt} {why_undecided(change, unit)}" if is_promising else doubt


def likely(ends: tuple[float, float], form: str = ".0f") -> str:
    """Of a gain, which is stored as a change below zero."""
    return f"the true gain is very likely between {-100 * ends[1]:{form}} and {-100 * ends[0]:{form}}"
