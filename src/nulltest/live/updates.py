"""What a front end gives back for each chunk."""

from typing import NamedTuple

from nulltest.audio.samples import Samples
from nulltest.engines.endpointers.machine import Kind


class Event(NamedTuple):
    """Times are seconds of input since the call began."""

    kind: Kind
    time: float  # When it could be known: `position` with the slower enhancer's delay and its block.
    position: float  # The end of the audio that decided it.
    since: float  # Where that speech or silence began.
    audio: Samples  # For the recognizer: that speech or turn, from its prefix up to `position`.


class Frame(NamedTuple):
    position: float
    score: float
    speaking: bool
    changing: float  # For how many seconds the scores have spoken for the other state.


class Update(NamedTuple):
    audio: Samples  # The recognizer's next samples, up to the last frame. End to end, they line up with the input.
    events: list[Event]
    frames: list[Frame]
