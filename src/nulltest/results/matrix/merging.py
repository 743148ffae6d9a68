"""Several runs of one test as one table."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple, TypeAlias

from msgspec import UNSET
from msgspec.structs import replace

from nulltest.base.backends import PASSTHROUGH, RAW
from nulltest.base.errors import InputError
from nulltest.base.notes import Note, shareable
from nulltest.results.masking import CLIP_KEYS, drawn, engine_name, mask
from nulltest.results.matrix.draws import check_drawn_alike
from nulltest.results.matrix.records import Masked, MatrixRow, MatrixRun
from nulltest.results.matrix.suite import definition, suite_record
from nulltest.results.records import BackendRecord
from nulltest.scoring.signals import MEASURES

_SAME_MEASURE = 0.01
_OTHER_RAW = (
    " has other raw transcripts: {}. Another CPU or runtime does that. Changes from raw are from each run's own, "
    "but a comparison of engines across the two runs includes this difference."
)
_NAMES = (*CLIP_KEYS, "columns", "channel", "span")

# One backend's rows, by clip, condition and recognizer.
_Arm: TypeAlias = dict[tuple[str, str, str], MatrixRow]
_place = attrgetter("id", "condition", "stt")


class Stored(NamedTuple):
    path: Path
    run: MatrixRun
    rows: list[MatrixRow]


def merged(runs: Sequence[Stored]) -> tuple[MatrixRun, list[MatrixRow]]:
    """The first run's raw row is the table's. Every other backend is still judged against its own run's.

    The table is made of the runs' own rows, which are changed.
    """
    if len(runs) == 1:
        return runs[0].run, runs[0].rows
    for each in runs:
        if each.run.sequential:
            raise InputError(
                f"{each.path}: its cells stopped at different sizes, so it cannot be merged. "
                "Run it without --until-decided."
            )
    return _joined_with_masks(runs) if any(each.run.masked for each in runs) else _joined(runs)


def masked_run(run: MatrixRun, rows: Sequence[MatrixRow]) -> MatrixRun:
    """Masks the rows in place. The test keeps its hash."""
    return replace(mask(run, [rows]), masked=Masked(suite_record(run)))


def _joined_with_masks(runs: Sequence[Stored]) -> tuple[MatrixRun, list[MatrixRow]]:
    """A counts-only baseline has stand-ins for the names of its clips.

    They pair with those of a whole run, which then gives the table its names and columns.
    """
    masked = []
    named: dict[str, tuple[object, ...]] = {}
    for each in runs:
        clips = {row.id: row for row in each.rows}
        names = list(map(attrgetter(*_NAMES), clips.values()))
        masked.append(each._replace(run=masked_run(each.run, each.rows)))
        for (own_id, row), own_names in zip(clips.items(), names, strict=True):
            if own_id != row.id or row.columns:
                named[row.id] = own_names
    run, rows = _joined(masked)
    for row in rows:
        for field, name in zip(_NAMES, named.get(row.id, ()), strict=False):
            setattr(row, field, name)
    return run, rows


def _joined(runs: Sequence[Stored]) -> tuple[MatrixRun, list[MatrixRow]]:
    first, *others = runs
    backends = {backend.id: _with_hardware(backend, first.run) for backend in first.run.backends}
    rows = _by_backend(first)
    raw = _arm(rows[RAW])
    warnings = list(first.run.merge_warnings or [])
    for other in others:
        theirs = _by_backend(other)
        own_raw = _arm(theirs[RAW])
        _check_alike(first, other, raw, own_raw)
        _fill_measures(rows[RAW], own_raw)
        controlled = []
        for backend in other.run.backends:
            own = theirs[backend.id]
            name = _name_for(backend, own, backends, rows)
            if name in backends and (rows[name] or not own):
                if (
                    own
                ):  # The table has this result already. A later account of the engine corrects the earlier.
                    _fill_measures(rows[name], _arm(own))
                    backends[name] = replace(
                        backends[name],
                        license=backend.license,
                        trained_on=backend.trained_on,
                        caveat=backend.caveat,
                    )
                continue
            label = backend.label if name == backend.id else f"{backend.label} ({other.path.resolve().name})"
            backends[name] = replace(_with_hardware(backend, other.run), id=name, label=label)
            rows[name] = own
            for row in own:
                row.backend = name
                control = row.control or own_raw[_place(row)].as_control()
                row.control = None if control.agrees_with(raw[_place(row)].as_control()) else control
            if any(row.control for row in own):
                controlled.append(name)
        if controlled:
            counts = f"{_errors(own_raw):,} errors against {_errors(raw):,} here"
            warnings.append(Note("The run of ", engine_name(*controlled), _OTHER_RAW.format(counts)))
    every = [row for name in backends for row in rows[name]]
    run = replace(
        first.run,
        backends=list(backends.values()),
        rows=len(every),
        without_text=next((each.run.without_text for each in runs if each.run.without_text), None),
        counts_only=all(each.run.counts_only for each in runs),
        merge_warnings=warnings,
        shareable=shareable(warnings, first.run.shareable),
    )
    return run, every


def _with_hardware(backend: BackendRecord, run: MatrixRun) -> BackendRecord:
    return replace(backend, hardware=backend.hardware or run.hardware)


def _by_backend(stored: Stored) -> dict[str, list[MatrixRow]]:
    rows = defaultdict(list)
    for row in stored.rows:
        rows[row.backend].append(row)
    return rows


def _arm(rows: Iterable[MatrixRow]) -> _Arm:
    return {_place(row): row for row in rows}


def _errors(raw: _Arm) -> int:
    return sum(row.errors() for row in raw.values())


def _check_alike(first: Stored, other: Stored, raw: _Arm, own_raw: _Arm) -> None:
    check_drawn_alike(first.path, first.run, other.path, other.run)
    ours, theirs = definition(first.run), definition(other.run)
    differing = [part for part in ours if ours[part] != theirs[part]]
    if not differing and (
        raw.keys() != own_raw.keys() or any(drawn(raw[at].draws) != drawn(own_raw[at].draws) for at in raw)
    ):
        differing = ["inputs, which two releases drew differently"]
    if differing:
        suite = suite_record(first.run).name or suite_record(other.run).name
        remedy = f"Run both with --suite {suite}" if suite else "Run both with the same options but --backend"
        raise InputError(
            f"{first.path} and {other.path} are not runs of one test: "
            f"they differ in their {', '.join(differing)}. {remedy}."
        )


def _fill_measures(rows: Sequence[MatrixRow], again: _Arm) -> None:
    """One run may have been made without the measures, or without PESQ."""
    for row in rows:
        other = again.get(_place(row))
        for key in MEASURES:
            if other and row.measure(key) is None and (value := getattr(other, key)) is not UNSET:
                setattr(row, key, value)


def _name_for(
    backend: BackendRecord,
    own: Sequence[MatrixRow],
    backends: Mapping[str, BackendRecord],
    rows: Mapping[str, list[MatrixRow]],
) -> str:
    """A rerun that differs stands beside the first."""

    def is_same(name: str) -> bool:
        known = _arm(rows[name])
        return (
            backend.settings == backends[name].settings
            and backend.weights_sha256 == backends[name].weights_sha256
            and all(_same_result(row, known[_place(row)]) for row in own)
        )

    name = backend.id
    copies = 1
    while own and rows.get(name) and name not in (RAW, PASSTHROUGH) and not is_same(name):
        copies += 1
        name = f"{backend.id} ({copies})"
    return name


def _same_result(one: MatrixRow, other: MatrixRow) -> bool:
    measures = ((one.measure(key), other.measure(key)) for key in MEASURES)
    gaps = (abs(ours - theirs) for ours, theirs in measures if ours is not None and theirs is not None)
    texts = {one.hypothesis, other.hypothesis} - {""}
    return (
        one.as_control().agrees_with(other.as_control())
        and len(texts) < 2
        and max(gaps, default=0) < _SAME_MEASURE
    )
