"""What the matrix stores: run.json, and the rows of utterances.jsonl."""

from collections.abc import Callable, Sequence
from operator import attrgetter
from pathlib import Path
from sys import intern
from typing import TYPE_CHECKING, Any, Self

import msgspec
from msgspec import UNSET, UnsetType

from nulltest.base.backends import RAW
from nulltest.base.notes import Shareable
from nulltest.results import folder
from nulltest.results.paired import ClusterBy, Place
from nulltest.results.plain import Record
from nulltest.results.reading import read_rows, read_run
from nulltest.results.records import EngineRecord, Run
from nulltest.results.word_errors import WordErrors, WordRow
from nulltest.scoring.frames import FrameCounts
from nulltest.scoring.signals import MEASURES, STOI

_FRAMES = ("vad_hit_frames", "vad_false_alarm_frames", "vad_miss_frames", "vad_reject_frames")
# What the rows of one input have alike, whatever their backend and recognizer.


class FrameErrors(Record, kw_only=True, gc=False):
    """A detector against the labels. All of it is None if nothing was scored."""

    vad_f1: float | None
    vad_false_alarm: float | None
    vad_miss: float | None
    vad_hit_frames: int | None
    vad_false_alarm_frames: int | None
    vad_miss_frames: int | None
    vad_reject_frames: int | None

    @classmethod
    def of(cls, counts: FrameCounts | None) -> Self:
        return cls(
            vad_f1=counts.f1 if counts else None,
            vad_false_alarm=counts.false_alarm_rate if counts else None,
            vad_miss=counts.miss_rate if counts else None,
            vad_hit_frames=counts.hits if counts else None,
            vad_false_alarm_frames=counts.false_alarms if counts else None,
            vad_miss_frames=counts.misses if counts else None,
            vad_reject_frames=counts.rejections if counts else None,
        )

    @classmethod
    def total(cls, parts: Sequence["FrameErrors"]) -> Self:
        counted = [part for part in parts if part.vad_hit_frames is not None]
        return cls.of(
            FrameCounts(*(sum(map(attrgetter(name), counted)) for name in _FRAMES)) if counted else None
        )

    def counts(self) -> FrameCounts | None:
        if self.vad_hit_frames is None:
            return None
        return FrameCounts(
            self.vad_hit_frames,
            self.vad_false_alarm_frames or 0,
            self.vad_miss_frames or 0,
            self.vad_reject_frames or 0,
        )


class Detected(FrameErrors, kw_only=True):
    reason: str | None = None  # Why the detector failed.
    speech: list[tuple[float, float]] | None = None  # In seconds, for a clip without a transcript.


class Control(WordErrors, kw_only=True):
    """What the raw row of a merged row's own run counted."""

    loop: bool | None
    loop_errors: int | None = None

    def agrees_with(self, other: Self) -> bool:
        """A loop that one of them could not measure is no difference."""
        measured = {self.loop_errors, other.loop_errors} - {None}
        counts = attrgetter(*WordErrors.__struct_fields__)
        return (
            counts(self) == counts(other)
            and len(measured) < 2
            and (bool(measured) or self.loop == other.loop)
        )


if TYPE_CHECKING:
    _Measured = WordRow
else:
    # A field for each signal measure, named by its key. All are unset in a row that was not measured.
    _Measured = msgspec.defstruct(
        "_Measured",
        [(key, float | UnsetType | None, UNSET) for key in MEASURES],
        bases=(WordRow,),
        kw_only=True,
    )


class MatrixRow(_Measured, kw_only=True):
    """A clip in a condition, behind a backend, as one recognizer and every detector heard it."""

    channel: int | None = None
    span: tuple[float, float | None] | None = None  # Its place in a longer recording, in seconds.
    drafted_by: str | None = None
    columns: dict[str, str] | None = None  # What else the user's table says of the clip.
    final_ms: float | None = None  # A streaming recognizer's wait for its final transcript.
    normalizer: str
    labels: str | UnsetType | None = UNSET  # Where they came from. A counts-only baseline does not say.
    detectors: dict[str, Detected]
    input_sha256: str
    seconds: float
    sample_rate: int
    headroom_gain_db: float
    draws: list[dict[str, Any]]
    far_end_sha256: str | None = None
    hardware: str | None = None
    look: int = 0  # In a sequential run, the one that added it, from 1.
    control: Control | None = None  # In a merged table, where its own run's raw row differs from the table's.

    def is_measured(self) -> bool:
        return getattr(self, STOI) is not UNSET

    def measure(self, key: str) -> float | None:
        value = getattr(self, key)
        return None if value is UNSET else value

    def as_control(self) -> Control:
        return Control(**{name: getattr(self, name) for name in Control.__struct_fields__})

    def own_raw(self, raw: Self) -> Self:
        """The table's raw row, with the counts that this row is judged against. Their text was not kept."""
        if self.control is None:
            return raw
        return msgspec.structs.replace(raw, hypothesis=None, **msgspec.structs.asdict(self.control))


class Sequential(Record, kw_only=True):
    """How far a stored run went that stopped its cells early, with `--until-decided`."""

    looks: list[int]  # The number of clips at each.
    clustered_by: ClusterBy
    reached: dict[str, dict[str, int]]  # The last look, by backend and condition.
    budget_ran_out: bool


class Suite(Record):
    name: str | None  # None unless it is a published one.
    sha256: str


class Masked(Record):
    suite: Suite  # From before the engines' settings became hashes.


class WithoutText(Record):
    warnings: list[str]  # What the text showed, before it was dropped.
    shareable: Shareable | None = None


class MatrixRun(Run, kw_only=True):
    language: str
    normalizer: str
    baseline: str
    recognizers: list[EngineRecord]
    detectors: list[EngineRecord]
    rows: int
    engine_seconds: dict[str, float] | None = None
    sequential: Sequential | None = None
    merge_warnings: list[str] | None = None
    shareable: Shareable | None = None
    without_text: WithoutText | None = None
    masked: Masked | None = None
    counts_only: bool | None = None


def read_matrix_folder(path: Path, lean: bool = False) -> tuple[MatrixRun, list[MatrixRow]]:
    """`lean` rows take a quarter less memory, and serve only for a summary."""
    run = read_run(path, MatrixRun)
    name = folder.PACKED_ROWS if (path / folder.PACKED_ROWS).exists() else folder.ROWS
    return run, read_rows(path / name, MatrixRow, run.rows, _compacting(run, lean))


def _compacting(run: MatrixRun, lean: bool) -> Callable[[MatrixRow], MatrixRow]:
    """Makes rows share their equal values, such as the reference."""
    firsts: dict[Place, MatrixRow] = {}

    def compact(row: MatrixRow) -> MatrixRow:
        _share(row, firsts.setdefault((row.id, row.condition), row))
        if row.loop and row.loop_errors is None:
            row.measure_loop(run.language, run.normalizer)
        if lean:
            _drop_unsummarized(row)
        return row

    return compact


def _share(row: MatrixRow, first: MatrixRow) -> None:
    """`first` is of the same input. This is written out, as a loop over names would slow a large report by a tenth."""
    row.id, row.condition, row.backend, row.stt = (
        first.id,
        first.condition,
        intern(row.backend),
        intern(row.stt),
    )
    row.recording, row.normalizer = intern(row.recording), intern(row.normalizer)
    row.input_sha256, row.speaker = intern(row.input_sha256), row.speaker and intern(row.speaker)
    row.hardware, row.labels = row.hardware and intern(row.hardware), row.labels and intern(row.labels)
    clip = first.reference, first.columns, first.span, first.seconds, first.sample_rate
    if clip == (row.reference, row.columns, row.span, row.seconds, row.sample_rate):
        row.reference, row.columns, row.span, row.seconds, row.sample_rate = clip
    mix = first.draws, first.headroom_gain_db
    if mix == (row.draws, row.headroom_gain_db):
        row.draws, row.headroom_gain_db = mix


def _drop_unsummarized(row: MatrixRow) -> None:
    """A summary adds up counts, and reads only raw's transcripts and those that have no reference."""
    row.wer = None
    if row.reference is not None and row.backend != RAW:
        row.hypothesis = None
    for detected in row.detectors.values():
        detected.vad_f1 = detected.vad_false_alarm = detected.vad_miss = None
