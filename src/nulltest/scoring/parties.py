"""Who is on a call's two channels, from their sound alone."""

import math

import numpy as np

from nulltest.audio.activity import sounding
from nulltest.audio.samples import Audio
from nulltest.scoring.frames import LABEL_RATE, Spans, intersection, spans_from_seconds
from nulltest.scoring.sound import SECOND, Sound, spans_of
from nulltest.scoring.unlabelled import bridged

_SAME = 0.95  # A lossy codec leaves two copies of one channel more alike than this.
_GREETING = LABEL_RATE * 3 // 2  # Longer than the "hello" of someone who picks up.
_OWN_VOICE_DB, _SILENT_DB = 7, 30  # Under a channel's loudest voice.
_LEAST_SILENCE = 0.4  # An agent's own channel is silent for more of a call than this.


def are_the_same(one: Audio, other: Audio) -> bool:
    first, second = one.samples, other.at(one.rate, len(one)).samples
    first, second = first - first.mean(), second - second.mean()
    size = math.sqrt(float(np.dot(first, first)) * float(np.dot(second, second)))
    return size > 0 and abs(float(np.dot(first, second))) > _SAME * size


def agent_speech(audio: Audio, sound: Sound) -> Spans:
    """Where the agent's channel sounds and has a pitch nearby. So typing, a hiss or a click is no reply."""
    from scipy.ndimage import binary_dilation

    near_pitch = spans_of(binary_dilation(sound.voiced, iterations=SECOND // 3))
    return intersection(spans_from_seconds(sounding(audio)), near_pitch)


def look_swapped(caller: Sound, agent: Sound) -> bool:
    """Whether the caller's channel behaves as an agent does: it opens with a greeting, and has no background."""
    level = caller.voice_dbfs()
    if level is None or np.mean(caller.syllables_db < level - _SILENT_DB) < _LEAST_SILENCE:
        return False
    greeting = _first_speech(caller, _GREETING)
    return greeting < _first_speech(agent, LABEL_RATE // 2) < math.inf


def _first_speech(sound: Sound, least: int) -> float:
    """Where the channel's loudest voice first speaks for that long."""
    level = sound.voice_dbfs()
    if level is None:
        return math.inf
    loud = bridged(spans_of(sound.syllables_db > level - _OWN_VOICE_DB), LABEL_RATE)
    return next((start for start, end in loud if end - start >= least), math.inf)
