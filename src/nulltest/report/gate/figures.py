"""How the gate's comment names and writes each figure."""

from typing import NamedTuple

from nulltest.report.formatting import interval, number
from nulltest.report.wording import rate_name
from nulltest.results.gate.margins import (
    FALSE_ALARMS,
    INVENTED,
    LOOPS,
    MISSES,
    MS,
    PER_MINUTE,
    POINTS,
    UNITS,
    WER,
)
from nulltest.results.gate.records import Finding
from nulltest.results.turns.figures import TurnFigure

_TITLES = {
    INVENTED: "Invented words a min",
    LOOPS: "Clips with a loop %",
    FALSE_ALARMS: "VAD false alarms %",
    MISSES: "VAD misses %",
    TurnFigure.LATENCY_MEAN: "Mean latency ms",
    TurnFigure.LATENCY_P50: "P50 latency ms",
    TurnFigure.LATENCY_P90: "P90 latency ms",
    TurnFigure.CUTOFFS_PER_TURN: "Turns cut off %",
    TurnFigure.CUTOFFS_PER_PAUSE: "Pauses cut %",
    TurnFigure.NEVER_ENDS: "Turns that never end %",
    TurnFigure.FALSE_BARGE_INS: "False barge-ins a min",
    TurnFigure.REPLIES_INTERRUPTED: "Replies interrupted %",
    TurnFigure.FALSE_STARTS: "False starts a min",
    TurnFigure.HELD_OPEN: "Held open %",
    TurnFigure.MISSED: "Missed turns %",
    TurnFigure.MISSED_SHORT: "Missed short turns %",
    TurnFigure.MISSED_MEDIUM: "Missed medium turns %",
    TurnFigure.MISSED_LONG: "Missed long turns %",
    TurnFigure.ONSET_DELAY: "Onset delay ms",
    TurnFigure.CLIPPED_SPEECH: "Speech clipped %",
}


class Form(NamedTuple):
    """How the figures of a unit are written."""

    scale: float
    digits: str
    suffix: str
    plural: str


FORMS = {
    POINTS: Form(100, "z.2f", "points", "shares"),
    MS: Form(1, "z.0f", "ms", "delays"),
    PER_MINUTE: Form(1, "z.2f", "a min", "rates"),
}


def title(figure: str, unit: str) -> str:
    return f"{rate_name(unit)} %" if figure == WER else _TITLES[figure]


def in_words(finding: Finding, unit: str) -> str:
    """Its figure, for a sentence."""
    figure = finding.figure
    spelled = {
        WER: f"the {'judged ' if finding.judged else ''}{unit} error rate",
        LOOPS: "the share of clips on which the recognizer gets stuck repeating itself",
        FALSE_ALARMS: "the share of other sound that is taken for speech",
        MISSES: "the share of speech that the detector misses",
    }
    if figure in spelled:
        return spelled[figure]
    return f'"{_TITLES[figure].removesuffix(" %").removesuffix(" " + FORMS[UNITS[figure]].suffix)}"'


def movement(finding: Finding) -> str:
    """Such as "from 10.00% to 18.00%"."""
    unit = UNITS[finding.figure]
    suffix = "%" if unit == POINTS else f" {FORMS[unit].suffix}"
    levels = finding.judged or (finding.baseline, finding.candidate)
    before, after = (written(finding.figure, value) + suffix for value in levels)
    return f"from {before} to {after}"


def amount(figure: str, value: float) -> str:
    return f"{written(figure, value)} {FORMS[UNITS[figure]].suffix}"


def written(figure: str, value: float | None, sign: str = "") -> str:
    form = FORMS[UNITS[figure]]
    return number(None if value is None else form.scale * value, sign + form.digits)


def columns(finding: Finding) -> list[str]:
    """Before, after, the change and its interval."""
    figure = finding.figure
    form = FORMS[UNITS[figure]]
    levels = [written(figure, finding.baseline), written(figure, finding.candidate)]
    if finding.judged:
        judged = (written(figure, value) for value in finding.judged)
        levels = [
            one if one == other else f"{one} (judged {other})"
            for one, other in zip(levels, judged, strict=True)
        ]
    ends = interval(finding.delta_interval, form.scale, f"+{form.digits}")
    return [*levels, written(figure, finding.delta, "+"), ends]
