"""The demo: a small matrix that needs no download but its recognizer's."""

from typing import Any

from nulltest.data.corpus import Corpus
from nulltest.data.synthetic import FOLDER, eight_voices
from nulltest.studies.matrix.study import MatrixStudy

OPTIONS: dict[str, Any] = {
    "corpus": FOLDER,
    "noise": FOLDER / "noise",
    "rir": FOLDER / "more/rooms",
    "conditions": ["noise_snr10", "echo_ser0"],
    "backends": ["wiener", "echo-canceller"],
    "stt": "moonshine",
    "vad": "silero:faster-whisper",
    "measures": False,
}


class DemoStudy(MatrixStudy):
    def open_corpus(self) -> Corpus:
        return eight_voices()
