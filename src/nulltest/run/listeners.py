"""A recognizer or a detector on one piece of audio, called only if the cache lacks its answer."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from nulltest.audio.samples import Audio
from nulltest.engines.detecting import detect
from nulltest.engines.far_end import with_far_end
from nulltest.engines.live_transcribing import transcribe_live
from nulltest.engines.transcribing import transcribe
from nulltest.run import keys
from nulltest.run.cache import Key
from nulltest.run.engine import Engine
from nulltest.run.keys import Heard
from nulltest.run.pool import Worker
from nulltest.run.session import Session
from nulltest.scoring.frames import Scores
from nulltest.scoring.segments import with_segment_rules

# Three quarters of Whisper's 224, as it may have spelled a text with more tokens than the tokenizer needs.
_SURELY_WHOLE_TOKENS = 168


def stored_transcript(
    session: Session, recognizer: Engine, audio_digest: str, seconds: float
) -> Heard | None:
    stored: str | Heard | None = _too_short_to_be_cut(session, recognizer, audio_digest)
    if stored is None:
        stored = session.cache.get(_transcript_key(recognizer, audio_digest, seconds))
    return None if stored is None else _noted(recognizer, stored)


def transcript(
    session: Session, worker: Worker, recognizer: Engine, audio: Audio, audio_digest: str
) -> Heard:
    """Raises EngineFault."""
    if stored := stored_transcript(session, recognizer, audio_digest, audio.seconds):
        return stored
    key = _transcript_key(recognizer, audio_digest, audio.seconds)
    if recognizer.service:
        return _noted(recognizer, session.send(recognizer, audio, key))

    def hear() -> str | Heard:
        if recognizer.is_live_recognizer:
            return Heard(**session.call(worker, recognizer, audio.seconds, transcribe_live, audio))
        return str(session.call(worker, recognizer, audio.seconds, transcribe, audio))

    return _noted(recognizer, session.cache.get_or_make(key, hear))


def stored_scores(session: Session, detector: Engine, heard_digest: str) -> Scores | None:
    stored = session.cache.get(keys.scores(detector, heard_digest))
    return None if stored is None else ruled(detector, stored)


def scores(
    session: Session,
    worker: Worker,
    detector: Engine,
    audio: Audio,
    heard_digest: str,
    far_end: Audio | None = None,
) -> Scores:
    """Raises EngineFault."""
    found = session.cache.get_or_make(
        keys.scores(detector, heard_digest),
        lambda: call_detector(session, worker, detector, far_end, detect, audio).astype("<f4"),
    )
    return ruled(detector, found)


def call_detector(
    session: Session,
    worker: Worker,
    detector: Engine,
    far_end: Audio | None,
    hear: Callable[..., Scores],
    audio: Audio,
    *more: object,
) -> Scores:
    """`hear(detector, audio, *more)` in a worker, with the far end beside the audio if the detector takes one."""
    if detector.takes_far_end:
        found = session.call(worker, detector, audio.seconds, with_far_end, far_end, hear, audio, *more)
    else:
        found = session.call(worker, detector, audio.seconds, hear, audio, *more)
    return np.asarray(found)


def is_stored(session: Session, listener: Engine, heard_digest: str, seconds: float) -> bool:
    if listener.spec.kind == "recognizer":
        return stored_transcript(session, listener, heard_digest, seconds) is not None
    return session.cache.get(keys.scores(listener, heard_digest)) is not None


def ruled(detector: Engine, scores: Scores) -> Scores:
    """The cache holds scores as the engine gave them, so that a variant with rules costs no engine call."""
    return with_segment_rules(scores, detector.block) if detector.spec.segment_rules else scores


def _transcript_key(recognizer: Engine, audio_digest: str, seconds: float) -> Key[str | Heard]:
    service = recognizer.service
    return keys.transcript(keys.hosted(service, seconds) if service else recognizer.key, audio_digest)


def _noted(recognizer: Engine, stored: str | Heard) -> Heard:
    if isinstance(stored, str):
        return Heard(stored)
    if stored.model:
        recognizer.served_models.add(stored.model)
    return stored


def _too_short_to_be_cut(session: Session, recognizer: Engine, audio_digest: str) -> str | None:
    """The plain Whisper adapter stops at a full window of tokens. Short of that, its cached text is right."""
    if recognizer.plain_key is None or recognizer.weights is None:
        return None
    text = session.cache.get(keys.transcript(recognizer.plain_key, audio_digest))
    tokenizer = recognizer.weights.path / "tokenizer.json"
    if not isinstance(text, str) or not tokenizer.exists():
        return None
    return text if len(_tokenizer(tokenizer).encode(text)) < _SURELY_WHOLE_TOKENS else None


@functools.cache
def _tokenizer(path: Path) -> Any:
    from tokenizers import Tokenizer

    return Tokenizer.from_file(str(path))
