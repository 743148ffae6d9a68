"""A set of the matrix's rows to cells."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from nulltest.base.backends import PASSTHROUGH, RAW
from nulltest.results.matrix import measures
from nulltest.results.matrix.cells import (
    INVENTED_MARGIN,
    CellStatus,
    Difference,
    Invented,
    Judgement,
    OwnRaw,
    Totals,
)
from nulltest.results.matrix.records import FrameErrors, MatrixRow, MatrixRun
from nulltest.results.paired import Change, ClusterBy, Paired, Rate, paired
from nulltest.results.plain import Record, extended
from nulltest.results.records import ConditionRecord, EngineRecord
from nulltest.results.word_errors import (
    FinalLatency,
    LoopChange,
    WordErrors,
    compare_words,
    judged_wer,
    total_counts,
    word_error_rate,
)
from nulltest.scoring.sequential import share_of
from nulltest.scoring.verdicts import Comparison

Conditions: TypeAlias = Sequence[ConditionRecord]

INVENTED_RATE: Rate[MatrixRow] = Rate(
    MatrixRow.judged_errors, lambda row: row.seconds / 60, INVENTED_MARGIN, counts_without_whole=True
)
_NO_CHANGE = Change(
    delta=None, interval=None, verdict=None, cause=None, clusters=None, more_audio_seconds=None
)


@dataclass(frozen=True)
class Contest:
    """An arm against another, in some conditions."""

    paired: Paired[MatrixRow]
    metric: Rate[MatrixRow]
    share: float  # Of this comparison's chance of error, which its looks divide.
    seconds: float

    def compared(self, family: int) -> Comparison:
        return compare_words(self.paired, self.metric, family / self.share).words

    def judged(self, family: int) -> Judgement:
        speechless = self.metric is INVENTED_RATE
        found = compare_words(self.paired, self.metric, family / self.share)
        rest = found.without_loops
        return Judgement.of(
            Change.of(found.words, self.seconds),
            speechless,
            rests_on_loops=found.rests_on_loops,
            without_loops=Difference.of(Change.of(rest, self.seconds), speechless) if rest else None,
            loop_change=LoopChange.of(found.loops),
        )


class Tally:
    """The cells of some rows of a run: all of them, or one group's."""

    def __init__(self, run: MatrixRun, rows: Sequence[MatrixRow], cluster_by: ClusterBy) -> None:
        self._run = run
        self._cluster_by = cluster_by
        self._wer: Rate[MatrixRow] = word_error_rate(run.options.margin / 100)
        self._clean = measures.clean_places(rows)
        self._by_cell: dict[tuple[str, str, str], list[MatrixRow]] = defaultdict(list)
        for row in rows:
            self._by_cell[row.backend, row.stt, row.condition].append(row)

    def was_scored(self, backend: str, stt: str, conditions: Conditions) -> bool:
        return any(map(MatrixRow.is_scored, self._rows(backend, stt, conditions)))

    def totals(
        self, backend: EngineRecord, recognizer: EngineRecord, conditions: Conditions, family: int
    ) -> Totals:
        rows = self._rows(backend.id, recognizer.id, conditions)
        scored = list(filter(MatrixRow.is_scored, rows))
        failed = [row for row in rows if row.status != "ok"]
        status, reason = _status(rows, failed, backend, recognizer, conditions)
        frames = {engine.id: _frames(rows, engine.id) for engine in self._run.detectors}
        speechless = _is_speechless(conditions)
        judged = {
            other: self.contest(backend.id, other, recognizer.id, conditions).judged(max(family, 1))
            for other in {self._run.baseline, RAW} - {backend.id}
            if scored
        }
        change = judged.pop(self._run.baseline, Judgement.of(_NO_CHANGE, speechless, rests_on_loops=None))
        change.of_words = change.wer  # Every cell has these keys, even where nobody speaks.
        counts = total_counts(scored)
        return extended(
            WordErrors.of(counts),
            Totals,
            status=status,
            reason=reason,
            clips=len(scored),
            failed_clips=len(failed),
            loops=sum(1 for row in scored if row.loop),
            judged_wer=judged_wer(scored, counts),
            change=change,
            against_raw=judged.get(RAW),
            invented=Invented(_invented_per_minute(scored)) if speechless else None,
            own_raw=self._own_raw(scored, recognizer.id, conditions),
            final_latency_ms=FinalLatency.of([row.final_ms for row in rows if row.final_ms is not None]),
            frames=next(iter(frames.values()), FrameErrors.of(None)),
            detectors=frames if len(frames) > 1 else None,
            measures=measures.means(measures.counted_rows(rows, self._clean)),
            look=self._look([backend.id], conditions),
        )

    def contest(self, backend: str, other: str, stt: str, conditions: Conditions) -> Contest:
        look = self._look([backend, other], conditions)
        rows = list(filter(MatrixRow.is_scored, self._rows(backend, stt, conditions, look)))
        partners = [row for row in self._rows(other, stt, conditions, look) if row.reference is not None]
        if other == RAW:
            partners = _own_raws(rows, partners)
        return Contest(
            paired(rows, partners, MatrixRow.is_scored, self._cluster_by),
            INVENTED_RATE if _is_speechless(conditions) else self._wer,
            self._share(look),
            sum({row.id: row.seconds for row in rows}.values()),
        )

    def measure_changes(self, backend: str, stt: str, family: int) -> dict[str, measures.MeasureChange]:
        arms = (backend, self._run.baseline)
        look = self._look(arms, self._run.conditions)
        own, baseline = (
            measures.counted_rows(self._rows(arm, stt, self._run.conditions, look), self._clean)
            for arm in arms
        )
        return measures.changes(own, baseline, family / self._share(look))

    def _own_raw(self, scored: Sequence[MatrixRow], stt: str, conditions: Conditions) -> OwnRaw | None:
        if not any(row.control for row in scored):
            return None
        raw = {row.place: row for row in self._rows(RAW, stt, conditions)}
        own = list(filter(MatrixRow.is_scored, (row.own_raw(raw[row.place]) for row in scored)))
        wer = WordErrors.of(total_counts(own)).wer
        return OwnRaw(wer, _invented_per_minute(own)) if _is_speechless(conditions) else OwnRaw(wer)

    def _rows(
        self, backend: str, stt: str, conditions: Conditions, look: int | None = None
    ) -> list[MatrixRow]:
        """A pool takes only the clips that all its cells have, as a cell's size depends on its result."""
        rows = [row for condition in conditions for row in self._by_cell[backend, stt, condition.name]]
        if (look := look or self._look([backend], conditions)) is None:
            return rows
        return [row for row in rows if row.look <= look]

    def _look(self, backends: Sequence[str], conditions: Conditions) -> int | None:
        """In a sequential run, the last look that all these cells reached."""
        if not (design := self._run.sequential):
            return None
        names = {condition.name for condition in conditions}
        reached = (design.reached.get(backend, {}) for backend in backends)
        return min((look for each in reached for name, look in each.items() if name in names), default=0)

    def _share(self, look: int | None) -> float:
        design = self._run.sequential
        return share_of(look, len(design.looks)) if design and look else 1


class Families(Record):
    """How many comparisons of each kind share one chance of error."""

    pooled: int
    cells: int
    groups: int


def families_of(run: MatrixRun, tally: Tally, groups: Collection[Tally] = ()) -> Families:
    """Passthrough is the same audio as raw, so it cannot give a false finding and uses up no error rate."""
    contested = [
        (backend.id, recognizer.id)
        for recognizer in run.recognizers
        for backend in run.backends
        if backend.id not in (run.baseline, PASSTHROUGH)
    ]
    return Families(
        pooled=sum(tally.was_scored(*arm, run.conditions) for arm in contested),
        cells=sum(tally.was_scored(*arm, [each]) for arm in contested for each in run.conditions),
        groups=sum(part.was_scored(*arm, run.conditions) for arm in contested for part in groups),
    )


def _status(
    rows: Sequence[MatrixRow],
    failed: Sequence[MatrixRow],
    backend: EngineRecord,
    recognizer: EngineRecord,
    conditions: Conditions,
) -> tuple[CellStatus, str | None]:
    if failed:
        return "partial" if len(failed) < len(rows) else "failed", failed[0].reason
    if rows:
        return "ok", None
    if all(condition.blocked for condition in conditions):
        return "blocked", conditions[0].blocked
    culprit = backend if backend.status != "ok" else recognizer
    return culprit.status, culprit.reason


def _own_raws(rows: Sequence[MatrixRow], raws: list[MatrixRow]) -> list[MatrixRow]:
    """The raw rows as these rows' own run had them."""
    merged = {row.place: row for row in rows if row.control}
    if not merged:
        return raws
    return [row.own_raw(raw) if (row := merged.get(raw.place)) else raw for raw in raws]


def _is_speechless(conditions: Conditions) -> bool:
    return all(condition.speechless for condition in conditions)


def _invented_per_minute(rows: Sequence[MatrixRow]) -> float | None:
    counts = total_counts(rows)
    return 60 * counts.insertions / sum(row.seconds for row in rows) if counts else None


def _frames(rows: Sequence[MatrixRow], detector: str) -> FrameErrors:
    return FrameErrors.total([row.detectors[detector] for row in rows if detector in row.detectors])
