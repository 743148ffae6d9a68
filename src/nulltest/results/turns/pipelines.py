"""The word errors of each pipeline: against the first detector on raw and, if split, against the enhanced one."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import msgspec

from nulltest.base.backends import PASSTHROUGH, RAW
from nulltest.results.paired import ClusterBy, Rate, paired
from nulltest.results.plain import Inline, Record
from nulltest.results.turns.files import StoredTurns
from nulltest.results.turns.rows import Pipeline, PipelineRow
from nulltest.results.turns.scopes import CellStatus, Scope, cell_status, scopes_of
from nulltest.results.word_errors import (
    FinalLatency,
    LoopChange,
    WordErrors,
    compare_words,
    judged_wer,
    total_counts,
    word_error_rate,
)
from nulltest.scoring.verdicts import Cause, Verdict


class AgainstEnhanced(Record, kw_only=True):
    """All of it is None if nothing was scored."""

    delta: float | None = msgspec.field(name="werDelta")
    interval: tuple[float, float] | None = msgspec.field(name="werDeltaInterval")
    verdict: Verdict | None
    loop_change: LoopChange | None = None  # If either arm looped.


class PipelineChange(AgainstEnhanced, kw_only=True):
    cause: Cause | None
    clusters: int | None
    rests_on_loops: bool | None


_NO_CHANGE = PipelineChange(
    delta=None, interval=None, verdict=None, cause=None, clusters=None, rests_on_loops=None
)


class PipelineCell(Record, kw_only=True):
    backend: str
    vad: str
    pipeline: Pipeline
    stt: str
    condition: str | None
    status: CellStatus
    reason: str | None
    clips: int
    failed_clips: int
    loops: int
    judged_wer: float | None  # With each loop cut short. Changes and verdicts are of this.
    errors: Inline[WordErrors]
    against_raw: Inline[PipelineChange]
    against_enhanced: AgainstEnhanced | None = None
    segments: int
    passed_seconds: float
    final_latency_ms: FinalLatency | None = None


class _Arm(NamedTuple):
    backend: str
    vad: str
    pipeline: Pipeline
    stt: str


def pipeline_cells(stored: StoredTurns, cluster_by: ClusterBy) -> list[PipelineCell]:
    run = stored.run
    by_arm: dict[_Arm, list[PipelineRow]] = defaultdict(list)
    for row in stored.pipelines:
        by_arm[_Arm(row.backend, stored.detector_of(row), row.pipeline, row.stt)].append(row)
    wer: Rate[PipelineRow] = word_error_rate(run.options.margin / 100)

    def baseline_of(arm: _Arm) -> _Arm:
        return _Arm(RAW, stored.turns[0].vad, "raw", arm.stt)

    def change(own: Sequence[PipelineRow], baseline: _Arm, scope: Scope) -> PipelineChange:
        if not any(row.is_scored() for row in own):
            return _NO_CHANGE
        pairs = paired(own, scope.rows_of(by_arm.get(baseline, [])), PipelineRow.is_scored, cluster_by)
        compared = compare_words(pairs, wer, scope.family)
        found = compared.words
        return PipelineChange(
            delta=found.delta,
            interval=found.interval,
            verdict=found.verdict,
            cause=found.cause,
            clusters=found.clusters,
            rests_on_loops=compared.rests_on_loops,
            loop_change=LoopChange.of(compared.loops),
        )

    def cell(arm: _Arm, scope: Scope) -> PipelineCell:
        own = scope.rows_of(by_arm[arm])
        found = _totalled(arm, scope, own)
        if arm != baseline_of(arm):
            found.against_raw = change(own, baseline_of(arm), scope)
        if arm.pipeline == "split":
            other = change(own, arm._replace(pipeline="enhanced"), scope)
            found.against_enhanced = AgainstEnhanced(
                delta=other.delta,
                interval=other.interval,
                verdict=other.verdict,
                loop_change=other.loop_change,
            )
        return found

    rivals = [arm for arm in by_arm if arm != baseline_of(arm) and arm.backend != PASSTHROUGH]
    comparisons = sum(2 if arm.pipeline == "split" else 1 for arm in rivals)
    return [cell(arm, scope) for scope in scopes_of(run.conditions, comparisons) for arm in by_arm]


def _totalled(arm: _Arm, scope: Scope, rows: Sequence[PipelineRow]) -> PipelineCell:
    scored = [row for row in rows if row.is_scored()]
    failed = [row for row in rows if row.status == "failed"]
    return PipelineCell(
        backend=arm.backend,
        vad=arm.vad,
        pipeline=arm.pipeline,
        stt=arm.stt,
        condition=scope.condition,
        status=cell_status(len(failed), len(rows)),
        reason=failed[0].reason if failed else None,
        clips=len(scored),
        failed_clips=len(failed),
        loops=sum(1 for row in scored if row.loop),
        judged_wer=judged_wer(scored, total_counts(scored)),
        errors=WordErrors.of(total_counts(scored)),
        against_raw=_NO_CHANGE,
        segments=sum(row.segments or 0 for row in rows),
        passed_seconds=round(sum(row.passed_seconds or 0 for row in rows), 3),
        final_latency_ms=FinalLatency.of([wait for row in rows for wait in row.finals_ms or []]),
    )
