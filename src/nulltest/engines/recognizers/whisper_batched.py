from collections.abc import Sequence
from pathlib import Path
from typing import Literal

import ctranslate2  # noqa: F401 (an import puts the runtime's version in the cache key)
import faster_whisper
import numpy as np
from faster_whisper.audio import pad_or_trim
from faster_whisper.tokenizer import Tokenizer
from faster_whisper.transcribe import get_suppressed_tokens

from nulltest.audio.pieces import cut_at_pauses
from nulltest.audio.samples import Samples
from nulltest.base.errors import InputError, Unavailable
from nulltest.base.languages import primary
from nulltest.base.yamlfile import BadKey
from nulltest.engines.recognizers.cuda import gpu_name
from nulltest.engines.recognizers.whisper_whole import halves, was_cut_short

_RATE = 16_000
_WINDOW_S = 30
_FRAMES_A_SECOND = 100
# faster-whisper's defaults: a window is silence if it is likely to be, and its text is unlikely.
_NO_SPEECH, _UNLIKELY = 0.6, -1.0


class BatchedWhisper:
    """Whisper, with the windows of several clips in one pass through the model.

    faster-whisper's own batching takes one recording, and drops the rule for silence.
    """

    id = "faster-whisper"
    sample_rate = _RATE

    def __init__(
        self,
        weights: Path,
        device: Literal["cpu", "cuda"],
        gpu: str | None = None,  # A setting, so that it is in the cache key and in the run's record.
        language: str = "en",
        compute_type: str = "int8",
        beam_size: int = 1,
        batch_size: int = 1,
    ) -> None:
        if not 1 <= batch_size <= 256:
            raise BadKey("batch_size", "must be from 1 to 256.")
        if device == "cuda" and gpu != gpu_name():
            raise BadKey("gpu", f"must be this machine's, '{gpu_name()}'. --device cuda sets it.")
        self._language, self._beam_size = primary(language), beam_size
        self._batch_size = batch_size
        try:
            self._model = model = faster_whisper.WhisperModel(
                str(weights), device=device, compute_type=compute_type, cpu_threads=1
            )
            if device == "cuda":  # CUDA's libraries are loaded on first use.
                model.encode(np.zeros((model.model.n_mels, _WINDOW_S * _FRAMES_A_SECOND), np.float32))
        except RuntimeError as error:
            raise Unavailable(
                f"Whisper cannot start on {gpu or device}: {error}. See what CTranslate2 needs to be installed."
            ) from None
        if self._language not in model.supported_languages:
            raise InputError(f"This Whisper model cannot transcribe '{self._language}'. Check --language.")
        self._tokenizer = Tokenizer(
            model.hf_tokenizer, model.model.is_multilingual, "transcribe", self._language
        )
        self._suppressed = get_suppressed_tokens(self._tokenizer, [-1])

    def transcribe(self, samples: Samples) -> str:
        return self.transcribe_all([samples])[0]

    def transcribe_all(self, clips: Sequence[Samples]) -> list[str]:
        texts: list[list[str]] = [[] for _ in clips]
        pieces = [
            (index, piece)
            for index, clip in enumerate(clips)
            for piece in cut_at_pauses(clip, _RATE, _WINDOW_S * _RATE)
            if len(piece) >= _RATE // _FRAMES_A_SECOND
        ]
        for start in range(0, len(pieces), self._batch_size):
            owners, batch = zip(*pieces[start : start + self._batch_size], strict=True)
            for index, text in zip(owners, self._decoded(batch), strict=True):
                texts[index] += [text] if text else []
        return [" ".join(parts) for parts in texts]

    def _decoded(self, pieces: Sequence[Samples]) -> list[str]:
        model, tokenizer = self._model, self._tokenizer
        features = np.stack([pad_or_trim(model.feature_extractor(piece)[:, :-1]) for piece in pieces])
        results = model.model.generate(
            model.encode(features),
            [model.get_prompt(tokenizer, [], without_timestamps=True)] * len(pieces),
            beam_size=self._beam_size,
            max_length=model.max_length,
            return_scores=True,
            return_no_speech_prob=True,
            suppress_tokens=self._suppressed,
        )
        texts = []
        for piece, result in zip(pieces, results, strict=True):
            tokens = result.sequences_ids[0]
            mean_log_probability = result.scores[0] * len(tokens) / (len(tokens) + 1)
            if result.no_speech_prob > _NO_SPEECH and mean_log_probability <= _UNLIKELY:
                texts.append("")
            elif was_cut_short(piece, tokens, model.max_length):
                texts.append(" ".join(filter(None, self._decoded(halves(piece)))))
            elif any(token >= tokenizer.timestamp_begin for token in tokens):
                texts.append(self._alone(piece))
            else:
                texts.append(tokenizer.decode(tokens).strip())
        return texts

    def _alone(self, piece: Samples) -> str:
        """A timestamp that the model gives unasked can make faster-whisper go back for another window."""
        segments, _ = self._model.transcribe(
            piece, language=self._language, beam_size=self._beam_size, temperature=0, without_timestamps=True
        )
        return " ".join(segment.text.strip() for segment in segments)
