"""What only a page of turns has: the timeline of a call, and the moments to mark."""

from collections.abc import Mapping

import msgspec
from msgspec.structs import replace

from nulltest.audio import opus
from nulltest.base.controls import harmless
from nulltest.report.diagnosis.commands import MARKS_FILE, with_marks
from nulltest.report.document import Moments
from nulltest.report.formatting import counted, duration
from nulltest.report.page import moment_kinds
from nulltest.report.page.parts import Parts
from nulltest.results.diagnosis.marks import ENOUGH_MARKS
from nulltest.results.diagnosis.summary import DiagnosisSummary
from nulltest.results.plain import to_plain
from nulltest.results.timelines.records import MomentCount, Timelines
from nulltest.results.turns.summary import TurnSummary

_SCRIPTS = ("call_player.js", "shapes.js", "moments.js", "lanes.js", "timeline.js")
_MARKING_SCRIPTS = ("marks.js", "marking.js")


def timeline_parts(
    summary: TurnSummary | DiagnosisSummary, timelines: Timelines, sounds: Mapping[str, bytes]
) -> Parts:
    is_drawn = any(call.drawing for call in timelines.calls)
    calls = [replace(call, id=harmless(call.id)) for call in timelines.calls]
    labels = {
        "backend": {each.id: harmless(each.label) for each in summary.backends},
        "vad": {each.id: harmless(each.label) for each in summary.detectors},
        "endpointer": {each.id: harmless(each.label) for each in summary.endpointers},
        "condition": {each.name: harmless(each.name) for each in summary.conditions},
    }
    data = msgspec.to_builtins(replace(timelines, calls=calls)) | {
        "labels": labels,
        "kinds": moment_kinds.for_script(),
        "rate": opus.RATE,
    }
    marking = None
    if isinstance(summary, DiagnosisSummary) and summary.marking and timelines.questions:
        data |= {"marks": to_plain(summary.marking), "marksFile": MARKS_FILE, "enough": ENOUGH_MARKS}
        marking = {"file": MARKS_FILE, "command": with_marks(summary)}
    tones = {moment_kinds.WORDINGS[kind].tone for each in timelines.counts for kind in each.counts}
    timeline = {
        "is_drawn": is_drawn,
        "tones": {tone: meaning for tone, meaning in moment_kinds.TONES.items() if tone in tones},
        "contents": _contents(timelines, summary),
    }
    return Parts(
        variables={"timeline": timeline, "marking": marking},
        scripts=[*_SCRIPTS, *(_MARKING_SCRIPTS if marking else ())],
        styles=["timeline.css"],
        data=data,
        sounds={
            name: sounds[name]
            for call in calls
            for piece in call.pieces
            for name in (piece.caller, piece.agent)
            if name
        },
        can_play=lambda moments: is_drawn and any(_has(each, moments) for each in timelines.counts),
    )


def _has(count: MomentCount, moments: Moments) -> bool:
    parts = ("backend", "vad", "endpointer", "condition")
    is_within = all(getattr(moments, part) in (None, getattr(count, part)) for part in parts)
    return is_within and any(kind in count.counts for kind in moments.kinds)


def _contents(timelines: Timelines, summary: TurnSummary | DiagnosisSummary) -> str:
    """What the page has of the calls, and what it leaves out."""
    drawn = sum(call.drawing is not None for call in timelines.calls)
    heard = sum(piece.end - piece.start for call in timelines.calls for piece in call.pieces)
    calls = counted(timelines.all_calls, "call")
    if len(summary.conditions) > 1:
        calls += " (one for each recording in each condition)"
    if drawn == timelines.all_calls and heard > timelines.all_seconds - 0.01:
        said = f"The page has all the sound of the run's {calls}: {duration(heard)}."
    else:
        sample = "the moments to mark, then " if timelines.questions else ""
        draws = f"It draws {drawn:,} of the calls. " if drawn < timelines.all_calls else ""
        said = (
            f"To stay under 25 MB, the page has {heard / 60:,.0f} of the {timelines.all_seconds / 60:,.0f} minutes "
            f"of sound in the run's {calls}. {draws}It keeps {sample}a few moments for every figure, then whole "
            "calls while there is room. A lane is pale where its sound is left out. "
            "To hear the rest, run on fewer or shorter calls."
        )
    before = ", before any enhancer" if len(summary.backends) > 1 else ""
    return (
        f"{said} You hear the line as it came in{before}, compressed, with each party brought to full volume."
    )
