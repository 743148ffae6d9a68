"""Which files nulltest wrote itself. Only those may be moved, replaced or deleted, and none is read as a corpus."""

import json
import re
from pathlib import Path

RUN, TUNING, AUDIT = "run.json", "tuning.json", "audit.json"
REPORT, PAGE = "report.md", "report.html"
AUDIO, CLEAN_SPEECH, SAVED_LIST = "audio", "clean-speech", "files.jsonl"
ENHANCED_MARK = ".nulltest-enhanced"
# What each study may put beside its record, as patterns for `Path.glob`.
STUDY_FILES = {
    "matrix": (
        RUN,
        "utterances.jsonl",
        "utterances.jsonl.gz",
        "benchmark.json",
        "excerpts/clips.zip",
        REPORT,
        PAGE,
    ),
    "vad": (RUN, "files.jsonl", "vad.json", "frames/track-*.npz", "plots/vad-*.png", REPORT, PAGE),
    "turns": (
        RUN,
        *("conversations.jsonl", "turns.jsonl", "pipelines.jsonl"),
        *("conversations.jsonl.gz", "turns.jsonl.gz", "pipelines.jsonl.gz"),
        *("turns.json", "frames/sweep.npz", "excerpts/calls.zip", "plots/turns-*.png", REPORT, PAGE),
    ),
    "diagnosis": (RUN, "calls.jsonl", "diagnosis.json", "excerpts/calls.zip", REPORT, PAGE),
    "tuning": (TUNING, "front-end.yaml", REPORT, PAGE),
    "audit": (AUDIT, "audit.md"),
}
_SAVED_LISTS = (SAVED_LIST, "wav.scp", "clean.scp", "text", "utt2spk")
_SAVED_CLIP = re.compile(r".+\.n[0-9a-f]{10}\.wav")
_LARGEST_RECORD_BYTES = 64 << 20


def study_of(record: Path) -> str | None:
    """The study that wrote this run.json, tuning.json or audit.json, if nulltest did."""
    try:
        content = json.loads(record.read_bytes()) if record.stat().st_size < _LARGEST_RECORD_BYTES else None
    except (OSError, ValueError):
        return None
    if not isinstance(content, dict) or "formatVersion" not in content:
        return None
    study = str(content.get("study"))
    return study if study in STUDY_FILES else None


def files_of(study: str, folder: Path) -> list[Path]:
    """The files in the folder that have one of this study's names, whoever wrote them. Its record is first."""
    return [file for pattern in STUDY_FILES[study] for file in sorted(folder.glob(pattern))]


def our_files(folder: Path, records: tuple[str, ...] = (RUN, TUNING, AUDIT)) -> list[Path]:
    studies = filter(None, (study_of(folder / record) for record in records))
    return [file for study in studies for file in files_of(study, folder) if file.is_file()]


def is_saved_clip(file: Path) -> bool:
    return _SAVED_CLIP.fullmatch(file.name) is not None


def strangers_in(arm: Path) -> list[Path]:
    """The files in one backend's folder of saved audio that --save-audio did not put there."""
    ours = _listed_clips(arm)
    if ours:
        ours |= {arm / name for name in _SAVED_LISTS}
    return [
        file
        for file in sorted(arm.rglob("*"))
        if not (file in ours or file.is_dir() or file.name == ".DS_Store")
    ]


def _listed_clips(arm: Path) -> set[Path]:
    try:
        lines = (arm / SAVED_LIST).read_bytes().splitlines()
        listed = {arm / json.loads(line)["audio_filepath"] for line in lines}
    except (OSError, ValueError, KeyError, TypeError):
        return set()
    return set(filter(is_saved_clip, listed))


def holds_our_audio(folder: Path) -> bool:
    """Whether --save-audio or `enhance` made this folder."""
    if (folder / ENHANCED_MARK).exists():
        return True
    if folder.parent.name != AUDIO:
        return False
    if folder.name == CLEAN_SPEECH:
        return any(map(is_saved_clip, folder.glob("*/*")))
    return bool(_listed_clips(folder))
