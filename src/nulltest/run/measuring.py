"""The signal measures of a stream, from the cache or from a worker."""

import functools
import time
from collections.abc import Callable
from pathlib import Path

from nulltest.audio.samples import Audio
from nulltest.base.errors import EngineFault
from nulltest.engines.imports import locate_module
from nulltest.run import keys
from nulltest.run.cache import Key
from nulltest.run.input_facts import clean_digest
from nulltest.run.inputs import Input
from nulltest.run.pool import BUILT_IN
from nulltest.run.streams import Stream
from nulltest.scoring import signals

Measures = dict[str, float | None]
_SECONDS = (120, 2)  # Allowed for a clip, and for each second of it.


@functools.cache
def has_pesq() -> bool:
    return locate_module("pesq", Path(__file__).parent) is not None


def knows_clean_speech(item: Input, corpus_is_clean: bool) -> bool:
    """A user's recording may be noisy. It stands for the clean speech only where a condition degrades it."""
    if getattr(item.condition, "replaces_speech", False):
        return False
    return bool(item.clip.clean or corpus_is_clean or item.condition.definition())


def _key(stream: Stream, knows_clean: bool, output: str) -> Key[Measures]:
    clean = clean_digest(stream.session, stream.item.clip) if knows_clean else None
    return keys.measures(clean, stream.item, output, stream.session.hardware)


def stored_measures(stream: Stream, knows_clean: bool = True) -> Measures | None:
    known = stream.known_output()
    return stream.session.cache.get(_key(stream, knows_clean, known)) if known else None


def measures_of(stream: Stream, clean: Callable[[], Audio] | None) -> Measures:
    item, session = stream.item, stream.session
    if found := stored_measures(stream, clean is not None):
        return found
    given, output = stream.signal().audio, stream.output
    if clean is None:
        found = signals.signal_measures(None, given, output, with_pesq=False)
    else:
        seconds = _SECONDS[0] + _SECONDS[1] * given.seconds
        begun = time.perf_counter()
        try:
            found = dict(
                stream.worker.call(
                    BUILT_IN, seconds, signals.signal_measures, clean(), given, output, has_pesq()
                )
            )
        except EngineFault as fault:
            session.progress.note(f"{item.clip.id} in {item.condition.name} has no signal measures: {fault}")
            return dict.fromkeys(signals.MEASURES)
        pace = (time.perf_counter() - begun) / given.seconds
        session.cache.put(keys.pace_of_measures(session.hardware), pace)
    session.cache.put(_key(stream, clean is not None, stream.output_digest), found)
    return found
