"""Audio to a file."""

from pathlib import Path

import numpy as np
import soundfile

from nulltest.audio.samples import Audio
from nulltest.base.errors import InputError
from nulltest.base.files import replacing

SUFFIXES = (".wav", ".flac")


def check_writable_format(path: Path) -> None:
    if path.suffix.lower() not in SUFFIXES:
        raise InputError(
            f"{path}: audio is written as .wav (32-bit float) or .flac (24-bit). Use one of those."
        )


def write_audio(path: Path, audio: Audio) -> None:
    """WAV keeps every bit, and the same samples give the same file."""
    from scipy.io import wavfile  # libsndfile would put the time of day into a float file.

    with replacing(path) as temporary:
        if path.suffix.lower() == ".wav":
            wavfile.write(temporary, audio.rate, audio.samples)
        else:
            soundfile.write(temporary, np.clip(audio.samples, -1, 1), audio.rate, "PCM_24")


def write_channels(path: Path, first: Audio, *others: Audio) -> None:
    """A WAV file with the first channel's rate and length."""
    from scipy.io import wavfile

    channels = [each.at(first.rate, len(first)).samples for each in (first, *others)]
    with replacing(path) as temporary:
        wavfile.write(temporary, first.rate, np.column_stack(channels))
