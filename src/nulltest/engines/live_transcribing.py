"""Streams a clip through a live recognizer, and times its final transcript."""

import time
from typing import Any

from nulltest.audio.samples import Audio, fit
from nulltest.base.errors import EngineFault
from nulltest.engines.protocols import LiveRecognizer


def transcribe_live(recognizer: LiveRecognizer, audio: Audio) -> dict[str, Any]:
    """`final_ms` runs from the end of the audio, had that come in real time, with any backlog.

    It is worked out from processor time, which other programs hardly change, so nothing has to wait.
    """
    rate, size = int(recognizer.sample_rate), int(recognizer.block_size)
    samples, behind = audio.at(rate).samples, 0.0
    recognizer.reset()
    for start in range(0, len(samples), size):
        begun = time.process_time()
        recognizer.process(fit(samples[start : start + size], size).copy())
        behind = max(behind - size / rate, 0) + time.process_time() - begun
    begun = time.process_time()
    text = recognizer.finish()
    if not isinstance(text, str):
        raise EngineFault(f"finish() returned {type(text).__name__}; it must return a string")
    return {"text": text, "model": None, "final_ms": round(1000 * (behind + time.process_time() - begun), 1)}
