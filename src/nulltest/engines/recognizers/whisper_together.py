"""Several clips through Whisper's decoder at once, which reads its weights once a token for them all.

Each clip still goes through the adapter, twice: first as far as its question to the decoder, and then with the answer.
So every rule of the adapter and of faster-whisper holds, and the text is what the clip would get alone.
"""

import functools
from collections.abc import Sequence
from contextlib import suppress
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from nulltest.audio.samples import Audio
from nulltest.engines.transcribing import transcribe

ADAPTERS = (f"{__package__}.whisper:Whisper", f"{__package__}.whisper_whole:WholeWhisper")
WINDOW_S = 30  # Whisper takes as long over any clip up to this.
_WIDEST_MODEL = 512  # That of `base`, where a clip in the batch takes 40 MB. In `large` it would take 500.
_TRIAL_LENGTH = 12

_is_exact = WeakKeyDictionary[Any, bool]()  # By the adapter, which a worker drops if it fails.


class _Asked(Exception):
    """The adapter has got as far as the decoder."""


class _FirstWindow:
    """Stands in for CTranslate2's model. Whatever follows a clip's first window goes to the real one."""

    def __init__(self, model: Any) -> None:
        self._model = model
        self._is_answered = False
        self.encoded: Any = None
        self.prompt: list[int] = []
        self.options: dict[str, Any] = {}
        self.answer: Any = None

    def __getattr__(self, name: str) -> Any:
        return getattr(self._model, name)

    def encode(self, features: Any, **options: Any) -> Any:
        if self.encoded is None or self._is_answered:
            self.encoded = self._model.encode(features, **options)
        return self.encoded

    def generate(self, encoded: Any, prompts: list[list[int]], **options: Any) -> Any:
        if self._is_answered:
            return self._model.generate(encoded, prompts, **options)
        if self.answer is None:
            self.prompt, self.options = prompts[0], options
            raise _Asked
        self._is_answered = True
        return [self.answer]


def transcribe_together(whisper: Any, clips: Sequence[Audio]) -> list[str]:
    """`whisper` is of one of the ADAPTERS."""
    outer = whisper._model
    model = outer.model

    def text_of(clip: Audio, window: _FirstWindow) -> str:
        outer.model = window
        try:
            return transcribe(whisper, clip)
        finally:
            outer.model = model

    windows = [_FirstWindow(model) for _ in clips]
    for clip, window in zip(clips, windows, strict=True):
        with suppress(_Asked):
            text_of(clip, window)
    asking = [window for window in windows if window.prompt]
    is_shared = len(asking) > 1 and _may_share(whisper, asking[:2])
    for batch in [asking] if is_shared else [[window] for window in asking]:
        for window, answer in zip(batch, _decoded(model, batch), strict=True):
            window.answer = answer
    return list(map(text_of, clips, windows))


def _decoded(model: Any, batch: Sequence[_FirstWindow], **changed: Any) -> Any:
    from ctranslate2 import StorageView

    encoded = np.concatenate([np.asarray(window.encoded) for window in batch])
    prompts = [window.prompt for window in batch]
    return model.generate(StorageView.from_array(encoded), prompts, **batch[0].options | changed)


def _may_share(whisper: Any, pair: Sequence[_FirstWindow]) -> bool:
    """Products of 8-bit numbers are exact in any batch. The rest is tried once, as it depends on the machine."""
    model = whisper._model.model
    first = pair[0]
    is_suited = model.compute_type.startswith("int8") and first.options["beam_size"] == 1
    if not is_suited or first.encoded.shape[-1] > _WIDEST_MODEL:
        return False
    if whisper not in _is_exact:
        trial = functools.partial(_decoded, model, max_length=_TRIAL_LENGTH, return_logits_vocab=True)
        shared, alone = (np.array(trial(batch)[-1].logits[0]) for batch in (pair, pair[1:]))
        _is_exact[whisper] = np.array_equal(shared, alone)
    return _is_exact[whisper]
