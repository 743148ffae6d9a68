"""Each arm's audio as files, with the lists that other scorers read."""

import os
import shutil
import tempfile
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from types import TracebackType
from typing import Any, Self

from nulltest.audio.samples import Audio
from nulltest.audio.writing import write_audio
from nulltest.base.files import safe_name, write_atomically
from nulltest.engines.weights import path_digest
from nulltest.run import folder
from nulltest.run.engine import Engine
from nulltest.run.inputs import Input
from nulltest.run.progress import Progress

AUDIO = "audio"
CLEAN = "clean-speech"


class Saver:
    """Files gather in a hidden folder. Each arm's then takes its place whole, and what it replaces is kept."""

    def __init__(self, out: Path, backends: Sequence[Engine], progress: Progress) -> None:
        self._out, self._progress, self._lock = out, progress, threading.Lock()
        self._lists: dict[str, dict[str, dict[str, Any]]] = defaultdict(dict)
        self._folders: dict[str, str] = {}
        for engine in backends:
            name = safe_name(engine.id)
            while name.casefold() in (CLEAN, *map(str.casefold, self._folders.values())):
                name += "_"
            self._folders[engine.id] = name

    def __enter__(self) -> Self:
        (self._out / AUDIO).mkdir(parents=True, exist_ok=True)
        self._staging = Path(tempfile.mkdtemp(prefix=".", dir=self._out / AUDIO))
        return self

    def save(self, item: Input, backend: Engine, audio: Audio, clean: Callable[[], Audio] | None) -> None:
        arm, name = self._folders[backend.id], f"{safe_name(item.condition.name)}/{item.file_stem}.wav"
        write_audio(self._staging / arm / name, audio)
        if clean and not (self._staging / CLEAN / name).exists():
            write_audio(self._staging / CLEAN / name, clean().at(audio.rate, len(audio)))
        entry = {
            "audio_filepath": name,
            **({"clean_filepath": f"../{CLEAN}/{name}"} if clean else {}),
            "duration": audio.seconds,
            "text": item.clip.reference,
            "id": item.file_stem,
            "speaker": item.clip.speaker,
            "clip": item.clip.id,
            "condition": item.condition.name,
        }
        with self._lock:
            self._lists[arm][item.file_stem] = entry  # A lost worker's job is done again.

    def __exit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> None:
        if kind is None:
            for arm, entries in self._lists.items():
                self._write_lists(arm, [entries[name] for name in sorted(entries)])
            for made in sorted(self._staging.iterdir()):
                self._put_in_place(made)
            self._progress.note(f"The audio is in {self._out / AUDIO}. The inputs are in its folder raw.")
        shutil.rmtree(self._staging, ignore_errors=True)

    def _write_lists(self, arm: str, entries: list[dict[str, Any]]) -> None:
        """NeMo's paths start at the list. Kaldi's start wherever a program runs, so they are absolute."""
        home = (self._out / AUDIO / arm).absolute()
        write_atomically(self._staging / arm / "files.jsonl", folder.to_json_lines(entries))
        for name, key in (
            ("wav.scp", "audio_filepath"),
            ("clean.scp", "clean_filepath"),
            ("text", "text"),
            ("utt2spk", "speaker"),
        ):
            values = ((entry["id"], entry[key]) for entry in entries if entry.get(key) is not None)
            lines = [
                f"{id_} {os.path.normpath(home / value) if name.endswith('.scp') else ' '.join(value.split())}\n"
                for id_, value in values
            ]
            if lines:
                write_atomically(self._staging / arm / name, "".join(lines))

    def _put_in_place(self, made: Path) -> None:
        target = self._out / AUDIO / made.name
        if (
            made.name == CLEAN
        ):  # The lists of other arms point into it, and a name there never changes meaning.
            shutil.copytree(made, target, dirs_exist_ok=True, copy_function=os.replace)
            return
        if target.exists():
            if (content := path_digest(target)) == path_digest(made):
                return
            kept = (
                self._out
                / folder.EARLIER
                / f"{time.strftime('%Y%m%d-%H%M%S', time.gmtime())}-{content[:8]}"
                / AUDIO
            )
            kept.mkdir(parents=True, exist_ok=True)
            target.rename(kept / made.name)
            self._progress.note(f"{target} held other audio. That is now in {kept}")
        made.rename(target)
