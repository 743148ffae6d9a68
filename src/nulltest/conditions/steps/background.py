"""What goes on in the caller's room. The SNR is the speech's active level over the sound's, as it arrives."""

import numpy as np
from pydantic import Field

from nulltest.audio.levels import active_level, at_active_level, from_db, rms
from nulltest.audio.samples import Audio, Samples
from nulltest.conditions.signal import Context, Signal
from nulltest.conditions.sources.music import music
from nulltest.conditions.steps.mixing import Mix, at_rms, faded, looped, one_talker
from nulltest.conditions.steps.reverb import across_a_room

_LOOP_S = 300  # A programme or a playlist starts again after this long.
_COMPRESSION_RATIO = 4


class _Background(Mix):
    finds_speech = True


class RoomTalker(_Background):
    """One other talker across a measured room, for the whole clip."""

    draws_from = ("voices", "rooms")

    def apply(self, signal: Signal, context: Context) -> Signal:
        talk, speaker = one_talker(signal.audio, context)
        talk, room = across_a_room(talk, context)
        return self._mixed(signal, talk, at_active_level, competing=speaker, room=room)


class PassingVoices(_Background):
    """People who come, talk and go, one at a time, across a measured room. Each has the level while speaking."""

    draws_from = ("voices", "rooms")
    talk_s: float = Field(
        default=4, ge=1, le=600
    )  # These two are means. Each time is within half of its own.
    gap_s: float = Field(default=6, ge=0, le=600)

    def apply(self, signal: Signal, context: Context) -> Signal:
        rng, rate = context.rng, signal.audio.rate
        voices, visits, speakers = np.zeros_like(signal.audio.samples), [], []
        start = int(rng.uniform(0, min(self.gap_s, signal.audio.seconds / 2)) * rate)
        while start < len(voices):
            place = voices[start : start + round(self.talk_s * rng.uniform(0.5, 1.5) * rate)]
            # Never cut short, so that the end of a clip does not raise half a syllable to the full level.
            talk, speaker = one_talker(Audio(np.zeros(max(len(place), rate), np.float32), rate), context)
            place += at_active_level(Audio(faded(talk.samples, rate // 4), rate), 1).samples[: len(place)]
            visits.append([start, start + len(place)])
            speakers.append(speaker)
            start += len(place) + round(self.gap_s * rng.uniform(0.5, 1.5) * rate)
        heard, room = across_a_room(Audio(voices, rate), context)
        return self._mixed(signal, heard, at_active_level, passing=speakers, visitSamples=visits, room=room)


class Television(_Background):
    """Changing voices and music, compressed as broadcasts are, from a small loudspeaker across a measured room."""

    draws_from = ("voices", "rooms")

    def apply(self, signal: Signal, context: Context) -> Signal:
        rate = signal.audio.rate
        programme, speakers = _programme(min(len(signal.audio), _LOOP_S * rate), rate, context)
        played = _small_loudspeaker(_compressed(programme), context.rng)
        heard, room = across_a_room(Audio(looped(played, 0, len(signal.audio)), rate), context)
        return self._mixed(signal, heard, at_active_level, television=speakers, room=room)


class Music(_Background):
    """Music made by formula, for the whole clip. Its level is its RMS, as for noise."""

    def apply(self, signal: Signal, context: Context) -> Signal:
        rate, seed = signal.audio.rate, int(context.rng.integers(1 << 32))
        played = music(min(len(signal.audio), _LOOP_S * rate), rate, np.random.default_rng(seed))
        return self._mixed(signal, Audio(looped(played, 0, len(signal.audio)), rate), at_rms, music=seed)


def _programme(length: int, rate: int, context: Context) -> tuple[Audio, list[str]]:
    """Scenes of a few seconds: a voice, a voice over music, or after a voice now and then music alone."""
    rng, speakers = context.rng, []
    score = music(length, rate, np.random.default_rng(rng.integers(1 << 32)))
    sound, start, has_voice = np.zeros(length, np.float32), 0, False
    while start < length:
        has_voice = not has_voice or rng.random() < 0.75
        size = round(rate * (rng.uniform(2.5, 8) if has_voice else rng.uniform(1.5, 4)))
        scene, music_gain = np.zeros(size, np.float32), 1.0
        if has_voice:
            talk, speaker = one_talker(Audio(scene, rate), context)
            scene = at_active_level(talk, 1).samples
            music_gain = from_db(rng.uniform(-18, -10)) if rng.random() < 0.5 else 0
            speakers.append(speaker)
        place = sound[start : start + size]
        place += faded(scene[: len(place)] + np.float32(music_gain) * score[start : start + size], rate // 50)
        start += size
    return Audio(sound, rate), speakers


def _compressed(audio: Audio) -> Audio:
    """Whatever comes within 10 dB of the active level is evened out."""
    from scipy.ndimage import uniform_filter1d

    power = uniform_filter1d(audio.samples**2, audio.rate // 20)
    knee = (active_level(audio) * from_db(-10)) ** 2 or 1
    gain = np.maximum(power / knee, 1) ** ((1 / _COMPRESSION_RATIO - 1) / 2)
    return Audio(audio.samples * uniform_filter1d(gain, audio.rate // 50), audio.rate)


def _small_loudspeaker(audio: Audio, rng: np.random.Generator) -> Samples:
    """No bass, one resonance, and rounded peaks."""
    from scipy.signal import butter, iirpeak, lfilter, sosfilt

    thin = sosfilt(butter(2, rng.uniform(180, 400), "highpass", fs=audio.rate, output="sos"), audio.samples)
    resonance = iirpeak(min(rng.uniform(1000, 3000), 0.4 * audio.rate), 2, fs=audio.rate)
    coloured = np.asarray(thin + rng.uniform(0.5, 1.5) * lfilter(*resonance, thin), np.float32)
    return np.asarray(np.tanh(coloured / np.float32(5 * rms(coloured) or 1)))
