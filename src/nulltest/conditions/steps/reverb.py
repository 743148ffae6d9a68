from collections.abc import Sequence

import numpy as np

from nulltest.audio.levels import active_level, at_active_level
from nulltest.audio.pieces import PIECE
from nulltest.audio.samples import Audio
from nulltest.base.errors import InputError
from nulltest.conditions.signal import Context, Signal, Step
from nulltest.data.sounds import load_sound
from nulltest.data.sources import Source


class Reverb(Step):
    """Convolution with a measured impulse response, with the direct sound on time and the level kept."""

    draws_from = ("rooms",)

    def apply(self, signal: Signal, context: Context) -> Signal:
        dry = signal.audible()
        wet, room = in_a_room(dry, context)
        return signal.becomes(at_active_level(wet, active_level(dry)), room=room)


def in_a_room(dry: Audio, context: Context) -> tuple[Audio, str]:
    return _through_one_of(context.sounds.rooms.sources, dry, context)


def across_a_room(dry: Audio, context: Context) -> tuple[Audio, str]:
    """Leaves out the responses from a mouth to its own phone, which the Aachen database names `air_phone`."""
    rooms = context.sounds.rooms.sources
    return _through_one_of([room for room in rooms if "air_phone" not in room.name] or rooms, dry, context)


def _through_one_of(rooms: Sequence[Source], dry: Audio, context: Context) -> tuple[Audio, str]:
    from scipy.signal import oaconvolve

    room = rooms[int(context.rng.integers(len(rooms)))]
    response = load_sound(room, dry.rate).samples
    size = np.abs(response)
    if not size.any():
        raise InputError(f"{room.path()}: the impulse response is all zeros. Remove it.")
    # The first strong arrival: a reflection can be louder than the direct sound.
    direct = int(np.argmax(size >= size.max() / 2))
    wet = np.zeros(len(dry) + len(response) - 1, dtype=np.float32)
    for start in range(0, len(dry), 8 * PIECE):
        part = oaconvolve(dry.samples[start : start + 8 * PIECE], response)
        wet[start : start + len(part)] += part
    return Audio(wet[direct : direct + len(dry)], dry.rate), room.name
