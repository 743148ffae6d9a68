from nulltest.audio.samples import Samples


class Passthrough:
    """The identity, through the whole streaming path: the control on the driver."""

    id = "passthrough"
    sample_rate = 16_000
    any_rate = True  # Resampling would change the bits.
    block_size = 256
    algorithmic_latency_ms = 0.0
    delay_samples = parameter_count = 0

    def reset(self) -> None:
        pass

    def process(self, block: Samples) -> Samples:
        return block


class ResampleOnly(Passthrough):
    """The identity at a fixed rate: what a wideband enhancer's resampling alone does to narrowband audio."""

    id = "resample-only"
    any_rate = False

    def __init__(self, sample_rate: int = 16_000) -> None:
        self.sample_rate = sample_rate
