"""Who is on a call's two channels, from their sound alone."""

import math
from typing import Literal, TypeAlias

import numpy as np

from nulltest.audio.activity import sounding
from nulltest.audio.samples import Audio
from nulltest.scoring.causes import Line, echo_of
from nulltest.scoring.frames import (
    LABEL_RATE,
    THRESHOLD,
    Scores,
    Spans,
    bridged,
    intersection,
    onto_frames,
    size_of,
    spans_from_seconds,
)
from nulltest.scoring.sound import FRAME, SECOND, Sound, spans_of
from nulltest.scoring.unlabelled import replies_of

ChannelFault: TypeAlias = Literal["swapped", "silent agent", "silent caller"]

_SAME = 0.95  # A lossy codec leaves two copies of one channel more alike than this.
_HELLO, _GREETING = (
    LABEL_RATE // 8,
    LABEL_RATE * 3 // 2,
)  # Whoever picks up says the first; an agent says more.
_OWN_VOICE_DB, _SILENT_DB = 7, 30  # Under a channel's loudest voice.
_TALKED_OVER, _LEAST_SPEECH = 0.75, 5 * LABEL_RATE
_LEAST_SILENCE = 0.4  # An agent's own channel is silent for more of a call than this.


def line_of(
    audio: Audio, far_end: Audio | None, scores: Scores, block: float
) -> tuple[Line, ChannelFault | None]:
    """The caller's channel, and what is wrong with the two. `scores` are Silero's, one for each `block`."""
    caller = Sound.of(audio)
    speech = onto_frames(scores, block, FRAME, len(caller)) >= THRESHOLD
    silent: ChannelFault | None = "silent caller" if caller.voice_dbfs() is None else None
    if far_end is None:
        return Line(caller, speech, None, None), silent
    agent, whole = Sound.of(far_end), ((0, round(audio.seconds * LABEL_RATE)),)
    replies = replies_of(intersection(agent_speech(far_end, agent), whole))
    if not replies:
        return Line(caller, speech, None, None), silent or "silent agent"
    line = Line(caller, speech, replies, echo_of(agent, replies, caller))
    # An echo follows its source, which settles who is who.
    return line, "swapped" if "echo" not in line.causes and _look_swapped(caller, agent, replies) else silent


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


def _look_swapped(caller: Sound, agent: Sound, replies: Spans) -> bool:
    """Whether the caller's channel behaves as an agent does.

    It has no background, and it either opens with a greeting, or speaks while the other never falls silent.
    """
    level = caller.voice_dbfs()
    if level is None or np.mean(caller.syllables_db < level - _SILENT_DB) < _LEAST_SILENCE:
        return False
    own = _own_speech(caller)
    if _first(own, _GREETING) < _first(_own_speech(agent), _HELLO) < math.inf:
        return True
    return size_of(intersection(own, replies)) >= _TALKED_OVER * max(size_of(own), _LEAST_SPEECH)


def _own_speech(sound: Sound) -> Spans:
    """Where the channel's loudest voice speaks."""
    level = sound.voice_dbfs()
    if level is None:
        return ()
    return bridged(spans_of(sound.voiced & (sound.syllables_db > level - _OWN_VOICE_DB)), LABEL_RATE)


def _first(speech: Spans, least: int) -> float:
    return next((start for start, end in speech if end - start >= least), math.inf)
