from pathlib import Path

import numpy as np

from nulltest.base.errors import InputError
from nulltest.engines.enhancers.graph import StatefulGraph
from nulltest.engines.enhancers.onnx_model import SpectralGraph

_LOOK_AHEAD_HOPS = 4  # What the maker's offline function cuts from the output.


class DpdfNet(SpectralGraph):
    """Frames of 20 ms. Its state does not start at zero, but with two normalizers from the file's metadata."""

    id = "dpdfnet"

    def __init__(self, weights: Path) -> None:
        graph = StatefulGraph(weights)
        metadata = graph.session.get_modelmeta().custom_metadata_map
        try:
            start = np.array(
                f"{metadata['erb_norm_init']},{metadata['spec_norm_init']}".split(","), np.float32
            )
        except KeyError as error:
            raise InputError(
                f"{weights}: has no {error} in its metadata. Give one of the maker's ONNX files."
            ) from None
        graph.initial[0].flat[: len(start)] = start
        hop = max(graph.input_shape) - 1
        super().__init__(graph, 100 * hop, hop, None, "vorbis", is_mask=False)
        self.delay_samples = None
        self.algorithmic_latency_ms *= 1 + _LOOK_AHEAD_HOPS
