"""How much worse each figure may be: `2` is points, `50ms` a delay, `1/min` a rate, `wer=3` one figure."""

import math
import re
from collections.abc import Mapping, Sequence
from decimal import Context, Decimal
from typing import NamedTuple

from nulltest.base.errors import InputError, suggestion
from nulltest.results.paired import Delay
from nulltest.results.turns.figures import METRICS, MISSED_BY_LENGTH

WER, INVENTED, LOOPS = "wer", "inventedPerMinute", "loops"
LOOP_MARGIN = 0.01  # Of the clips.
FALSE_ALARMS, MISSES = "vadFalseAlarm", "vadMiss"
POINTS, MS, PER_MINUTE = "points", "ms", "/min"
UNITS = {WER: POINTS, LOOPS: POINTS, INVENTED: PER_MINUTE, FALSE_ALARMS: POINTS, MISSES: POINTS} | {
    name.value: MS if isinstance(metric, Delay) else POINTS if metric.is_share else PER_MINUTE
    for name, metric in METRICS.items()
}
_FORM = re.compile(r"(?:(\w+)\s*=)?\s*([-+.\de]+)\s*(points?|ms|/min)?")


class Margin(NamedTuple):
    size: float  # In the figure's own unit, so a fraction where the user gave points.
    must_be_shown: bool
    allows_worse: bool  # A figure that is shown to be worse passes, if it is also shown to be inside.


class Asked(NamedTuple):
    text: str
    figure: str | None
    unit: str
    size: float


def read_margins(texts: Sequence[str]) -> list[Asked]:
    asked: dict[str, Asked] = {}
    for one in map(_read, texts):
        if (earlier := asked.setdefault(one.figure or one.unit, one)).size != one.size:
            raise InputError(f"--no-worse-than {one.text}: {earlier.text} sets that margin too. Give one.")
    return list(asked.values())


def margins_for(asked: Sequence[Asked], ties: Mapping[str, float]) -> dict[str, Margin]:
    """A margin for each figure in `ties`. Where none was asked for, it is the change that a report calls a tie."""
    for one in asked if ties else ():
        if not any(one.figure in (None, name) and UNITS[name] == one.unit for name in ties):
            raise InputError(
                f"--no-worse-than {one.text}: these runs have no figure that it fits. "
                f"They have {', '.join(ties)}."
            )
    sizes = {one.figure or one.unit: one.size for one in asked}
    return {
        name: Margin(
            # A loop is many errors, so a margin in points of WER is far too wide for the share of looped clips.
            size=sizes.get(name, tie if name == LOOPS else sizes.get(UNITS[name], tie)),
            # Turns of one length are too few to be held to a margin unasked.
            must_be_shown=name in sizes or name not in MISSED_BY_LENGTH,
            allows_worse=name in sizes or name != LOOPS,
        )
        for name, tie in ties.items()
    }


def margin_above(end: float) -> float:
    """The least margin of two significant digits that an interval with this upper end is inside."""
    return float(Context(prec=2).next_plus(Decimal(repr(end))))


def _read(text: str) -> Asked:
    form = _FORM.fullmatch(text.strip())
    try:
        size = float(form[2]) if form else math.nan
    except ValueError:
        size = math.nan
    if not form or not 0 < size < math.inf:
        raise InputError(
            f"--no-worse-than {text}: give a margin above zero, such as 2 (points), 50ms, 1/min or wer=2."
        )
    figure, written = form[1], POINTS if form[3] == "point" else form[3]
    if figure and figure not in UNITS:
        raise InputError(f"--no-worse-than {text}: there is no such figure. {suggestion(figure, UNITS)}")
    unit = UNITS[figure] if figure else written or POINTS
    if written not in (None, unit):
        raise InputError(f"--no-worse-than {text}: the unit of {figure} is {unit}. Give the margin in that.")
    return Asked(text, figure, unit, size / 100 if unit == POINTS else size)
