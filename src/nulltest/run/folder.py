"""A run's folder: written without ever mixing two runs or losing one, and read back."""

import io
import json
import platform
import shutil
import tempfile
import time
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from filelock import FileLock
from pydantic_core import from_json

from nulltest.base.errors import InputError
from nulltest.base.files import opened, read_text, write_atomically
from nulltest.base.hashes import digest, file_digest
from nulltest.engines.imports import package_version

Row = dict[str, Any]

FORMAT_VERSION = 1
RUN = "run.json"
ROWS = "utterances.jsonl"
PACKED_ROWS = f"{ROWS}.gz"
SUMMARY = "benchmark.json"
VAD_ROWS = "files.jsonl"
VAD_SUMMARY = "vad.json"
TRUTH_ROWS, TURN_ROWS, PIPELINE_ROWS = "conversations.jsonl", "turns.jsonl", "pipelines.jsonl"
TURN_SUMMARY = "turns.json"
SWEEP = "frames/sweep.npz"
TRACK = "frames/track-{}.npz"
PLOT = "plots/{}-{}.png"  # The study, and the figure.
REPORT, PAGE = "report.md", "report.html"
EXCERPTS = "excerpts"
EARLIER = "earlier"
_ALL_ROWS = (
    *(ROWS, PACKED_ROWS, VAD_ROWS),
    *(name + packed for packed in ("", ".gz") for name in (TRUTH_ROWS, TURN_ROWS, PIPELINE_ROWS)),
)
_OWNED = (
    *(RUN, *_ALL_ROWS, SUMMARY, VAD_SUMMARY, TURN_SUMMARY, SWEEP, TRACK.format("*"), REPORT, PAGE),
    f"{EXCERPTS}/*",
    *(PLOT.format(study, "*") for study in ("vad", "turns")),
)
_MOST_BYTES, _LONGEST_ROW = 16 << 30, 256 << 20
_LIBRARIES = ("nulltest", "av", "numpy", "scipy", "soundfile", "soxr", "rapidfuzz", "opencc", "unicode_rbnf")
# What may differ between two runs of one configuration.
_INCIDENTAL = frozenset(
    {
        "created",
        "engineCalls",
        "engineSeconds",
        "jobs",
        "timeout",
        "retime",
        "cluster",
        "dry_run",
        "save_audio",
        "out",
        "rtf",
        "rtfMeasured",
        "rtfOnBusyMachine",
    }
)


@dataclass(frozen=True)
class Outcome:
    summary: dict[str, Any]
    out: Path
    engine_calls: int
    complete: bool  # No row failed, and every engine that the user named ran.


def run_header(study: str, machine: str) -> dict[str, Any]:
    return {
        "formatVersion": FORMAT_VERSION,
        "study": study,
        "created": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime()),
        "hardware": machine,
        "versions": {"python": platform.python_version()}
        | {name: package_version(name) for name in _LIBRARIES},
    }


def to_json(value: object) -> str:
    return json.dumps(value, indent=1, ensure_ascii=False, allow_nan=False) + "\n"


def to_json_lines(rows: Iterable[object]) -> str:
    return "".join(json.dumps(row, allow_nan=False) + "\n" for row in rows)


def check_writable(out: Path) -> None:
    """Before the work, not after it. Leaves nothing behind."""
    try:
        existing = next(folder for folder in (out, *out.absolute().parents) if folder.exists())
        tempfile.TemporaryFile(dir=existing).close()
    except OSError as error:
        raise InputError(
            f"{out}: cannot write there ({error.strerror}). Give --out another folder."
        ) from None


def store(out: Path, run: Mapping[str, Any], files: Mapping[str, str | bytes | Path]) -> Path | None:
    """Writes a run from texts and files. Returns where earlier results went, if they were of another run.

    run.json goes first and comes last, so a folder that has one is whole.
    """
    out.mkdir(parents=True, exist_ok=True)
    with FileLock(out / ".lock"):
        staging = out / ".staging"
        shutil.rmtree(staging, ignore_errors=True)
        for name, content in {**files, RUN: to_json(run)}.items():
            write_atomically(staging / name, content.read_bytes() if isinstance(content, Path) else content)
        kept = None
        if _identity(out) != _identity(staging):
            kept = _keep(out)
            for file in _owned(out):
                file.unlink()
        for name in [*files, RUN]:
            (out / name).parent.mkdir(exist_ok=True)
            (staging / name).replace(out / name)
        shutil.rmtree(staging)
    return kept


def _owned(folder: Path) -> list[Path]:
    return [file for pattern in _OWNED for file in sorted(folder.glob(pattern)) if file.is_file()]


def _identity(folder: Path) -> str | None:
    def essential(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: essential(item) for key, item in value.items() if key not in _INCIDENTAL}
        return [essential(item) for item in value] if isinstance(value, list) else value

    try:
        rows = [file_digest(folder / name) for name in _ALL_ROWS if (folder / name).exists()]
        return digest(essential(json.loads((folder / RUN).read_bytes())), rows)
    except (OSError, ValueError):
        return None


def _keep(out: Path) -> Path | None:
    present = _owned(out)
    if not present:
        return None
    stamp = time.strftime("%Y%m%d-%H%M%S", time.gmtime(present[0].stat().st_mtime))
    target = out / EARLIER / f"{stamp}-{digest([file_digest(file) for file in present])[:8]}"
    if not target.exists():
        staging = out / EARLIER / ".staging"
        shutil.rmtree(staging, ignore_errors=True)
        for file in present:
            copy = staging / file.relative_to(out)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(file, copy)
        staging.rename(target)
    return target


def read_run(folder: Path) -> dict[str, Any]:
    path = folder / RUN
    if not path.is_file():
        raise InputError(f"{folder}: holds no {RUN}. Give the folder that a finished run wrote (its --out).")
    run = _parse(path, 0, read_text(path))
    version = run.get("formatVersion")
    if not isinstance(version, int):
        raise InputError(f"{path}: was not written by nulltest. Give a run's --out folder.")
    if version > FORMAT_VERSION:
        raise InputError(
            f"{path}: has format {version}, and this nulltest reads up to {FORMAT_VERSION}. Upgrade it."
        )
    return run


def read_rows(
    path: Path, needed: Iterable[str], expected: int, kept: Callable[[Row], Row] = lambda row: row
) -> list[Row]:
    """`kept` sees each row as it is read, so that what it leaves out never fills the memory."""
    rows, required = [], frozenset(needed)
    with opened(path, _MOST_BYTES) as source, io.BufferedReader(source, 1 << 20) as file:
        for before, line in enumerate(iter(lambda: file.readline(_LONGEST_ROW), b"")):
            if line.isspace():
                continue
            row = _parse_row(path, before, line)
            if not row.keys() >= required:
                missing = next(key for key in needed if key not in row)
                raise InputError(
                    f"{path}, line {before + 1}: has no '{missing}'. Restore the file, or run again."
                )
            rows.append(kept(row))
    if len(rows) != expected:
        raise InputError(
            f"{path}: has {len(rows)} rows, but the run wrote {expected}. Restore it, or run again."
        )
    return rows


def _parse_row(path: Path, lines_before: int, line: bytes) -> Row:
    """The quick parser shares equal strings between rows. The other one says what is wrong with a line."""
    with suppress(ValueError):
        if isinstance(row := from_json(line), dict):
            return row
    return _parse(path, lines_before, line.decode("utf-8-sig", "replace").strip())


def _parse(path: Path, lines_before: int, text: str) -> dict[str, Any]:
    try:
        value = json.loads(text)
    except json.JSONDecodeError as error:
        line = lines_before + error.lineno
        raise InputError(
            f"{path}, line {line}: damaged ({error.msg}). Restore the file, or run again."
        ) from None
    if not isinstance(value, dict):
        raise InputError(
            f"{path}, line {lines_before + 1}: not a JSON object. Restore the file, or run again."
        )
    return value
