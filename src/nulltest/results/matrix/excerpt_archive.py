"""The matrix's excerpts in a run's folder."""

from collections.abc import Sequence
from pathlib import Path

import msgspec

from nulltest.base.backends import RAW
from nulltest.results import folder
from nulltest.results.excerpt_zip import pack, unpack
from nulltest.results.plain import Record
from nulltest.results.reading import read_run
from nulltest.results.records import Run

ARCHIVE = f"{folder.EXCERPTS}/clips.zip"


class Trace(Record, kw_only=True):
    """A detector's scores along an excerpt."""

    vad: str
    block_seconds: float
    offset: float
    scores: dict[str, str]  # For each arm, a byte a block, in base64.


class Entry(Record, kw_only=True):
    """An excerpt of a clip behind a backend. Times are in seconds."""

    id: str
    condition: str
    backend: str
    input_sha256: str
    start: float
    seconds: float
    sounds: dict[str, str]  # The name of each arm's.
    residual: str | None  # None where the output is the input.
    speech: list[tuple[float, float]] | None
    scored: list[tuple[float, float]] | None
    trace: Trace | None


def read_excerpts(run_folder: Path) -> tuple[list[Entry], dict[str, bytes]]:
    """The entries, and the sounds by name. Both are empty for a run that kept none."""
    path = run_folder / ARCHIVE
    return unpack(path, list[Entry]) if path.exists() else ([], {})


def merged_excerpts(run_folders: Sequence[Path]) -> dict[str, bytes]:
    """The file for a merged table. As there, a backend's id means that of the first run which has it."""
    entries = []
    sounds: dict[str, bytes] = {}
    taken: set[str] = set()
    for run_folder in run_folders:
        own_entries, own_sounds = read_excerpts(run_folder)
        for entry in own_entries:
            if entry.backend not in taken:
                arms = {arm: name for arm, name in entry.sounds.items() if arm == RAW or arm not in taken}
                entries.append(msgspec.structs.replace(entry, sounds=arms))
                sounds |= {name: own_sounds[name] for name in (*arms.values(), entry.residual) if name}
        taken |= {each.id for each in read_run(run_folder, Run).backends if each.status == "ok"}
    return {ARCHIVE: pack(entries, sounds)} if entries else {}
