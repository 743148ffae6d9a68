"""Gathers the clips that jobs want transcribed at the same time into one call."""

import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from typing import Any

from nulltest.audio.samples import Audio
from nulltest.base.errors import EngineFault

_GATHER_SECONDS = 0.02


def transcribe_all(recognizer: Any, clips: Sequence[Audio]) -> list[str]:
    return list(recognizer.transcribe_all([audio.at(int(recognizer.sample_rate)).samples for audio in clips]))


class Batcher:
    """Whichever job gets the turn takes along all that are waiting. `turn` is shared by all on one process."""

    def __init__(self, run: Callable[[list[Audio]], list[str]], size: int, turn: threading.Lock) -> None:
        self._run, self._size, self._turn = run, size, turn
        self._waiting: list[tuple[Audio, Future[str]]] = []
        self._is_led = False
        self._changed = threading.Condition()

    def transcribe(self, audio: Audio) -> str:
        text: Future[str] = Future()
        with self._changed:
            self._waiting.append((audio, text))
        while True:
            with self._changed:
                self._changed.wait_for(lambda: text.done() or not self._is_led)
                if text.done():
                    return text.result()
                self._is_led = True
            try:
                self._lead()
            finally:
                with self._changed:
                    self._is_led = False
                    self._changed.notify_all()

    def _lead(self) -> None:
        with self._turn:
            if len(self._waiting) < self._size:
                time.sleep(_GATHER_SECONDS)
            with self._changed:
                batch, self._waiting = self._waiting[: self._size], self._waiting[self._size :]
            self._answer(batch)

    def _answer(self, batch: list[tuple[Audio, Future[str]]]) -> None:
        try:
            texts = self._run([audio for audio, _ in batch])
        except BaseException as error:
            if isinstance(error, EngineFault) and len(batch) > 1:
                for one in batch:  # Alone, so that only a clip at fault is blamed.
                    self._answer([one])
            else:
                for _, text in batch:
                    text.set_exception(error)
        else:
            for (_, text), heard in zip(batch, texts, strict=True):
                text.set_result(heard)
