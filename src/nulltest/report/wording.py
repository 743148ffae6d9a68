"""Sentences that every study's answer shares."""

from collections.abc import Iterable
from typing import Protocol

from nulltest.report.formatting import duration
from nulltest.results.paired import Change
from nulltest.scoring.loops import KEPT_REPEATS
from nulltest.scoring.verdicts import MIN_CLUSTERS, MOST_GROWTH

MARKS = {"better": "▼", "worse": "▲", "tie": "="}
OUR_DETECTOR = "caller"


class Runnable(Protocol):
    """An engine, or an endpointer."""

    @property
    def label(self) -> str: ...

    @property
    def status(self) -> str: ...

    @property
    def reason(self) -> str | None: ...


def why_undecided(change: Change, unit: str) -> str | None:
    if change.cause is None:
        return None
    if change.cause == "failed clips":
        return "A comparison with clips missing is never called better or a tie."
    if change.cause == "more loops":
        return "It makes the recognizer repeat itself more often, so it is not called better or a tie."
    if change.cause == "few clusters":
        return f"A verdict needs {MIN_CLUSTERS} {unit}s, not {change.clusters}."
    start = f"The result does not survive leaving out one {unit}. " if change.cause == "one cluster" else ""
    if change.more_audio_seconds is None:
        return f"{start}Even {MOST_GROWTH} times the audio might not settle it."
    return f"{start}About {duration(change.more_audio_seconds)} more speech from new {unit}s may settle it."


def judged_note(unit: str, by_counts: bool = False) -> str:
    """For a report in which the recognizer looped."""
    how = ", as far as these stored counts tell" if by_counts else ""
    return (
        f"Where the recognizer got stuck repeating itself (a loop), {rate_name(unit)} counts every {unit}, but changes "
        f"and verdicts use the judged {rate_name(unit)}, which stops each loop after {KEPT_REPEATS} {unit}s{how}."
    )


def not_run(engines: Iterable[Runnable]) -> list[str]:
    return [
        f"{engine.label} {'was not run' if engine.status == 'blocked' else 'failed'}: {engine.reason}"
        for engine in engines
        if engine.status in ("blocked", "failed")
    ]


def rate_name(unit: str) -> str:
    return "WER" if unit == "word" else "CER"
