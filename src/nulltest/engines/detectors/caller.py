"""Our own detector. It scores the caller's voice, and not other voices or the agent's echo.

Its graph is made by training/caller. It hears each block, the far end, and what Silero made of the block.
"""

from pathlib import Path

import numpy as np

from nulltest.audio.samples import Samples
from nulltest.engines.detectors.silero import Silero
from nulltest.engines.onnx import open_session

GRAPH = Path(__file__).with_name("caller.onnx")


class Caller:
    id = "caller"
    sample_rate = 8000
    block_size = 256

    def __init__(self, weights: Path, graph: Path = GRAPH) -> None:
        """`weights` are Silero's."""
        self.files = [graph]
        self._silero = Silero(weights, self.sample_rate)
        self._session = open_session(Path(graph))
        self.reset()

    def reset(self) -> None:
        self._silero.reset()
        _, _, *states = self._session.get_inputs()
        self._state = {each.name: np.zeros(each.shape, np.float32) for each in states}

    def process(self, block: Samples, far_end: Samples | None = None) -> float:
        return float(self.process_all(block[None], None if far_end is None else far_end[None])[0])

    def process_all(self, blocks: Samples, far_end: Samples | None = None) -> Samples:
        audio = np.stack([blocks, np.zeros_like(blocks) if far_end is None else far_end], axis=1)
        speech = self._silero.process_all(blocks)
        scores = np.empty(len(blocks), np.float32)
        for index in range(len(blocks)):
            inputs = {"audio": audio[None, index], "speech": speech[None, None, None, index], **self._state}
            score, *after = self._session.run(None, inputs)
            scores[index], self._state = score.item(), dict(zip(self._state, after, strict=True))
        return scores
