"""The only place where a cache key is made. Each holds everything that can change the value kept under it.

Users paid for their cached transcripts, so the recipes of `handle`, `engine`, `hosted` and `transcript` never change.
"""

import functools
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import TYPE_CHECKING, Any

from nulltest.audio.processed_file import ProcessedFile
from nulltest.base.hashes import digest, file_digest
from nulltest.data.corpus import Clip
from nulltest.data.sources import Source
from nulltest.engines.endpointers.settings import Endpointer
from nulltest.engines.imports import code_digest, package_version
from nulltest.engines.loading import Declared
from nulltest.engines.probe import Probe
from nulltest.engines.spec import Kind
from nulltest.engines.weights import path_digest
from nulltest.results.records import InputFacts
from nulltest.run.cache import Key
from nulltest.run.engine import Engine
from nulltest.run.hardware import hardware
from nulltest.run.inputs import Input
from nulltest.scoring.frames import Scores

if TYPE_CHECKING:
    from nulltest.engines.recognizers.hosted.service import Service
    from nulltest.run.own_service import OwnService

_DECLARED_VERSION = 2  # Raise it when a field of Declared gets another value for the same engine.
_HEARING = "nulltest.engines.endpointers.hearing"
_DRIVERS: dict[Kind, str] = {
    "backend": "nulltest.engines.driver",
    "detector": "nulltest.engines.detecting",
    "recognizer": "nulltest.engines.transcribing",
    "turn model": _HEARING,
}


@dataclass(frozen=True)
class Heard:
    text: str
    model: str | None = None  # As a hosted recognizer names it in its reply.
    final_ms: float | None = None  # From the last audio to the final transcript, if it was streamed.


@dataclass(frozen=True)
class Loaded:
    """What an engine declared when it was last loaded, and its key then."""

    key: str
    declared: Declared


# Engines.


def handle(engine: Engine, machine: str) -> str:
    """All that is known of an engine before it is loaded."""
    spec = engine.spec
    return digest(
        spec.kind,
        spec.adapter,
        [spec.settings, spec.language] if spec.language else spec.settings,
        engine.weights and engine.weights.digest,
        [path_digest(file) for file in spec.files],
        engine.code.identity(),
        code_digest(_DRIVERS[spec.kind]),
        machine,
        *_wrapping(engine),
        *filter(None, [spec.secrets]),
    )


def _wrapping(engine: Engine) -> list[object]:
    """Only the loaded engine shows whether it is a Pipecat filter, so any that might be one counts the wrapper."""
    spec = engine.spec
    if spec.kind != "backend" or (spec.built_in and "pipecat" not in engine.code.packages):
        return []
    return [
        code_digest("nulltest.engines.enhancers.pipecat_filter"),
        spec.transport and spec.transport.model_dump(),
    ]


def engine(engine_handle: str, declared_files: Iterable[str]) -> str:
    return digest(engine_handle, [path_digest(Path(file)) for file in declared_files])


def live_recognizer(engine_key: str) -> str:
    return digest(engine_key, code_digest("nulltest.engines.live_transcribing"))


def detector_with_far_end(engine_key: str) -> str:
    return digest(engine_key, code_digest("nulltest.engines.far_end"))


def hosted(service: "Service | OwnService", audio_seconds: float = math.inf) -> str:
    """A service may be sent long clips in another way."""
    return digest("hosted", service.identity(audio_seconds))


def own_service(engine: Engine) -> list[object]:
    """The identity of a user's hosted recognizer. An upgrade or another machine must not cost a second charge."""
    spec, declared = engine.spec, engine.declared
    assert declared
    return [
        declared.sends_to,
        declared.sample_rate,
        str(spec.adapter).rpartition(":")[2],
        {name: source for name, source in engine.code.modules.items() if not name.startswith("nulltest.")},
        spec.settings,
        spec.language,
        engine.weights and path_digest(engine.weights.path),
        [path_digest(file) for file in (*spec.files, *map(Path, declared.files))],
    ]


def processed_files(lags: Iterable[tuple[Key[Any], float]]) -> str:
    """Of a backend that is a folder of files, from the key of each file's lag and the lag that is removed."""
    return digest(sorted((key.digest, lag_s) for key, lag_s in lags))


def loaded(engine_handle: str, home: str) -> Key[Loaded]:
    """`home` is where its code lies. Another copy of the same code declares the files beside that copy."""
    names = [field.name for field in fields(Declared)]
    return Key(digest("declared", engine_handle, home, names, _DECLARED_VERSION), Loaded)


def probe(engine_key: str) -> Key[Probe]:
    return Key(digest("probe", engine_key, code_digest("nulltest.engines.probe")), Probe)


# Inputs.


@functools.cache
def _mixing_code() -> str:
    """Inputs are quick to make again, so any change to the code that may make them counts."""
    package = Path(__file__).parents[1]
    files = sorted(
        file for part in ("audio", "conditions", "data") for file in (package / part).rglob("*.py")
    )
    versions = [package_version(name) for name in ("av", "numpy", "scipy", "soundfile", "soxr")]
    return digest([file_digest(file) for file in files], versions, hardware())


def facts(item: Input) -> Key[InputFacts]:
    parts = item.recipe(), item.clip.speaker, _mixing_code(), item.condition.outside_code
    return Key(digest("input", *parts), InputFacts)


def clean_speech(clip: Clip) -> Key[str]:
    """The digest of a clip's clean speech."""
    parts = clip.audio_identity(), clip.clean and clip.clean.digest(), _mixing_code()
    return Key(digest("clean speech", *parts), str)


def lag(file: ProcessedFile, item: Input) -> Key[tuple[float | None, float]]:
    parts = Source("", file.path).digest(), file.channel, item.digest, code_digest(ProcessedFile.__module__)
    return Key(digest("lag", *parts), tuple[float | None, float])


# What engines make of audio. A listener's key has the digest of what it hears, so equal audio is heard once.


def output(backend: Engine, item: Input, unmixed: bool = False) -> Key[str]:
    """The digest of a backend's output. The mixes of one enhancer share its `unmixed` output."""
    parts: list[object] = [backend.key, backend.delay_samples, item.digest]
    if backend.takes_far_end:
        parts.append(item.facts.far_end_sha256)
    if backend.spec.processed:
        parts.append(item.tag)
    if backend.spec.wet != 1 and not unmixed:
        parts += [backend.spec.wet, code_digest("nulltest.engines.mixing")]
    return Key(digest("output", *parts), str)


def part(audio_digest: str, samples: slice) -> Key[str]:
    """The digest of a stretch of audio."""
    return Key(digest("segment", audio_digest, samples.start, samples.stop), str)


def transcript(recognizer_key: str, audio_digest: str) -> Key[str | Heard]:
    return Key(digest(recognizer_key, audio_digest), str | Heard)


def memo(of_transcript: Key[str | Heard], name: str) -> Key[Any]:
    """A service's note on work that is paid for, such as the id of a job."""
    return Key(digest(of_transcript.digest, name), Any)


def heard_by(listener: Engine, item: Input, audio_digest: str) -> str:
    """The digest of all that a listener hears of an input: this audio, and the far end if it takes one."""
    return digest(audio_digest, item.facts.far_end_sha256) if listener.takes_far_end else audio_digest


def scores(detector: Engine, heard_digest: str) -> Key[Scores]:
    return Key(digest(detector.key, heard_digest), Scores)


def track(backend: Engine, detector: Engine, heard: Sequence[Input], stored: Sequence[Input]) -> Key[bytes]:
    """Of a detector that carries state. The inputs are `heard` in one order, and `stored` in another."""
    orders = [[_heard_behind(backend, item, detector) for item in inputs] for inputs in (heard, stored)]
    return Key(digest("ordered", detector.key, orders), bytes)


def _heard_behind(backend: Engine, item: Input, detector: Engine) -> str:
    """Unlike the digest of the audio, this is known before the backend has run."""
    return heard_by(detector, item, output(backend, item).digest)


def measures(clean: str | None, item: Input, audio_digest: str, machine: str) -> Key[dict[str, float | None]]:
    parts = code_digest("nulltest.scoring.signals"), clean, item.digest, audio_digest, machine
    return Key(digest("measures", *parts), dict[str, float | None])


def excerpt(audio_digest: str, minus: str | None, start: float, seconds: float) -> Key[str]:
    """The digest of the encoded excerpt, which is in the audio cache."""
    return Key(
        digest("excerpt", code_digest("nulltest.audio.opus"), audio_digest, minus, start, seconds), str
    )


# Endpointing.


def _endpointing(detector: Engine, audio_digest: str, *what: object) -> Key[Scores]:
    assert detector.declared
    shape = detector.declared.sample_rate, detector.declared.block_size
    return Key(digest("endpointing", code_digest(_HEARING), audio_digest, shape, *what), Scores)


def volumes(detector: Engine, audio_digest: str) -> Key[Scores]:
    return _endpointing(detector, audio_digest, "volumes")


def scores_with_resets(detector: Engine, heard_digest: str, settings: Endpointer) -> Key[Scores]:
    return _endpointing(detector, heard_digest, detector.key, speech_settings(settings))


def speech_settings(settings: Endpointer) -> str:
    """Those that decide when speech starts and ends."""
    names = {"rules", "threshold", "leave_threshold", "smoothing", "min_volume", "start_ms", "silence_ms"}
    return digest(settings.model_dump(include=names))


def sounds_finished(detector: Engine, audio_digest: str, model: Engine, samples: slice) -> Key[Scores]:
    return _endpointing(detector, audio_digest, model.key, samples.start, samples.stop)


# Notes for the forecast.


def pace(engine_key: str, machine: str) -> Key[tuple[int, float, float]]:
    """The calls that were timed, and for one call its seconds and its seconds of audio."""
    return Key(digest("pace", engine_key, machine), tuple[int, float, float])


def pace_of_measures(machine: str) -> Key[float]:
    return Key(digest("pace of measures", machine), float)


def turn_model_calls(
    backend: Engine, item: Input, detector: Engine, settings: Endpointer, model: Engine | None
) -> Key[int]:
    parts = _heard_behind(backend, item, detector), detector.key, settings.behaviour(), model and model.key
    return Key(digest("gated", *parts), int)


def recognizer_calls(
    backend: Engine, item: Input, detector: Engine, settings: Endpointer, recognizer: Engine, length: int
) -> Key[int]:
    """For the turns that an endpointer lets through in the first `length` samples."""
    parts = _heard_behind(backend, item, detector), detector.key, settings.behaviour(), recognizer.key, length
    return Key(digest("transcribed", *parts), int)
