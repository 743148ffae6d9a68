"""ai-coustics' models, through their SDK."""

from pathlib import Path

import aic_sdk
import numpy as np

from nulltest.audio.samples import Samples
from nulltest.base.errors import Unavailable
from nulltest.base.files import download_folder


def download_model(name: str) -> Path:
    folder = download_folder() / "ai-coustics"
    folder.mkdir(parents=True, exist_ok=True)
    try:
        return Path(aic_sdk.Model.download(name, folder))
    except Exception as error:  # The SDK's errors share no base class.
        raise Unavailable(
            f"The SDK could not download {name} ({type(error).__name__}). "
            "Check the connection, or give an .aicmodel file after a colon."
        ) from None


class Quail:
    id = "quail"

    def __init__(self, weights: Path, license_key: str) -> None:
        try:
            model = aic_sdk.Model.from_file(weights)
            config = aic_sdk.ProcessorConfig.optimal(model)
            self._processor = aic_sdk.Processor(model, license_key, config, aic_sdk.OtelConfig(enable=False))
        except Exception as error:
            raise Unavailable(
                f"The SDK refused the model or the key ({type(error).__name__}). Check both with ai-coustics."
            ) from None
        self._context = self._processor.get_context()
        self.sample_rate, self.block_size = config.sample_rate, config.block_size
        self.algorithmic_latency_ms = 1000 * self._context.get_audio_delay() / self.sample_rate

    def reset(self) -> None:
        self._context.reset()

    def process(self, block: Samples) -> Samples:
        return np.asarray(self._processor.process(block))
