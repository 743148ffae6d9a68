"""What an endpointer needs from audio, for a whole clip at once. A live call makes the same calls as it goes."""

import numpy as np

from nulltest.audio.samples import Audio, Samples, fit
from nulltest.base.errors import EngineFault
from nulltest.engines.endpointers.machine import Gate
from nulltest.engines.endpointers.settings import Endpointer
from nulltest.engines.endpointers.volume import Volume
from nulltest.engines.protocols import Detector, TurnModel
from nulltest.scoring.frames import Scores

RESETTABLE = "silero"  # Pipecat resets only that detector.


def checked(value: float, method: str) -> float:
    """As 32 bits, which is how the benchmark stores a score."""
    if not 0 <= (score := float(np.float32(value))) <= 1:
        raise EngineFault(f"{method}() returned {value}; scores must be from 0 to 1")
    return score


def _blocks(audio: Audio, rate: int, size: int) -> Samples:
    samples = audio.at(rate).samples
    return fit(samples, -(-len(samples) // size) * size).reshape(-1, size)


def volumes(audio: Audio, rate: int, size: int) -> Scores:
    return np.array(list(map(Volume(rate), _blocks(audio, rate, size))), dtype=np.float32)


def scores_with_resets(detector: Detector, audio: Audio, settings: Endpointer, levels: Scores) -> Scores:
    """When the detector is reset depends on the gate, so these cannot be replayed from its plain scores."""
    rate, size = int(detector.sample_rate), int(detector.block_size)
    gate, scores = Gate(settings, 1000 * size / rate), []
    detector.reset()
    for block, volume in zip(_blocks(audio, rate, size), levels.tolist(), strict=True):
        scores.append(checked(detector.process(block.copy()), "process"))
        gate.step(scores[-1], volume)
        if gate.wants_reset:
            detector.reset()
    return np.array(scores, dtype=np.float32)


def sounds_finished(model: TurnModel, audio: Audio) -> bool:
    return checked(model.finished(audio.at(int(model.sample_rate)).samples.copy()), "finished") > 0.5
