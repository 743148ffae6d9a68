"""Any streaming ONNX enhancer, from its settings alone."""

import math
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from nulltest.audio.samples import Samples
from nulltest.base.errors import suggestion
from nulltest.base.yamlfile import BadKey, plain_key
from nulltest.engines.enhancers.graph import StatefulGraph
from nulltest.engines.enhancers.spectral import WINDOWS, SpectralEnhancer, Spectrum

Count = Annotated[int, Field(ge=1, le=1 << 16)]


def onnx_enhancer(
    weights: Path,
    sample_rate: Annotated[int, Field(ge=4000, le=192_000)],
    hop: Count | None = None,
    window: str | None = None,
    fft_size: Count | None = None,
    returns: str = "signal",
    input: str | None = None,
    output: str | None = None,
    states: dict[str, str] | list[str] | None = None,
    shapes: dict[str, list[int]] | None = None,
    delay_samples: Annotated[int, Field(ge=0)] | None = None,
) -> Any:
    """With a window the graph gets one frame's spectrum, and without one it gets samples."""
    window, returns = (
        _one_of("window", window or "none", [*WINDOWS, "none"]),
        _one_of("returns", returns, ["signal", "mask"]),
    )
    graph = StatefulGraph(weights, input, output, states, shapes)
    engine: Any
    if window != "none":
        engine = SpectralGraph(graph, sample_rate, hop, fft_size, window, returns == "mask")
    elif returns == "mask":
        raise BadKey("returns", "a mask needs a spectrum. Give the 'window' too.")
    else:
        engine = WaveformGraph(graph, sample_rate, hop, fft_size)
    # A graph may look ahead, which its shapes do not show. So the framing's delay is only a claim.
    engine.delay_samples = delay_samples
    if delay_samples is not None:
        engine.algorithmic_latency_ms = 1000 * delay_samples / sample_rate
    return engine


def _one_of(key: str, given: str, known: list[str]) -> str:
    if plain_key(given) not in known:
        raise BadKey(key, f"'{given}' is not known. {suggestion(given, known)}")
    return plain_key(given)


class WaveformGraph:
    """The graph takes one hop or the latest few, and returns one. `fft_size` is that of its own framing."""

    id = "onnx"

    def __init__(self, graph: StatefulGraph, sample_rate: int, hop: int | None, fft_size: int | None) -> None:
        self._graph, self.sample_rate = graph, sample_rate
        self._taken, self.block_size = math.prod(graph.input_shape), math.prod(graph.output_shape)
        if self._taken == 1:
            raise BadKey(
                "shapes", "the graph does not say how many samples it takes. Give its input's shape."
            )
        if self._taken not in graph.input_shape or self._taken < self.block_size:
            raise BadKey(
                "window",
                f"is needed, as the graph takes {graph.input_shape}, which is no run of samples. "
                f"Give the one that it was trained with: {', '.join(WINDOWS)}.",
            )
        if hop not in (None, self.block_size):
            raise BadKey(
                "hop",
                f"is {hop}, but the graph returns {self.block_size} values a call. "
                "Correct it or, if those are a spectrum, give the 'window'.",
            )
        if (fft_size or self._taken) < self.block_size:
            raise BadKey("fft_size", f"is under the hop of {self.block_size}. Correct it.")
        self.algorithmic_latency_ms = 1000 * ((fft_size or self._taken) - self.block_size) / sample_rate
        self.reset()

    def reset(self) -> None:
        self._graph.reset()
        self._latest = np.zeros(self._taken, dtype=np.float32)

    def process(self, block: Samples) -> Samples:
        self._latest = np.concatenate([self._latest[self.block_size :], block])
        return self._graph(self._latest)


class SpectralGraph(SpectralEnhancer):
    """Each way, a dimension of 2 holds the real and imaginary parts. Without one, the values are magnitudes."""

    id = "onnx"

    def __init__(
        self,
        graph: StatefulGraph,
        sample_rate: int,
        hop: int | None,
        fft_size: int | None,
        window: str,
        is_mask: bool,
    ) -> None:
        bins = max(graph.input_shape, default=1)
        if bins <= 2:
            raise BadKey("shapes", "the graph does not say how many bins it takes. Give its input's shape.")
        size = fft_size or 2 * (bins - 1)
        if size // 2 + 1 != bins:
            raise BadKey("fft_size", f"gives {size // 2 + 1} bins, but the graph takes {bins}. Correct it.")
        if hop is None or hop >= size:
            raise BadKey("hop", f"give the samples from one frame to the next, under the frame's {size}.")
        self._graph, self._is_mask = graph, is_mask
        self._pack = _PACK[_layout("input", graph.input_shape, bins)]
        self._layout_out = _layout("output", graph.output_shape, bins)
        super().__init__(sample_rate, hop, size, window)

    def reset(self) -> None:
        super().reset()
        self._graph.reset()

    def transform(self, spectrum: Spectrum) -> Spectrum:
        result = _UNPACK[self._layout_out](self._graph(self._pack(spectrum)))
        if self._is_mask:
            return np.asarray(spectrum * result)
        return np.asarray(result * np.exp(1j * np.angle(spectrum)) if self._layout_out == "real" else result)


_PACK: dict[str, Callable[[Spectrum], Samples]] = {
    "pairs": lambda spectrum: spectrum.view(np.float32),
    "planes": lambda spectrum: np.concatenate([spectrum.real, spectrum.imag]),
    "real": np.abs,
}
_UNPACK: dict[str, Callable[[Samples], Any]] = {
    "pairs": lambda values: values.view(np.complex64),
    "planes": lambda values: values[: len(values) // 2] + 1j * values[len(values) // 2 :],
    "real": lambda values: values,
}


def _layout(key: str, shape: tuple[int, ...], bins: int) -> str:
    layouts: dict[tuple[int, ...], str] = {(bins, 2): "pairs", (2, bins): "planes", (bins,): "real"}
    if (sizes := tuple(size for size in shape if size != 1)) not in layouts:
        raise BadKey(
            key, f"its shape is {shape}, which is not one frame of {bins} bins. Name the signal's tensor."
        )
    return layouts[sizes]
