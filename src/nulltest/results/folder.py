"""A run's folder: written without ever mixing two runs or losing one."""

import json
import shutil
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from nulltest.base import outputs
from nulltest.base.errors import InputError
from nulltest.base.files import make_folder, replacing, write_atomically
from nulltest.base.hashes import digest, file_digest
from nulltest.base.options import HOW_TO_RUN
from nulltest.base.progress import Progress
from nulltest.results.plain import Record, to_json, to_plain
from nulltest.results.records import is_public_corpus

RUN = outputs.RUN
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
REPORT, PAGE = outputs.REPORT, outputs.PAGE
FRONT_END = "front-end.yaml"
EXCERPTS = "excerpts"
EARLIER = "earlier"
LOCK, _STAGING = ".nulltest-lock", ".nulltest-staging"
SAVING_PREFIX = ".nulltest-saving-"  # Of the hidden folders in which saved audio gathers.
_REPLACED = ".replaced"  # In the staging folder: the record of the run that is being removed.
# What may differ between two runs of one configuration.
_INCIDENTAL = {
    *HOW_TO_RUN,
    "created",
    "engineCalls",
    "engineSeconds",
    "rtf",
    "rtfMeasured",
    "rtfOnBusyMachine",
}


def check_writable(out: Path) -> None:
    """Before the work, not after it. Leaves nothing behind."""
    try:
        existing = next(folder for folder in (out, *out.absolute().parents) if folder.exists())
        tempfile.TemporaryFile(dir=existing).close()
    except OSError as error:
        raise InputError(
            f"{out}: cannot write there ({error.strerror}). Give --out another folder."
        ) from None


def check_out(out: Path, study: str) -> None:
    """Refuses, before any work, a folder in which the study's files would clash with others."""
    check_writable(out)
    # Another run may be storing itself there.
    with FileLock(out / LOCK) if (out / LOCK).exists() else nullcontext():
        _check_names(out, study)


def _check_names(out: Path, study: str) -> None:
    record = outputs.STUDY_FILES[study][0]
    others = {RUN, outputs.TUNING} - {record} if study != "audit" else ()
    if any(outputs.study_of(out / other) for other in others):
        raise InputError(
            f"{out}: holds another study's results. Give --out another folder, such as {out / study}."
        )
    ours = {*outputs.our_files(out), *_left_by_a_kill(out)}
    folders = {out / EARLIER, *((out / name).parent for name in outputs.STUDY_FILES[study])}
    in_the_way = [file for file in outputs.files_of(study, out) if file not in ours]
    in_the_way += [path for path in sorted(folders) if path.exists() and not path.is_dir()]
    if in_the_way:
        raise InputError(
            f"{in_the_way[0]}: was not written by nulltest, whose results need that name. "
            "Move it, or give --out another folder."
        )


def _is_public(run: Mapping[str, Any]) -> bool:
    """Of any study's record as it is stored."""
    return "corpus" not in run or is_public_corpus(run["corpus"]["license"])


def store(
    out: Path,
    described: Record,
    files: Mapping[str, str | bytes | Path],
    progress: Progress,
    then: Callable[[], None] = lambda: None,
) -> None:
    """Writes a run from its record, and from texts and files. Results of another run are kept.

    The run's record goes first and comes last, so a folder that has one is whole. `then` is called before any
    other run can take the folder.
    """
    run = to_plain(described)
    public, record = _is_public(run), outputs.STUDY_FILES[run["study"]][0]
    make_folder(out, public)
    with FileLock(out / LOCK, mode=0o644 if public else 0o600):
        _check_names(out, run["study"])
        staging = out / _STAGING
        for file in _left_by_a_kill(out):
            file.unlink()
        shutil.rmtree(staging, ignore_errors=True)
        for name, content in {**files, record: to_json(run)}.items():
            write_atomically(
                staging / name, content.read_bytes() if isinstance(content, Path) else content, public
            )
        present = outputs.our_files(out, (record,))
        if present and _identity(out, record) != _identity(staging, record):
            kept = _keep(out, present, public)
            progress.note(f"{out} held the results of another run. They are now in {kept}")
            (out / record).replace(staging / _REPLACED)
            # A file that is replaced is never absent meanwhile, as an agent may be reading it.
            for file in set(present) - {out / name for name in files}:
                file.unlink(missing_ok=True)
        for name in [*files, record]:
            make_folder((out / name).parent, public)
            (staging / name).replace(out / name)
        shutil.rmtree(staging)
        then()
    if run.get("config", {}).get("private") and (left := _left_unshared(out)):
        progress.note(left)


def clear_leftovers(out: Path) -> None:
    """Removes the hidden folders in which killed runs had gathered audio."""
    for staging in filter(Path.is_dir, (out / outputs.AUDIO).glob(".*")):
        files = [file for file in staging.rglob("*") if file.is_file()]
        if staging.name.startswith(SAVING_PREFIX) or (files and all(map(outputs.is_saved_clip, files))):
            with suppress(Timeout), FileLock(staging / LOCK, timeout=0):
                shutil.rmtree(staging, ignore_errors=True)


def _left_by_a_kill(out: Path) -> list[Path]:
    """Of a run that was being put in place or removed, and whose record lies in the staging folder."""
    studies = {
        outputs.study_of(out / _STAGING / name) for name in (RUN, outputs.TUNING, outputs.AUDIT, _REPLACED)
    }
    return [
        file
        for file in {file for study in studies if study for file in outputs.files_of(study, out)}
        if file not in outputs.our_files(out)
    ]


def _identity(folder: Path, record: str) -> str:
    def essential(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: essential(item) for key, item in value.items() if key not in _INCIDENTAL}
        return [essential(item) for item in value] if isinstance(value, list) else value

    files = outputs.our_files(folder, (record,))
    rows = [file_digest(file) for file in files if file.suffix in (".jsonl", ".gz", ".yaml")]
    return digest(essential(json.loads((folder / record).read_bytes())), rows)


def _keep(out: Path, present: Sequence[Path], public: bool) -> Path:
    stamp = time.strftime("%Y%m%d-%H%M%S", time.gmtime(present[0].stat().st_mtime))
    target = out / EARLIER / f"{stamp}-{digest([file_digest(file) for file in present])[:8]}"
    if not target.exists():
        public = public and _is_public(json.loads(present[0].read_bytes()))
        copies = out / _STAGING / EARLIER
        for file in present:
            with replacing(copies / file.relative_to(out), public) as copy:
                shutil.copyfile(file, copy)
        make_folder(target.parent, public)
        copies.rename(target)
    return target


def _left_unshared(out: Path) -> str | None:
    """What a folder holds beside a private page, that is not for sharing either."""
    pages = [path.parent for path in out.glob(f"{EARLIER}/*/{PAGE}")]
    places = (
        [f"{out / EARLIER} has the pages of earlier runs, with any audio and transcripts"] if pages else []
    )
    saved = [arm for pattern in ("", f"{EARLIER}/*/") for arm in out.glob(f"{pattern}{outputs.AUDIO}/*")]
    places += [
        f"{place} has saved audio"
        for place in sorted({arm.parent for arm in saved if outputs.holds_our_audio(arm)})
    ]
    return (
        f"Only the new page is private: {'; '.join(places)}. Delete what you do not need." if places else None
    )
