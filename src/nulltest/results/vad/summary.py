"""From run.json, the rows and the tracks to vad.json: every arm's figures, and the verdicts between arms."""

import functools
import itertools
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from nulltest.base.backends import PASSTHROUGH, RAW
from nulltest.base.notes import Note, such_as
from nulltest.base.progress import Progress
from nulltest.results.folder import VAD_ROWS
from nulltest.results.paired import cluster_key
from nulltest.results.plain import extended
from nulltest.results.reading import read_rows, read_run
from nulltest.results.records import REASONS_KEPT, Failure
from nulltest.results.training_overlap import tested_on, with_overlap
from nulltest.results.vad.metrics import ArmFrames, frame_samples, framed_labels
from nulltest.results.vad.records import (
    Arm,
    ArmComparison,
    ArmFigures,
    ArmRecord,
    ArmResult,
    AucChange,
    FileRow,
    Harmonicity,
    MixedCorpus,
    NoiseRecord,
    VadRun,
    VadSummary,
)
from nulltest.results.vad.tracks import Track, read_track
from nulltest.scoring.auc_verdicts import AucEvidence, compare_aucs
from nulltest.scoring.correlation import rank_correlation


def read_vad(folder: Path) -> VadSummary:
    run = read_run(folder, VadRun)
    return summarize(run, read_rows(folder / VAD_ROWS, FileRow, run.rows), folder, Progress())[0]


def summarize(
    run: VadRun, rows: Sequence[FileRow], folder: Path, progress: Progress
) -> tuple[VadSummary, dict[str, list[float | None]]]:
    """The summary, and by each arm's name the AUC of each file. `folder` holds the tracks."""
    scorer = _Scorer(run, rows, folder)
    results = []
    progress.start("Scoring", len(run.arms))
    for record in run.arms:
        results.append(scorer.score(record))
        progress.advance()
    corpus = run.corpus.with_notes(_too_short(rows, max(record.arm.window_ms for record in run.arms)))
    seconds = sum(row.seconds for row in rows)
    tested = tested_on(run.corpus, [*run.conditions, *run.noises], ())
    summary = VadSummary(
        format_version=run.format_version,
        study=run.study,
        hardware=run.hardware,
        recipe=run.recipe,
        against=run.against,
        experiment=run.options.experiment,
        seed=run.options.seed,
        margin=run.options.margin,
        clustered_by=scorer.cluster_by,
        corpus=extended(corpus, MixedCorpus, files=len(rows), seconds=seconds),
        failures=_failures(run, rows),
        results=results,
        comparisons=scorer.comparisons(),
        detectors=with_overlap(run.detectors, tested),
        backends=run.backends,
        conditions=run.conditions,
        noises=run.noises,
    )
    return summary, scorer.file_aucs


class _Scorer:
    """Holds one arm's frames at a time, and keeps of each only what the comparisons need."""

    def __init__(self, run: VadRun, rows: Sequence[FileRow], folder: Path) -> None:
        self._run = run
        self._rows = rows
        self._folder = folder
        self._labels = functools.cache(lambda frame: framed_labels(rows, frame))
        kinds = dict.fromkeys(kind for row in rows for kind in row.groups)
        self._group_kinds = [kind for kind in kinds if len({row.groups.get(kind) for row in rows}) > 1]
        self._failed = {
            record.track: {index for index, row in enumerate(rows) if record.track in row.failed}
            for record in run.arms
        }
        self._evidence: dict[Arm, AucEvidence] = {}
        self.cluster_by = cluster_key(rows)
        self.file_aucs: dict[str, list[float | None]] = {}

    def score(self, record: ArmRecord) -> ArmResult:
        frames = self._frames(record, set())
        figures = frames.figures(self._group_kinds)
        if figures.files:
            self.file_aucs[record.arm.name] = frames.file_aucs
            self._evidence[record.arm] = frames.evidence
        failed = self._failed[record.track]
        result = extended(
            figures,
            ArmResult,
            arm=record.arm,
            status=record.status,
            reason=record.reason,
            documented_window=record.documented_window,
            rtf=record.rtf,
            failed_files=len(failed),
            harmonicity=_against_harmonicity(figures, self._run.noises),
        )
        if record.track and failed:
            result.status = "partial" if figures.files else "failed"
            result.reason = _reason(self._rows[min(failed)], record.track)
        return result

    def comparisons(self) -> list[ArmComparison]:
        """Between the arms that have been scored. Each is on the files that both its arms have."""
        scored = [record for record in self._run.arms if record.arm in self._evidence]
        pairs = [
            (record, baseline)
            for baseline, record in itertools.combinations(scored, 2)
            if _is_compared(record.arm, baseline.arm, self._run.against)
        ]
        source_seconds = sum({row.recording: row.seconds for row in reversed(self._rows)}.values())
        comparisons = []
        for record, baseline in pairs:
            failed = self._failed[record.track] | self._failed[baseline.track]
            sides = self._evidence_without(record, failed), self._evidence_without(baseline, failed)
            comparison = compare_aucs(*sides, len(pairs), self._run.options.margin, complete=not failed)
            comparisons.append(
                extended(
                    AucChange.of(comparison, source_seconds),
                    ArmComparison,
                    arm=record.arm,
                    baseline_vad=baseline.arm.vad,
                    baseline_backend=baseline.arm.backend,
                )
            )
        return comparisons

    def _evidence_without(self, record: ArmRecord, skipped: set[int]) -> AucEvidence:
        if skipped == self._failed[record.track]:
            return self._evidence[record.arm]
        return self._frames(record, skipped).evidence

    def _frames(self, record: ArmRecord, skipped: set[int]) -> ArmFrames:
        track: Track = [None] * len(self._rows)
        if record.track:
            track = read_track(self._folder / record.track, record.track_sha256)
        labels = self._labels(frame_samples(record.arm.window_ms))
        return ArmFrames(record, track, self._rows, labels, self.cluster_by, skipped)


def _is_compared(arm: Arm, baseline: Arm, against: str | None) -> bool:
    """At each window: two detectors behind one backend, and one detector behind an enhancer and raw."""
    if arm.window_ms != baseline.window_ms or PASSTHROUGH in (arm.backend, baseline.backend):
        return False
    if arm.backend == baseline.backend:
        return against in (None, baseline.vad)
    return arm.vad == baseline.vad and baseline.backend == RAW


def _against_harmonicity(figures: ArmFigures, noises: Sequence[NoiseRecord]) -> Harmonicity | None:
    aucs = {stratum.groups["family"]: stratum.auc for stratum in figures.strata.get("family", [])}
    points = [(noise.harmonicity, aucs.get(noise.name)) for noise in noises]
    points = [point for point in points if None not in point]
    found = rank_correlation(*zip(*points, strict=True)) if points else None
    return Harmonicity(*found, len(points)) if found else None


def _too_short(rows: Sequence[FileRow], window_ms: float) -> list[str]:
    short = list(dict.fromkeys(row.id for row in rows if row.length < frame_samples(window_ms)))
    if not short:
        return []
    count = (
        f"Clips shorter than one frame of {window_ms:g} ms, and so not scored at that window: {len(short):,}"
    )
    return [Note(count, such_as(", ".join(short[:5])), ".")]


def _reason(row: FileRow, track: str) -> str:
    return f"{row.failed[track]} (on {row.id} in {row.condition})"


def _failures(run: VadRun, rows: Sequence[FileRow]) -> list[Failure]:
    """For each detector and backend with failed files: how many, and the first few reasons."""
    owners = {record.track: (record.arm.vad, record.arm.backend) for record in run.arms}
    reasons = defaultdict(list)
    for row in rows:
        # A file that fails at several windows counts once.
        for owner, track in {owners[track]: track for track in row.failed}.items():
            reasons[owner].append(_reason(row, track))
    return [
        Failure(vad=vad, backend=backend, rows=len(own), reasons=own[:REASONS_KEPT])
        for (vad, backend), own in reasons.items()
    ]
