"""Adding noise or other voices at an SNR.

The SNR is the speech's active level (ITU-T P.56) over the added sound's level: the RMS of the whole
excerpt for noise and babble, and the active level for a single competing talker.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from pydantic import Field

from nulltest.audio.levels import at_active_level, from_db, rms
from nulltest.audio.samples import Audio, Samples
from nulltest.base.errors import InputError
from nulltest.conditions.signal import Context, Signal, Step
from nulltest.data.sounds import by_speaker, load_sound
from nulltest.data.sources import Source

_MOST_DRAWS = 100


def looped(samples: Samples, start: int, length: int) -> Samples:
    head = samples[start % len(samples) :][:length]
    return np.concatenate([head, np.resize(samples, length - len(head))]) if len(head) < length else head


def faded(samples: Samples, edge: int) -> Samples:
    places = np.arange(len(samples), dtype=np.float32)
    return samples * np.minimum(np.minimum(places + 1, len(samples) - places) / edge, 1)


class Mix(Step):
    snr_db: float = Field(ge=-60, le=100)

    def _mixed(
        self, signal: Signal, sound: Audio, set_level: Callable[[Audio, float], Audio], **drawn: Any
    ) -> Signal:
        level = signal.level()
        mixture = signal.audio.samples + set_level(sound, level / from_db(self.snr_db)).samples
        return replace(signal.becomes(Audio(mixture, sound.rate), **drawn), speech_level=level)


def at_rms(audio: Audio, level: float) -> Audio:
    return audio.scaled(level / rms(audio.samples))


class Noise(Mix):
    """One recording from a random place, looped if it is shorter than the clip."""

    draws_from = ("noise",)

    def apply(self, signal: Signal, context: Context) -> Signal:
        collection = context.sounds.noise
        for _ in range(_MOST_DRAWS):
            source = collection.sources[context.rng.integers(len(collection.sources))]
            recording = load_sound(source, signal.audio.rate)
            start = int(context.rng.random() * len(recording))
            excerpt = source.audible(
                Audio(looped(recording.samples, start, len(signal.audio)), recording.rate)
            )
            if rms(excerpt.samples) > 1e-7:
                return self._mixed(signal, excerpt, at_rms, noise=source.name, startSample=start)
        raise InputError(
            f"{collection.name}: {_MOST_DRAWS} excerpts in a row were silent. Give --noise other files."
        )


class Babble(Mix):
    """Several talkers at equal active levels."""

    draws_from = ("voices",)
    talkers: int = Field(default=6, ge=1, le=100)

    def apply(self, signal: Signal, context: Context) -> Signal:
        talkers = _talkers(context, self.talkers)
        babble = np.zeros(len(signal.audio), dtype=np.float32)
        for sources in talkers.values():
            babble += at_active_level(_talk(sources, signal.audio, context), 1).samples
        return self._mixed(signal, Audio(babble, signal.audio.rate), at_rms, babble=list(talkers))


class Competing(Mix):
    """One other talker, for the whole clip."""

    draws_from = ("voices",)

    def apply(self, signal: Signal, context: Context) -> Signal:
        talk, speaker = one_talker(signal.audio, context)
        return self._mixed(signal, talk, at_active_level, competing=speaker)


def one_talker(like: Audio, context: Context) -> tuple[Audio, str]:
    ((speaker, sources),) = _talkers(context, 1).items()
    return _talk(sources, like, context), speaker


def _talkers(context: Context, count: int) -> dict[str, list[Source]]:
    voices = by_speaker(context.sounds.voices.sources)
    others = [speaker for speaker in sorted(voices) if speaker != context.clip.speaker]
    if count > len(others):
        raise InputError(
            f"{context.sounds.voices.name} has {len(others)} other speakers. Ask for no more talkers."
        )
    return {others[index]: voices[others[index]] for index in context.rng.permutation(len(others))[:count]}


def _talk(sources: list[Source], like: Audio, context: Context) -> Audio:
    """A speaker's recordings one after another from a random place."""
    first = int(context.rng.integers(len(sources)))
    pieces = [load_sound(sources[first], like.rate).samples]
    start = int(context.rng.random() * len(pieces[0]))
    while sum(map(len, pieces)) < start + len(like) and len(pieces) < len(sources):
        pieces.append(load_sound(sources[(first + len(pieces)) % len(sources)], like.rate).samples)
    talk = Audio(looped(np.concatenate(pieces), start, len(like)), like.rate)
    if not talk.samples.any():
        raise InputError(
            f"{sources[first].name}: is silent, so it cannot be an interfering voice. Remove it."
        )
    return talk
