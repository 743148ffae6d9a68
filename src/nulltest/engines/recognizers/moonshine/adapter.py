import functools
import math
from pathlib import Path

import numpy as np
from faster_whisper.vad import get_speech_timestamps
from tokenizers import Tokenizer

from nulltest.audio.pieces import cut_at_pauses
from nulltest.audio.samples import Samples
from nulltest.base.errors import InputError
from nulltest.base.languages import ENGLISH, primary
from nulltest.engines.recognizers.moonshine import files
from nulltest.engines.recognizers.moonshine.decoder import Decoder
from nulltest.engines.recognizers.moonshine.encoder import Encoder

_RATE = 16_000
_LONGEST = 15 * _RATE  # It takes more, but then makes more errors, and attention costs more.
_SHORTEST = _RATE // 10  # Its maker's own limit.
_TOKENS_A_SECOND = 10  # About three times the pace of read speech, so that only a loop reaches it.
_SPARE_TOKENS = 4
_BRIEF = 4 * _RATE
_SCRAP = _RATE
_HISS = _RATE
_HISS_LEVEL = 0.005  # Of the clip's own.


class Moonshine:
    """It hears one clip at a time and keeps nothing, so a transcript depends on its own audio alone."""

    id = "moonshine"
    sample_rate = _RATE

    def __init__(self, weights: Path, language: str = ENGLISH) -> None:
        """`weights` is the folder that rebuilding.py makes."""
        if primary(language) != ENGLISH:
            raise InputError(
                f"Moonshine knows only English, not '{language}'. Give --stt faster-whisper:base."
            )
        self._tokenizer = Tokenizer.from_file(str(weights / files.TOKENIZER))
        self._encoder, self._decoder = Encoder(weights), Decoder(weights)

    def transcribe(self, samples: Samples) -> str:
        pieces = (piece for piece in cut_at_pauses(samples, _RATE, _LONGEST) if len(piece) > _SHORTEST)
        return " ".join(word for piece in pieces for word in self._text_of(piece).split())

    def _text_of(self, piece: Samples) -> str:
        @functools.cache
        def has_speech() -> bool:
            return bool(get_speech_timestamps(piece))

        def may_end(tokens: list[int]) -> bool:
            # After a few seconds of silence the model mostly ends at once, however clear the speech that follows.
            has_word = any(character.isalnum() for character in self._tokenizer.decode(tokens))
            return has_word or not has_speech()

        most = _SPARE_TOKENS + math.ceil(_TOKENS_A_SECOND * len(piece) / _RATE)
        frames = self._encoder.frames(_with_margins(piece) if len(piece) < _BRIEF else piece)
        return str(self._tokenizer.decode(self._decoder.tokens(frames, most, may_end)))


def _with_margins(samples: Samples) -> Samples:
    """The model mishears brief clips less after a lead-in of faint hiss. Zeros make it worse.

    It repeats a scrap of speech that nothing follows, so there half of the hiss goes at the end.
    """
    hiss = np.random.default_rng(0).normal(0, _HISS_LEVEL * samples.std(), _HISS)
    before = _HISS // 2 if len(samples) < _SCRAP else _HISS
    return np.concatenate([hiss[:before], samples, hiss[before:]], dtype=np.float32)
