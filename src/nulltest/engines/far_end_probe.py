"""Times a detector that takes a far end while the far end speaks, as silence there may cost it less."""

from typing import Any

import numpy as np

from nulltest.audio.samples import Audio
from nulltest.engines.far_end import WithFarEnd
from nulltest.engines.probe import PASSES, Probe, blocks_for, probe_detector


def probe_with_far_end(detector: Any, audio: Audio) -> Probe:
    speech = blocks_for(detector, audio).ravel()
    far_end = np.roll(speech, len(speech) // 2)
    return probe_detector(WithFarEnd(detector, np.tile(far_end, PASSES)), audio)
