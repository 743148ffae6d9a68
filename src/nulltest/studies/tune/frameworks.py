"""A front end as the arguments of Pipecat's and LiveKit's own classes, and what those cannot express."""

from collections.abc import Sequence

from nulltest.base.backends import RAW
from nulltest.base.notes import Note, shareable
from nulltest.engines.endpointers.machine import runs_needed
from nulltest.engines.endpointers.rates import NARROWBAND_RATE, NARROWBAND_SILERO, SILERO
from nulltest.engines.endpointers.settings import Endpointer
from nulltest.results.masking import engine_name
from nulltest.results.tune.summary import Frameworks, LiveKitSettings, PipecatSettings

_SILEROS = (SILERO, NARROWBAND_SILERO)
_WIDEBAND_RATE = 16_000
_FRAME_MS = 32  # Of the Silero model in both.


def framework_settings(recognizers: str, detectors: str, vad: str, endpointer: Endpointer) -> Frameworks:
    """`recognizers` and `detectors` are the backends that feed those two.

    `vad` is the detector that was measured, which on 8 kHz audio may not be the one that was named.
    """
    neither: list[str] = []
    if detectors != RAW:
        neither.append(Note(engine_name(detectors), " before the detector"))
    if recognizers != RAW:
        neither.append(Note(engine_name(recognizers), " before the recognizer"))
    if vad not in _SILEROS:
        neither.append(Note("the detector ", engine_name(vad), ", as it uses its own Silero"))
    if endpointer.smoothing:
        neither.append("the smoothing of the scores")
    if endpointer.turn_model:
        neither.append("the turn model")
    if endpointer.rules == "silero":
        neither.append("the rules of Silero's iterator")
    return Frameworks(_pipecat(vad, endpointer, neither), _livekit(vad, endpointer, neither))


def _pipecat(vad: str, endpointer: Endpointer, neither: Sequence[str]) -> PipecatSettings:
    lacks = list(neither)
    if endpointer.leave != endpointer.threshold:
        lacks.append(f"the lower threshold of {endpointer.leave:.2f} for silence, so it will cut off more")
    if vad in _SILEROS and not endpointer.resets_silero:
        lacks.append("a Silero that is never reset")
    if endpointer.barge_in_ms > endpointer.start_ms:
        lacks.append(f"the {endpointer.barge_in_ms:g} ms of speech that it takes to interrupt")
    start_ms, silence_ms = _in_whole_frames(endpointer)
    return PipecatSettings(
        vad={
            "confidence": endpointer.threshold,
            "start_secs": start_ms / 1000,
            "stop_secs": silence_ms / 1000,
            "min_volume": endpointer.min_volume,
        },
        # Pipecat picks Silero's network by this rate.
        pipeline={"audio_in_sample_rate": NARROWBAND_RATE if vad == NARROWBAND_SILERO else _WIDEBAND_RATE},
        stop_strategy={
            "user_speech_timeout": max(endpointer.turn_silence_ms - endpointer.silence_ms, 0) / 1000
        },
        cannot_express=lacks,
        shareable=shareable(map(Note, lacks)),
    )


def _livekit(vad: str, endpointer: Endpointer, neither: Sequence[str]) -> LiveKitSettings:
    lacks = list(neither)
    if endpointer.min_volume > 0:
        lacks.append(
            f"the minimum volume of {endpointer.min_volume:g}, so background voices will open it more"
        )
    if vad in _SILEROS and endpointer.resets_silero:
        lacks.append("Pipecat's resets of Silero")
    if vad == NARROWBAND_SILERO:
        lacks.append("Silero's 8 kHz network, as it runs the 16 kHz one")
    start_ms, silence_ms = _in_whole_frames(endpointer)
    return LiveKitSettings(
        vad={
            "activation_threshold": endpointer.threshold,
            "deactivation_threshold": round(endpointer.leave, 6),
            # It sums frames as floats, so a whole number of them could fall just short.
            "min_speech_duration": (start_ms - 1) / 1000,
            "min_silence_duration": (silence_ms - 1) / 1000,
            "prefix_padding_duration": endpointer.prefix_ms / 1000,
        },
        turn_handling={
            "turn_detection": "vad",
            "endpointing": {"min_delay": endpointer.turn_silence_ms / 1000},
            "interruption": {"mode": "vad", "min_duration": endpointer.barge_in_ms / 1000},
        },
        cannot_express=lacks,
        shareable=shareable(map(Note, lacks)),
    )


def _in_whole_frames(endpointer: Endpointer) -> tuple[int, int]:
    """The milliseconds of speech that open it, and of silence that close it."""
    start, silence = runs_needed(endpointer, _FRAME_MS)
    return start * _FRAME_MS, silence * _FRAME_MS
