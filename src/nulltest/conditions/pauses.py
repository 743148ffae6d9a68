"""Where the caller is silent: by the clip's labels, or else by its level."""

import itertools

import numpy as np

from nulltest.audio.activity import sounding
from nulltest.audio.offset import without_offset
from nulltest.audio.samples import Audio
from nulltest.data.corpus import Clip
from nulltest.scoring.frames import LABEL_RATE, Spans, spans_from_seconds, union

_BETWEEN_TURNS = 3 * LABEL_RATE // 2
_FRAME_S = 0.02


def callers_speech(clip: Clip) -> Spans:
    """On the labels' clock. It goes by the clip as recorded, so that no earlier step moves it."""
    if clip.labels:
        return clip.labels.speech
    return spans_from_seconds(sounding(without_offset(clip.load())))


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
