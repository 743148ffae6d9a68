import pyrnnoise  # noqa: F401 (without it, the filter passes audio through)
from pipecat.audio.filters.rnnoise_filter import RNNoiseFilter

__all__ = ["RNNoiseFilter"]
