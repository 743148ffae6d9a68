"""Two runs' rows to paired figures. The verdicts are the studies' own, with the baseline run in raw's place."""

import dataclasses
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from operator import methodcaller
from typing import Any

from msgspec.structs import replace

from nulltest.base.backends import RAW
from nulltest.results.gate.frames import FRAME_METRICS, detector_pairs, frame_rows
from nulltest.results.gate.margins import INVENTED, LOOPS, WER
from nulltest.results.gate.partners import ArmPair, Pairing
from nulltest.results.gate.records import Arm, EngineKey, Finding
from nulltest.results.gate.sides import Side
from nulltest.results.matrix.tally import INVENTED_RATE
from nulltest.results.paired import ClusterBy, Level, Metric, Paired, Rate, Row, level, paired
from nulltest.results.turns.figures import DIGITS, METRICS, TurnFigure, judge
from nulltest.results.word_errors import (
    WordRow,
    compare_words,
    has_loops,
    has_unmeasured_loops,
    loop_rate,
    under_one_rule,
    word_error_rate,
)


@dataclass(frozen=True)
class Figure:
    """One metric of two arms on the clips that both scored, not yet judged."""

    arms: ArmPair
    condition: str | None  # None for the pool of all conditions.
    name: str
    metric: Metric[Any]
    paired: Paired[Any]
    before: Level
    after: Level
    changed: bool  # On any clip.
    loops_by_counts: bool

    def judged(self, family: int) -> Finding:
        before, after = self.before.value, self.after.value
        judged = rests_on_loops = None
        if isinstance(self.name, TurnFigure):
            comparison = judge(self.paired, self.name, family)
        elif self.name in (WER, INVENTED) and isinstance(self.metric, Rate):
            words = compare_words(self.paired, self.metric, family)
            comparison, rests_on_loops = words.words, words.rests_on_loops
            if words.loops:
                judged = before, after
                before, after = self._plain_levels(self.metric)
        else:
            comparison = self.paired.compare(self.metric, family)
        finding = Finding(
            arm=self.arms.old,
            paired_with=self.arms.new,
            condition=self.condition,
            figure=str(self.name),
            baseline=before,
            candidate=after,
            judged=judged,
            of=self.after.among,
            delta=comparison.delta,
            delta_interval=comparison.interval,
            verdict=comparison.verdict,
            cause=comparison.cause,
            rests_on_loops=rests_on_loops,
            changed=self.changed,
            failure=None,
        )
        return _as_in_turns_json(finding) if self.name in METRICS else finding

    def _plain_levels(self, judged: Rate[Any]) -> tuple[float | None, float | None]:
        plain = dataclasses.replace(judged, part=WordRow.errors)
        after, before = (
            level(rows, plain, self.paired.cluster_by) for rows in zip(*self.paired.pairs, strict=True)
        )
        return before.value, after.value


def figures(old: Side, new: Side, pairing: Pairing, cluster_by: ClusterBy) -> Iterator[Figure]:
    wer: Rate[WordRow] = word_error_rate(old.run.options.margin / 100)
    speechless = {condition.name for condition in old.run.conditions if condition.speechless}
    for arms in pairing.arm_pairs(old, new):
        before, after = old.arms[arms.old], new.arms[arms.new]
        if arms.old.stt is None:
            yield from _figures(arms, before, after, METRICS, cluster_by)
            continue
        transcribed = [row for row in before if isinstance(row, WordRow) and row.reference is not None]
        # As in a report, words invented where nobody spoke also count in the pooled WER.
        yield from _figures(arms, transcribed, after, {WER: wer, LOOPS: loop_rate()}, cluster_by)
        # A pipeline hears only a part of each stream, so its invented words have no time to be divided by.
        silent = [row for row in transcribed if row.condition in speechless and not arms.old.pipeline]
        yield from _figures(arms, silent, after, {INVENTED: INVENTED_RATE}, cluster_by)
    if EngineKey("backend", RAW) not in pairing.ignored:
        old_frames, new_frames = frame_rows(old), frame_rows(new)
        for first, second in detector_pairs(old_frames, new_frames):
            arms = ArmPair(Arm(RAW, vad=first), Arm(RAW, vad=second))
            yield from _figures(arms, old_frames[first], new_frames[second], FRAME_METRICS, cluster_by)


def _figures(
    arms: ArmPair,
    old: Sequence[Row],
    new: Sequence[Row],
    metrics: Mapping[Any, Metric[Any]],
    cluster_by: ClusterBy,
) -> Iterator[Figure]:
    """Pooled, and in each condition if there are several. A figure of no words, loops, turns or frames is left out."""
    for condition, (old_rows, new_rows) in _scopes(old, new).items():
        both: Paired[Any] = paired(new_rows, old_rows, methodcaller("is_scored"), cluster_by)
        looped = (WER in metrics or INVENTED in metrics) and has_loops(both)
        by_counts = looped and has_unmeasured_loops(both)
        if by_counts:
            both = under_one_rule(both)
        for name, metric in metrics.items():
            if name == LOOPS and not looped:
                continue
            before = level((row for _, row in both.pairs), metric, cluster_by)
            after = level((row for row, _ in both.pairs), metric, cluster_by)
            if before.among or after.among:
                counted = metric.part if isinstance(metric, Rate) else metric.values
                changed = any(counted(row) != counted(partner) for row, partner in both.pairs)
                yield Figure(arms, condition, name, metric, both, before, after, changed, by_counts)


def _scopes(old: Sequence[Row], new: Sequence[Row]) -> dict[str | None, tuple[list[Row], list[Row]]]:
    """A condition that was blocked in either run is in none."""
    before, after = _by_condition(old), _by_condition(new)
    cells = {name: (rows, after[name]) for name, rows in before.items() if name in after}
    pool = [row for row in old if row.condition in cells], [row for row in new if row.condition in cells]
    return {None: pool, **cells} if len(cells) > 1 else {None: pool}


def _by_condition(rows: Iterable[Row]) -> dict[str | None, list[Row]]:
    cells: dict[str | None, list[Row]] = defaultdict(list)
    for row in rows:
        cells[row.condition].append(row)
    return cells


def _as_in_turns_json(finding: Finding) -> Finding:
    def rounded(value: float | None) -> float | None:
        return None if value is None else round(value, DIGITS)

    ends = finding.delta_interval
    return replace(
        finding,
        baseline=rounded(finding.baseline),
        candidate=rounded(finding.candidate),
        of=round(finding.of, 3),
        delta=rounded(finding.delta),
        delta_interval=ends and (rounded(ends[0]), rounded(ends[1])),
    )
