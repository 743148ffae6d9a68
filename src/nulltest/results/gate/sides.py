"""A run's folder as one side of a comparison: its engines, and its rows by arm."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TypeAlias

from nulltest.base.errors import InputError
from nulltest.results.gate.records import Arm, EngineKey, EngineKind
from nulltest.results.masking import mask
from nulltest.results.matrix.records import MatrixRow, MatrixRun, read_matrix_folder
from nulltest.results.paired import Place
from nulltest.results.reading import read_run
from nulltest.results.records import BackendRecord, EngineRecord, Run
from nulltest.results.turns.files import read_turns
from nulltest.results.turns.record import EndpointerRecord, TurnRun
from nulltest.results.turns.rows import PipelineRow, TruthRow, TurnRow

Engine: TypeAlias = EngineRecord | EndpointerRecord
ArmRow: TypeAlias = MatrixRow | PipelineRow | TurnRow
COMMANDS = {"matrix": "run", "turns": "turns"}


@dataclass(frozen=True)
class Side:
    path: Path
    run: MatrixRun | TurnRun
    arms: Mapping[Arm, Sequence[ArmRow]]
    inputs: Mapping[Place, MatrixRow | TruthRow]  # For each, a row that says what was drawn.

    @cached_property
    def engines(self) -> dict[EngineKey, Engine]:
        """Only those that tell arms apart."""
        run = self.run
        lists: dict[EngineKind, Sequence[Engine]] = {"backend": run.backends, "stt": run.recognizers}
        if isinstance(run, TurnRun):
            lists |= {"vad": run.detectors, "endpointer": run.endpointers}
        return {EngineKey(kind, engine.id): engine for kind, engines in lists.items() for engine in engines}

    @cached_property
    def backends(self) -> dict[str, BackendRecord]:
        return {backend.id: backend for backend in self.run.backends}


def read_sides(old: Path, new: Path) -> tuple[Side, Side]:
    """A counts-only baseline has stand-ins for names, so the run beside it gets the same ones."""
    runs = _read_run(old), _read_run(new)
    if runs[0].study != runs[1].study:
        first, second = (COMMANDS[run.study] for run in runs)
        raise InputError(
            f"{old} is of `nulltest {first}` and {new} of `nulltest {second}`. Give two folders of one command."
        )
    masked = any(run.counts_only or (isinstance(run, MatrixRun) and run.masked) for run in runs)
    read = _matrix if isinstance(runs[0], MatrixRun) else _turns
    return read(old, masked), read(new, masked)


def _read_run(path: Path) -> MatrixRun | TurnRun:
    run = read_run(path, Run)
    if run.study == "diagnosis":
        raise InputError(
            f"{path}: is a diagnosis of calls with no speech labels, so nothing in it says which interruptions "
            "were false. To compare two set-ups on such calls, name both in one `nulltest turns` and settle it "
            "with --marks. To gate a change in CI, run `nulltest turns` on labelled calls, such as harper-valley."
        )
    if run.study not in COMMANDS:
        raise InputError(
            f"{path}: is a folder of `nulltest {run.study}`, which has no WER or turn figures to compare. "
            "Give two folders of `nulltest run`, or two of `nulltest turns`."
        )
    if run.options.until_decided:
        raise InputError(
            f"{path}: was run with --until-decided, so its own results chose how many clips each cell has. "
            "Run it again without that option."
        )
    return read_run(path, MatrixRun) if run.study == "matrix" else read_run(path, TurnRun)


def _matrix(path: Path, masked: bool) -> Side:
    run, rows = read_matrix_folder(path)
    if masked:
        run = mask(run, [rows])
    arms = defaultdict(list)
    for row in rows:
        arms[Arm(row.backend, stt=row.stt)].append(row)
    return Side(path, run, dict(arms), {row.place: row for row in rows})


def _turns(path: Path, masked: bool) -> Side:
    stored = read_turns(path)
    run = mask(stored.run, [stored.truths, stored.turns, stored.pipelines]) if masked else stored.run
    arms: dict[Arm, list[ArmRow]] = defaultdict(list)
    for turn in stored.turns:
        arms[Arm(turn.backend, turn.vad, turn.endpointer)].append(turn)
    for row in stored.pipelines:
        # The recognizer hears what the first endpointer lets through.
        endpointer = stored.turns[0].endpointer
        arms[Arm(row.backend, stored.detector_of(row), endpointer, row.pipeline, row.stt)].append(row)
    return Side(path, run, dict(arms), {row.place: row for row in stored.truths})
