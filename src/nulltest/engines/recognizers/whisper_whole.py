"""Whisper for languages that can need more tokens in one window than the decoder writes."""

from collections.abc import Sequence

from nulltest.audio.pieces import cut_at_pauses
from nulltest.audio.samples import Samples
from nulltest.engines.recognizers.whisper import _RATE, _WINDOW, Whisper

_TOO_SHORT_TO_FILL = 3 * _RATE
_LOOP_REPEATS, _LOOP_TOKENS = 3, 48


def was_cut_short(piece: Samples, tokens: Sequence[int], max_length: int) -> bool:
    """CTranslate2 stops at half of `max_length`, which makes 224 tokens, wherever the speech has got to.

    A repetition loop reaches that limit too, but more room would only let it run on.
    """
    return len(tokens) >= max_length // 2 and len(piece) > _TOO_SHORT_TO_FILL and not _ends_in_a_loop(tokens)


def _ends_in_a_loop(tokens: Sequence[int]) -> bool:
    for period in range(1, len(tokens) // _LOOP_REPEATS + 1):
        tail = tokens[-max(_LOOP_REPEATS * period, _LOOP_TOKENS) :]
        if tail[period:] == tail[:-period]:
            return True
    return False


def halves(piece: Samples) -> list[Samples]:
    """Cut at the quietest moment of the middle third."""
    first = next(cut_at_pauses(piece, _RATE, 2 * len(piece) // 3))
    return [first, piece[len(first) :]]


class WholeWhisper(Whisper):
    """A window whose text does not fit is transcribed again in halves. Any other gets Whisper's own text."""

    def transcribe(self, samples: Samples) -> str:
        pieces = cut_at_pauses(samples, _RATE, _WINDOW)
        return " ".join(text for piece in pieces for text in self._texts(piece))

    def _texts(self, piece: Samples) -> list[str]:
        decoded, _ = self._model.transcribe(
            piece, language=self._language, beam_size=self._beam_size, temperature=0, without_timestamps=True
        )
        segments = list(decoded)
        tokens = [token for segment in segments for token in segment.tokens]
        if was_cut_short(piece, tokens, self._model.max_length):
            return [text for half in halves(piece) for text in self._texts(half)]
        return [segment.text.strip() for segment in segments]
