import ctypes
from pathlib import Path

import numpy as np

from nulltest.audio.samples import Samples
from nulltest.base.errors import Unavailable

_SCALE = np.float32(32768)


class RnNoise:
    """The C library, which holds the weights. Its Python wrapper would round to 16 bits, so it is not used."""

    id = "rnnoise"
    sample_rate = 48_000
    block_size = 480
    delay_samples = 960
    algorithmic_latency_ms = 20.0
    _state = None

    def __init__(self, weights: Path) -> None:
        try:
            self._library = library = ctypes.CDLL(str(weights))
        except OSError as error:
            raise Unavailable(f"{error}. Give a build of librnnoise for this machine.") from None
        library.rnnoise_create.argtypes = library.rnnoise_destroy.argtypes = [ctypes.c_void_p]
        library.rnnoise_create.restype = ctypes.c_void_p
        library.rnnoise_process_frame.argtypes = [ctypes.c_void_p] * 3
        self.reset()

    def reset(self) -> None:
        self._free()
        self._state = self._library.rnnoise_create(None)

    def process(self, block: Samples) -> Samples:
        # The reshape keeps the C code from reading past a short block.
        frame = np.ascontiguousarray(block * _SCALE, dtype=np.float32).reshape(self.block_size)
        self._library.rnnoise_process_frame(self._state, frame.ctypes.data, frame.ctypes.data)
        return frame / _SCALE

    def _free(self) -> None:
        if self._state is not None:
            self._library.rnnoise_destroy(self._state)
            self._state = None

    __del__ = _free
