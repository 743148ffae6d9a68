"""The signal measures of a stream, from the cache or from a worker."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any

from nulltest.audio.samples import Audio
from nulltest.base.errors import EngineFault
from nulltest.base.hashes import digest, file_digest
from nulltest.engines.imports import locate_module, package_version
from nulltest.run.inputs import Input, mixing_code
from nulltest.run.streams import Stream
from nulltest.scoring import signals

_SECONDS = (120, 2)  # Allowed for a clip, and for each second of it.


@functools.cache
def has_pesq() -> bool:
    return locate_module("pesq", Path(__file__).parent) is not None


@functools.cache
def _code() -> str:
    versions = [package_version(name) for name in ("pystoi", *["pesq"] * has_pesq())]
    return digest(file_digest(Path(signals.__file__)), versions, mixing_code())


def knows_clean_speech(item: Input, corpus_is_clean: bool) -> bool:
    """A user's recording may be noisy. It stands for the clean speech only where a condition degrades it."""
    if getattr(item.condition, "is_speechless", False):
        return False
    return bool(item.clip.clean or corpus_is_clean or item.condition.definition())


def measures_of(stream: Stream, clean: Callable[[], Audio] | None) -> dict[str, Any]:
    item, cache = stream.item, stream.bench.cache
    speech = clean and [item.clip.audio_identity(), item.clip.clean and item.clip.clean.digest()]

    def key(output: str) -> str:
        return digest("measures", _code(), speech, item.digest, output)

    if (known := stream.known_output()) and (found := cache.get(key(known))):
        return dict(found)
    given, output = stream.signal().audio, stream.output
    if clean is None:
        found = signals.signal_measures(None, given, output, with_pesq=False)
    else:
        seconds = _SECONDS[0] + _SECONDS[1] * given.seconds
        try:
            found = stream.worker.call(
                "built-in", seconds, signals.signal_measures, clean(), given, output, has_pesq()
            )
        except EngineFault as fault:
            stream.bench.progress.note(
                f"{item.clip.id} in {item.condition.name} has no signal measures: {fault}"
            )
            return dict.fromkeys(signals.MEASURES)
    cache.put(key(stream.output_digest), found)
    return dict(found)
