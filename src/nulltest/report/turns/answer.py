"""The turn benchmark's answer: which set-up to run, how sure that is, and the worst fault that remains."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from nulltest.report.document import Answer, Audible, Span, Text, spans, with_code
from nulltest.report.few_cases import FEW_WORDS, noted
from nulltest.report.formatting import counted, listed, percent
from nulltest.report.provenance import overlap, shares_test_data
from nulltest.report.turns.figures import (
    Labels,
    against_baseline,
    against_quiet,
    as_recorded,
    rests_on,
    words_behind,
    written,
)
from nulltest.report.turns.moments import moments_behind
from nulltest.report.wording import OUR_DETECTOR, not_run
from nulltest.results.matrix.reference_warnings import in_labels
from nulltest.results.records import EngineRecord
from nulltest.results.turns.choice import MISS_WEIGHT, choose
from nulltest.results.turns.figures import SHARE_MARGIN, FigureChange, TurnFigure
from nulltest.results.turns.setups import TurnCell, quiet_line
from nulltest.results.turns.summary import TurnSummary
from nulltest.scoring.verdicts import MIN_CLUSTERS

_FAULTS = {
    TurnFigure.REPLIES_INTERRUPTED: "interrupts {} of the agent's replies",
    TurnFigure.NEVER_ENDS: "never ends {} of turns",
    TurnFigure.MISSED: "misses {} of the caller's turns",
    TurnFigure.CUTOFFS_PER_TURN: "cuts the caller off in {} of turns",
}
_NAMES = {
    TurnFigure.REPLIES_INTERRUPTED: "interrupted replies",
    TurnFigure.NEVER_ENDS: "turns that never end",
    TurnFigure.MISSED: "missed turns",
    TurnFigure.MISSED_SHORT: "missed short answers",
    TurnFigure.CUTOFFS_PER_TURN: "cutoffs",
    TurnFigure.ONSET_DELAY: "the wait to notice the caller",
    TurnFigure.LATENCY_MEAN: "the wait to end a turn",
}
_MOST_NAMED = 3  # Of the conditions in one sentence.


def answer(summary: TurnSummary) -> Answer:
    headline = "Nothing could be scored."
    points: list[Text] = []
    if any(cell.status != "failed" for cell in summary.results):
        advice = _Advice(summary)
        headline, points = advice.headline(), list(advice.points())
    points += [
        f"{backend.label} was processed elsewhere, so its own delay is missing from its latencies."
        for backend in summary.backends
        if not backend.streamed
    ]
    points += not_run([*summary.detectors, *summary.backends, *summary.endpointers, *summary.recognizers])
    headline = " ".join([*in_labels(summary.corpus), *(summary.corpus.warnings or ()), headline])
    return Answer(f"On synthetic speech. {headline}" if summary.corpus.synthetic else headline, points)


class _Fault(NamedTuple):
    name: TurnFigure
    cell: TurnCell

    @property
    def gravity(self) -> float:
        share = self.cell.figures[self.name].value or 0
        return share * MISS_WEIGHT if self.name == TurnFigure.MISSED else share


class _Advice:
    def __init__(self, summary: TurnSummary) -> None:
        self._summary, self._labels = summary, Labels.of(summary)
        self._choice = choose(summary.results)
        self._baseline, self._chosen = self._choice.baseline, self._choice.chosen
        self._today = self._labels.setup(self._baseline)
        self._quiet = quiet_line(summary.conditions)
        self._overall = f" over the {len(summary.conditions)} conditions" if summary.conditions[1:] else ""
        faults = (_Fault(name, cell) for cell in self._by_condition(self._chosen) for name in _FAULTS)
        self._worst = max(faults, key=lambda fault: fault.gravity)

    def headline(self) -> str:
        return " ".join([self._decision(), *self._flattery(), *self._lost_callers(), *self._worst_fault()])

    def points(self) -> Iterator[Text]:
        if self._choice.switches:
            yield from self._gains()
            yield from self._losses()
        elif rival := self._choice.best_rival:
            better = [
                cell
                for cell in self._by_condition(rival)
                if cell.condition and cell.faults_per_turn and cell.faults_per_turn.verdict == "better"
            ]
            if better:
                yield f"{self._labels.setup(rival)} did make fewer faults {self._places(better)}."
        yield from self._as_recorded()
        yield from self._words()
        yield from self._next_step()
        for engine in self._flattered():
            yield f"This test may flatter {engine.label}. {overlap(engine)}"
        if self._choice.best_rival:
            yield "A fault is a reply that was interrupted, or a turn that was missed, cut off or never ended."
        endpointer = self._labels.endpointers[self._baseline.endpointer]
        yield (
            f"This takes {self._today} with {endpointer} for what you run today. ",
            *spans(with_code("If you run something else, name it first with `--vad` and `--endpointer`.")),
        )

    def _decision(self) -> str:
        today, rival = self._today, self._choice.best_rival
        change = rival.faults_per_turn.change if rival and rival.faults_per_turn else None
        if rival is None or change is None:
            return f"Nothing was compared with {today}, so there is no choice to make."
        name = self._labels.setup(rival)
        made = _difference(change) + self._overall
        if self._choice.switches:
            assert change.delta_interval
            most, least = (percent(-end, ".0f") for end in change.delta_interval)
            return (
                f"Switch from {today} to {name}. It made {made}. "
                f"That is no accident: the true gain is very likely between {least} and {most}."
            )
        if len({cell.setup for cell in self._summary.results if cell.endpointer == rival.endpointer}) > 2:
            name = f"The best of the others, {name},"
        if change.verdict == "cannot tell":
            return f"Keep {today} for now. {name} made {made}, but {self._doubt(change)}."
        ending = {
            "better": "but it missed more of the caller's turns, which is the worst fault",
            "tie": "and the two are shown to be about equal",
            "worse": "and that is no accident",
        }
        return f"Keep {today}. {name} made {made}, {ending[change.verdict]}."

    def _doubt(self, change: FigureChange) -> str:
        unit = self._summary.clustered_by
        if change.cause == "few clusters":
            return f"it takes {MIN_CLUSTERS} {unit}s to be sure"
        if change.cause == "one cluster":
            return f"that rests on one {unit}"
        if change.cause == "failed clips":
            return "some recordings failed"
        return "this run is too small to tell them apart"

    def _flattered(self) -> list[EngineRecord]:
        engines = (*self._summary.detectors, *self._summary.backends)
        chosen = (self._chosen.vad, self._chosen.backend)
        return [engine for engine in engines if engine.id in chosen and shares_test_data(engine)]

    def _flattery(self) -> Iterator[str]:
        new = [engine.label for engine in self._flattered() if engine.id != self._baseline.vad]
        if new:
            yield f"First check that on your own calls, as this test uses data that trained {listed(new)}."

    def _lost_callers(self) -> Iterator[str]:
        """Only where it misses more than the baseline does in the same condition."""
        if not self._choice.switches:
            return
        cells = self._by_condition(self._chosen)
        shown = [cell for cell in cells if _is_shown_to_miss_more(cell)]
        if shown or _is_shown_to_miss_more(self._chosen):
            cell = max(shown or [self._chosen], key=_more_missed)
            name, what = TurnFigure.MISSED, "turns"
            if (change := against_baseline(cell, name)) and change.delta <= 0:
                name, what = TurnFigure.MISSED_SHORT, "short answers"
            shares = (_share(each, name) for each in (cell, self._beside(cell)))
            place = f" {self._places(shown)}" if shown else ""
            yield f"But it misses more of the caller's {what}{place}: up to {' against '.join(shares)}."
        elif _more_missed(cell := max(cells, key=_more_missed)) > SHARE_MARGIN:
            yield (
                f"It may miss more of the caller's turns: it missed {_share(cell, TurnFigure.MISSED)} "
                f"{self._places([cell])}, which this run cannot tell from chance."
            )

    def _worst_fault(self) -> Iterator[str]:
        name, cell = self._worst
        if self._worst.gravity:
            fault = _FAULTS[name].format(_share(cell, name))
            which = "worst remaining fault" if self._choice.switches else "worst fault"
            yield f"The {which}: {self._labels.setup(cell)} {fault} {self._places([cell])}."
        elif cell.figures[TurnFigure.MISSED].of:
            yield f"{self._labels.setup(cell)} made no fault."

    def _gains(self) -> Iterator[Text]:
        gains: list[list[Span]] = [
            [
                f"{_NAMES[name]} fall from ",
                _audible(self._baseline, name),
                " to ",
                _audible(self._chosen, name),
            ]
            for name in _FAULTS
            if _is(against_baseline(self._chosen, name), "better")
        ]
        if gains:
            yield f"What gets better{self._overall}: ", *_listed(gains), "."

    def _losses(self) -> Iterator[str]:
        cells = self._by_condition(self._chosen)

        def worse(change_of: Callable[[TurnCell, TurnFigure], FigureChange | None]) -> Iterator[str]:
            for name, said in _NAMES.items():
                if places := [cell for cell in cells if _is(change_of(cell, name), "worse")]:
                    yield f"{said} {self._places(places)}"
                elif _is(change_of(self._chosen, name), "worse"):
                    yield said

        losses = list(worse(against_baseline))
        words = [(cell, words_behind(self._summary, cell)) for cell in cells]
        if misheard := [cell for cell, own in words if own and own.against_raw.verdict == "worse"]:
            losses.append(f"{self._summary.unit} errors {self._places(misheard)}")
        yield f"What gets worse: {'; '.join(losses)}." if losses else "Nothing was shown to get worse."
        if short := list(worse(against_quiet)):
            yield f"Still worse than {self._today} is on {as_recorded(self._summary)}: {'; '.join(short)}."

    def _as_recorded(self) -> Iterator[Text]:
        """Or in the first condition, as a pool of easy and hopeless ones describes no call."""
        cells = self._by_condition(self._chosen)
        cell = next((each for each in cells if each.condition == self._quiet), cells[0])
        faults: list[list[Span]] = []
        for name, said in _FAULTS.items():
            share = cell.figures[name].value
            if share or (share == 0 and name != TurnFigure.NEVER_ENDS):
                before, after = said.split("{}")
                faults.append([before, _audible(cell, name), after])
        if faults:
            place = self._places([cell])
            start = f"{place[0].upper()}{place[1:]}, {self._labels.setup(cell)} "
            yield start, *_listed(faults), f". {_latency(cell)}".rstrip()

    def _words(self) -> Iterator[str]:
        own, today = (words_behind(self._summary, cell) for cell in (self._chosen, self._baseline))
        if own is None or own.judged_wer is None:
            return
        unit, words = self._summary.unit, own.errors.wer_ref_words or 0
        said = (
            f"In what {self._labels.setup(own)} lets through{self._overall}, {own.stt} makes "
            f"{percent(own.judged_wer, '.0f')} errors in 100 {unit}s"
        )
        if self._choice.switches and today:
            said += f", against {percent(today.judged_wer, '.0f')} with {self._today}"
            if own.against_raw.verdict == "cannot tell":
                said += ", which may be chance"
        yield f"{said}, going by only {counted(words, unit)}." if words < FEW_WORDS else f"{said}."

    def _next_step(self) -> Iterator[Text]:
        if self._worst.gravity <= SHARE_MARGIN:
            return
        is_background = self._worst.name in (TurnFigure.REPLIES_INTERRUPTED, TurnFigure.NEVER_ENDS)
        if is_background and OUR_DETECTOR not in self._labels.detectors:
            yield with_code(f"If background voices or echo are the cause, add `--vad {OUR_DETECTOR}`.")
        elif self._worst.name == TurnFigure.CUTOFFS_PER_TURN:
            yield with_code("A longer wait cuts off fewer callers. `nulltest tune` looks for the best one.")
        else:
            yield with_code("`nulltest tune` looks for endpointer settings that do better.")

    def _by_condition(self, pooled: TurnCell) -> list[TurnCell]:
        """A lone condition is its own pool."""
        return [cell for cell in self._summary.results if cell.setup == pooled.setup and cell.condition] or [
            pooled
        ]

    def _beside(self, cell: TurnCell) -> TurnCell:
        """The baseline in the same condition."""
        place = self._baseline.setup, cell.condition
        return next(each for each in self._summary.results if (each.setup, each.condition) == place)

    def _places(self, cells: list[TurnCell]) -> str:
        names = [cell.condition or self._summary.conditions[0].name for cell in cells]
        if len(names) > _MOST_NAMED:
            return f"in {len(names)} of the {len(self._summary.conditions)} conditions"
        places = [f"on {as_recorded(self._summary)}"] if self._quiet in names else []
        if others := [name for name in names if name != self._quiet]:
            places.append(f"in {listed(others)}")
        return " and ".join(places)


def _difference(change: FigureChange) -> str:
    count = round(100 * abs(change.delta))
    if not count:
        return "about as many faults"
    return f"{count} {'fewer' if change.delta < 0 else 'more'} fault{'s' * (count != 1)} for every 100 turns"


def _is(change: FigureChange | None, verdict: str) -> bool:
    return change is not None and change.verdict == verdict


def _more_missed(cell: TurnCell) -> float:
    """The share of turns that it misses beyond the baseline, both there and on the quiet line."""
    changes = against_baseline(cell, TurnFigure.MISSED), against_quiet(cell, TurnFigure.MISSED)
    return min((change.delta for change in changes if change), default=0)


def _is_shown_to_miss_more(cell: TurnCell) -> bool:
    if any(
        _is(against_baseline(cell, name), "worse") for name in (TurnFigure.MISSED, TurnFigure.MISSED_SHORT)
    ):
        return True
    return _is(against_quiet(cell, TurnFigure.MISSED), "worse") and _more_missed(cell) > 0


def _share(cell: TurnCell, name: TurnFigure) -> str:
    value = cell.figures[name].value or 0
    return noted(f"{percent(value, '.1f' if 0 < value < 0.1 else '.0f')}%", rests_on(cell, name))


def _audible(cell: TurnCell, name: TurnFigure) -> Audible:
    return Audible(_share(cell, name), moments_behind(name, cell))


def _listed(clauses: list[list[Span]]) -> Iterator[Span]:
    for place, clause in enumerate(clauses, 1):
        if place > 1:
            yield " and " if place == len(clauses) else ", "
        yield from clause


def _latency(cell: TurnCell) -> str:
    if cell.figures[TurnFigure.LATENCY_MEAN].value is None:
        return ""
    said = f"It ends a turn after {written(cell, TurnFigure.LATENCY_MEAN)} ms on average"
    few = rests_on(cell, TurnFigure.LATENCY_MEAN)
    return f"{said}, going by only {few}." if few else f"{said}."
