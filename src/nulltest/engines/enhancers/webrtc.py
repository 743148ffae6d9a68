"""WebRTC's audio processing module, as LiveKit's SDK builds it. It needs no server."""

import numpy as np
from livekit import rtc

from nulltest.audio.samples import Samples, to_int16

_SUPPRESSOR_DELAY, _CANCELLER_DELAY = 96, 128  # Measured: the module declares none.


class _Module:
    sample_rate = 16_000
    block_size = 160
    parameter_count = 0

    def __init__(self, suppress: bool, cancel: bool) -> None:
        self._suppress, self._cancel = suppress, cancel
        self.delay_samples = _SUPPRESSOR_DELAY * suppress + _CANCELLER_DELAY * cancel
        self.algorithmic_latency_ms = 1000 * self.delay_samples / self.sample_rate
        self.reset()

    def reset(self) -> None:
        # The module has no reset of its own.
        self._module = rtc.AudioProcessingModule(
            noise_suppression=self._suppress, echo_cancellation=self._cancel
        )

    def _frame(self, block: Samples) -> rtc.AudioFrame:
        return rtc.AudioFrame(bytearray(to_int16(block).data), self.sample_rate, 1, self.block_size)

    def _processed(self, block: Samples) -> Samples:
        frame = self._frame(block)
        self._module.process_stream(frame)
        return np.asarray(np.frombuffer(frame.data, dtype=np.int16) / 32768, dtype=np.float32)


class Suppressor(_Module):
    id = "webrtc-ns"

    def __init__(self) -> None:
        super().__init__(suppress=True, cancel=False)

    def process(self, block: Samples) -> Samples:
        return self._processed(block)


class Canceller(_Module):
    id = "webrtc-aec"

    def __init__(self, noise_suppression: bool = False) -> None:
        super().__init__(noise_suppression, cancel=True)

    def process(self, block: Samples, far_end: Samples) -> Samples:
        self._module.process_reverse_stream(self._frame(far_end))
        return self._processed(block)
