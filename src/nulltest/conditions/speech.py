"""When the caller speaks, and how loudly: by the clip's labels, or else by its level."""

import itertools

import numpy as np

from nulltest.audio.levels import active_level, from_db
from nulltest.audio.samples import Audio
from nulltest.data.corpus import Clip
from nulltest.scoring.frames import LABEL_RATE, Spans, union

_BETWEEN_TURNS = 3 * LABEL_RATE // 2
_FRAME_S = 0.02
_CLICK_FRAMES = 2
_UNDER_VOWELS_DB, _OVER_NOISE_DB = -20, 6
_HANGOVER = LABEL_RATE // 5  # As in ITU-T P.56.


def callers_speech(clip: Clip, recorded: Audio | None = None) -> Spans:
    """On the labels' clock. `recorded` saves loading the clip again."""
    if clip.labels:
        return clip.labels.speech
    return _loud_parts(clip.load() if recorded is None else recorded)


def _loud_parts(audio: Audio) -> Spans:
    """Those that stand clear of the line's noise, and last longer than a click."""
    from scipy.ndimage import median_filter

    size = round(_FRAME_S * audio.rate)
    power = audio.samples[: len(audio) // size * size].reshape(-1, size).var(axis=1)
    if not power.any():
        return ()
    power = median_filter(power, 2 * _CLICK_FRAMES + 1)
    ranked = np.sort(power)
    energy = np.cumsum(ranked, dtype=np.float64)
    # Half of the energy is in frames louder than the vowels', however much of the call is silence.
    vowels, noise = ranked[np.searchsorted(energy, energy[-1] / 2)], ranked[len(ranked) // 5]
    clear = min(noise * from_db(_OVER_NOISE_DB) ** 2, vowels / 4)
    is_loud = power > max(vowels * from_db(_UNDER_VOWELS_DB) ** 2, clear)
    edges = np.flatnonzero(np.diff(is_loud, prepend=False, append=False)) * size * LABEL_RATE // audio.rate
    return tuple((start, end) for start, end in edges.reshape(-1, 2).tolist())


def level_while(speech: Spans, audio: Audio) -> float:
    """The active level with the silences left out. Over a whole call, a noisy line would count as speech."""
    held = union((start, end + _HANGOVER) for start, end in speech)
    parts = [
        audio.samples[start * audio.rate // LABEL_RATE : end * audio.rate // LABEL_RATE]
        for start, end in held
    ]
    return active_level(Audio(np.concatenate(parts), audio.rate) if parts else audio)


def silences(speech: Spans, audio: Audio, margin_s: float, least_s: float) -> Spans:
    """In samples of `audio`: those that last `least_s` once they keep `margin_s` away from the speech."""
    margin, scale = margin_s * audio.rate, audio.rate / LABEL_RATE
    busy = union((round(start * scale - margin), round(end * scale + margin)) for start, end in speech)
    edges = np.clip([0, *itertools.chain(*busy), len(audio)], 0, len(audio)).reshape(-1, 2).tolist()
    return tuple((start, end) for start, end in edges if end - start >= least_s * audio.rate)


def pause_near(share: float, speech: Spans, audio: Audio) -> int:
    """The sample by which about that share of the speech is over.

    It lies between two turns if there are two, and else in a shorter pause, or at the quietest moment nearby.
    """
    spoken = np.cumsum([end - start for start, end in speech])
    gaps = [(end, start) for (_, end), (start, _) in itertools.pairwise(speech)]
    for least, farthest in ((_BETWEEN_TURNS, 0.4), (1, 0.25)):
        misses = {
            (end + start) // 2: abs(spoken[index] / spoken[-1] - share)
            for index, (end, start) in enumerate(gaps)
            if start - end >= least
        }
        if misses and min(misses.values()) <= farthest:
            return min(min(misses, key=misses.__getitem__) * audio.rate // LABEL_RATE, len(audio))
    first, last = (speech[0][0], speech[-1][1]) if speech else (0, audio.seconds * LABEL_RATE)
    around = np.clip([share - 0.15, share + 0.15], 0, 1)
    start, end = np.minimum((first + around * (last - first)) * audio.rate // LABEL_RATE, len(audio)).astype(
        int
    )
    size = round(_FRAME_S * audio.rate)
    frames = audio.samples[start : start + (end - start) // size * size].reshape(-1, size)
    return int(start + size * np.argmin(frames.var(axis=1)) + size // 2) if len(frames) else int(start)
