from pathlib import Path

import numpy as np
from faster_whisper.feature_extractor import FeatureExtractor

from nulltest.audio.samples import Samples
from nulltest.engines.onnx import open_session

_LENGTH = 8 * 16_000


class SmartTurn:
    """Pipecat's Smart Turn v3: Whisper's features of the last 8 s, with zeros in front, at unit variance."""

    id = "smart-turn"
    sample_rate = 16_000

    def __init__(self, weights: Path) -> None:
        self._session, self._features = open_session(weights), FeatureExtractor()

    def finished(self, samples: Samples) -> float:
        window = np.pad(samples[-_LENGTH:], (max(_LENGTH - len(samples), 0), 0))
        features = self._features((window - window.mean()) / np.sqrt(window.var() + 1e-7), padding=0)
        return float(self._session.run(None, {"input_features": features[None].astype(np.float32)})[0].item())
