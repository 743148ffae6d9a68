from pathlib import Path

from nulltest.audio.samples import Samples
from nulltest.base.yamlfile import BadKey
from nulltest.engines.recognizers.whisper import Whisper

_FRAMES_A_SECOND = 100
_SILENCE_S = 2  # Speech up to the window's very end makes the decoder loop.


class ShortWhisper(Whisper):
    """Whisper pads every clip to 30 s, and encodes the padding too. This pads only to `window_s`, if the clip fits."""

    def __init__(
        self,
        weights: Path,
        language: str = "en",
        compute_type: str = "int8",
        beam_size: int = 1,
        window_s: int = 15,
    ) -> None:
        if not 5 <= window_s <= 30:
            raise BadKey("window_s", "must be from 5 to 30.")
        super().__init__(weights, language, compute_type, beam_size)
        self._window_s, encode = window_s, self._model.encode
        self._frames: int | None = None
        self._model.encode = lambda features: encode(features[..., : self._frames])

    def transcribe(self, samples: Samples) -> str:
        fits = len(samples) <= (self._window_s - _SILENCE_S) * self.sample_rate
        self._frames = self._window_s * _FRAMES_A_SECOND if fits else None
        return super().transcribe(samples)
