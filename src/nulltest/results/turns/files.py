"""A turn run's rows and sweep, to their files and back."""

import io
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import msgspec
import numpy as np
from msgspec.structs import replace

from nulltest.base.errors import InputError
from nulltest.results.folder import PIPELINE_ROWS, SWEEP, TRUTH_ROWS, TURN_ROWS
from nulltest.results.paired import ClipRow
from nulltest.results.plain import to_json_lines, to_packed_lines, to_plain
from nulltest.results.reading import read_rows, read_run
from nulltest.results.training_overlap import tested_on, with_overlap
from nulltest.results.turns.record import TurnRun
from nulltest.results.turns.rows import PipelineRow, TruthRow, TurnRow
from nulltest.scoring.turns import TurnScores
from nulltest.scoring.verdicts import Values


@dataclass(frozen=True)
class StoredTurns:
    run: TurnRun
    truths: list[TruthRow]
    turns: list[TurnRow]
    pipelines: list[PipelineRow]

    @property
    def tables(self) -> dict[str, Sequence[ClipRow]]:
        return {TRUTH_ROWS: self.truths, TURN_ROWS: self.turns, PIPELINE_ROWS: self.pipelines}

    def detector_of(self, row: PipelineRow) -> str:
        return row.vad or self.turns[0].vad

    def run_with_overlaps(self) -> TurnRun:
        run = self.run
        tested = tested_on(run.corpus, run.conditions, {row.speaker for row in self.truths})
        return replace(
            run, backends=with_overlap(run.backends, tested), detectors=with_overlap(run.detectors, tested)
        )


def row_files(stored: StoredTurns) -> dict[str, str | bytes]:
    write = to_packed_lines if stored.run.without_text else to_json_lines
    return {
        _file_name(table, stored.run): write(map(to_plain, rows)) for table, rows in stored.tables.items()
    }


def sweep_file(totals: Values) -> bytes:
    packed = io.BytesIO()
    np.savez_compressed(packed, totals=totals)
    return packed.getvalue()


def read_turns(folder: Path) -> StoredTurns:
    run = read_run(folder, TurnRun)
    pipelines = read_rows(folder / _file_name(PIPELINE_ROWS, run), PipelineRow, run.rows.pipelines)
    for row in filter(PipelineRow.has_unmeasured_loop, pipelines):
        row.measure_loop(run.language, run.normalizer)
    return StoredTurns(
        run,
        read_rows(folder / _file_name(TRUTH_ROWS, run), TruthRow, run.rows.truths),
        read_rows(folder / _file_name(TURN_ROWS, run), TurnRow, run.rows.turns, decode=_turn_row),
        pipelines,
    )


def read_sweep(folder: Path, run: TurnRun) -> Values | None:
    if run.without_text:
        return None
    try:
        with np.load(folder / SWEEP) as arrays:
            return np.asarray(arrays["totals"])
    except Exception:  # A damaged archive raises errors of several families.
        raise InputError(f"{folder / SWEEP}: is missing or damaged. Restore it, or run again.") from None


def _file_name(table: str, run: TurnRun) -> str:
    return f"{table}.gz" if run.without_text else table


def _turn_row(line: bytes) -> TurnRow:
    """The scores stand among the row's own keys. Decoding twice is far quicker than `from_plain`."""
    row = msgspec.json.decode(line, type=TurnRow)
    if row.status == "ok":
        row.scores = msgspec.json.decode(line, type=TurnScores)
    return row
