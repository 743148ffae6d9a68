"""Enhancers' outputs by their digest, in a bounded folder that runs may share. The longest unused go first."""

import os
import threading
from contextlib import suppress
from pathlib import Path

import numpy as np

from nulltest.audio.samples import Audio
from nulltest.base.errors import InputError
from nulltest.base.files import replacing

VARIABLE = "NULLTEST_AUDIO_CACHE_MB"
_DEFAULT_MB = 2000
_AFTER_TRIMMING = 0.8  # Of the limit, so that the folder is not listed for every clip.


class AudioCache:
    """All of it can be made again, so a file that is lost, damaged or unwritable is only a miss."""

    def __init__(self, folder: Path) -> None:
        given = os.environ.get(VARIABLE, "").strip() or str(_DEFAULT_MB)
        if not given.isdecimal():
            raise InputError(
                f"{VARIABLE}: '{given}' is no whole number of megabytes. Give one, or 0 for none."
            )
        self._folder, self._limit, self._lock = folder / "audio-1", int(given) * 10**6, threading.Lock()
        self._size: int | None = None

    def __contains__(self, audio_digest: str) -> bool:
        return (self._folder / audio_digest).exists()

    def get(self, audio_digest: str, rate: int) -> Audio | None:
        path = self._folder / audio_digest
        try:
            audio = Audio(np.fromfile(path, dtype="<f4"), rate)
            os.utime(path)
        except OSError:
            return None
        return audio if audio.digest() == audio_digest else None

    def put(self, audio_digest: str, audio: Audio) -> None:
        size = audio.samples.nbytes
        if size > self._limit * _AFTER_TRIMMING:
            return
        with self._lock, suppress(OSError):
            with replacing(self._folder / audio_digest) as temporary:
                audio.samples.astype("<f4", copy=False).tofile(temporary)
            is_full = self._size is None or self._size + size > self._limit
            self._size = self._trimmed() if is_full else (self._size or 0) + size

    def _trimmed(self) -> int:
        files = sorted(
            (stat.st_mtime_ns, stat.st_size, path) for path in self._folder.iterdir() if (stat := path.stat())
        )
        total = sum(size for _, size, _ in files)
        for _, size, path in files if total > self._limit else ():
            if total <= self._limit * _AFTER_TRIMMING:
                break
            path.unlink(missing_ok=True)
            total -= size
        return total
