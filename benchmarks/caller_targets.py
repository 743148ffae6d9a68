"""Judges the `caller` detector's targets, from the folder of a run of caller.yaml or caller_echo.yaml.

A target is judged by the measured figure. Its interval is printed beside it, as 30 calls leave a few points in doubt.
"""

import argparse
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from measuring import judged

from nulltest.base.errors import InputError
from nulltest.results.stored import read_summary
from nulltest.results.turns.figures import FigureChange, Measured, TurnFigure
from nulltest.results.turns.setups import Setup, TurnCell
from nulltest.results.turns.summary import TurnSummary

SILERO = Setup("raw", "silero:8k", "livekit")
QUIET = "clean"
MOST_LATER_MS = 50


class Targets(NamedTuple):
    """The most, in percent or in points."""

    interrupted: float | None  # None: no more than Silero in the same condition.
    never_ends: float
    more_missed: float  # These two are against Silero on the quiet line.
    more_cutoffs: float


NOTHING, DISTANT, CLOSE = Targets(None, 0, 1, 3), Targets(3, 1, 2, 5), Targets(10, 3, 4, 10)
TARGETS = {
    QUIET: NOTHING,
    "caller_drops_12db": NOTHING,
    "competing_snr12": DISTANT,
    "room_talker_snr12": DISTANT,
    "babble_snr10": DISTANT,
    "competing_snr6": CLOSE,
    "six_voices_snr5": CLOSE,
}
BARGE_IN = "echo_barge_in"
ECHO_TARGETS = {  # The most, in percent. The first three seconds of a call count too.
    "echo_ser0": ("replies interrupted", TurnFigure.REPLIES_INTERRUPTED, 10),
    "echo_late": ("replies interrupted", TurnFigure.REPLIES_INTERRUPTED, 10),
    BARGE_IN: ("turns missed", TurnFigure.MISSED, 10),
}


def within(what: str, found: Measured | FigureChange | None, most: float, unit: str) -> bool:
    if isinstance(found, FigureChange):
        value, ends, form = found.delta, found.delta_interval, "+.1f"
    elif found and found.value is not None:
        value, ends, form = found.value, found.interval, ".1f"
    else:
        return judged(f"{what}: could not be measured", False)
    scale = 1 if unit == " ms" else 100
    said = f"{what}: {scale * value:{form}}{unit} (at most {most:g})"
    if ends:
        said += f", interval {scale * ends[0]:{form}} to {scale * ends[1]:{form}}"
    return judged(said, round(scale * value, 3) <= most)


def judge(name: str, cell: TurnCell, targets: Targets) -> Iterator[bool]:
    if cell.failed_streams:
        yield judged(f"{name}: {cell.failed_streams} calls failed", False)
    beside = cell.against_baseline or {}
    quiet = beside if name == QUIET else cell.against_quiet or {}
    replies = TurnFigure.REPLIES_INTERRUPTED
    if targets.interrupted is None:
        yield within(f"{name}, replies interrupted beyond Silero's", beside.get(replies), 0, " points")
    else:
        yield within(f"{name}, replies interrupted", cell.figures[replies], targets.interrupted, "%")
    yield within(
        f"{name}, turns that never end", cell.figures[TurnFigure.NEVER_ENDS], targets.never_ends, "%"
    )
    for what, figure, most, unit in (
        ("turns missed", TurnFigure.MISSED, targets.more_missed, " points"),
        ("cutoffs", TurnFigure.CUTOFFS_PER_TURN, targets.more_cutoffs, " points"),
        ("onset", TurnFigure.ONSET_DELAY, MOST_LATER_MS, " ms"),
        ("end of turn", TurnFigure.LATENCY_MEAN, MOST_LATER_MS, " ms"),
    ):
        yield within(f"{name}, {what} against Silero on the quiet line", quiet.get(figure), most, unit)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--vad", default="caller", help="The detector to judge.")
    given = parser.parse_args()
    try:
        summary = read_summary(given.folder)
    except InputError as error:
        parser.error(str(error))
    if not (isinstance(summary, TurnSummary) and summary.results and summary.results[0].setup == SILERO):
        parser.error(f"{given.folder}: is not a run of `nulltest turns` with silero:8k and livekit first.")
    setup = SILERO._replace(vad=given.vad)
    cells = {cell.condition: cell for cell in summary.results if cell.setup == setup}
    met: list[bool] = []
    for name in ECHO_TARGETS if BARGE_IN in cells else TARGETS:
        if name not in cells:
            met.append(judged(f"{name}: was not run", False))
        elif name in ECHO_TARGETS:
            what, figure, most = ECHO_TARGETS[name]
            met.append(within(f"{name}, {what}", cells[name].figures[figure], most, "%"))
        else:
            met += judge(name, cells[name], TARGETS[name])
    print(f"{sum(met)} of {len(met)} met, on {summary.corpus.clips} calls with {summary.corpus.turns} turns.")
    return not all(met)


if __name__ == "__main__":
    sys.exit(main())
