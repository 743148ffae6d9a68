"""Stores what Silero's own VADIterator makes of a conversation, for the tests.

It needs torch, so use a throwaway environment that also has nulltest:

pip install silero-vad==6.3
python tools/make_iterator_reference.py MIRROR/models/silero/silero_vad.onnx
"""

import json
import sys
from importlib.metadata import version
from pathlib import Path

import torch
from silero_vad.utils_vad import OnnxWrapper, VADIterator

TESTS = Path(__file__).parents[1] / "tests"
sys.path.insert(0, str(TESTS))


def main(weights: str) -> None:
    from support import noisy_call

    samples = noisy_call().samples
    iterator = VADIterator(OnnxWrapper(weights, force_onnx_cpu=True))
    chunks = samples[: len(samples) // 512 * 512].reshape(-1, 512)
    said = ((heard, iterator(torch.from_numpy(chunk.copy()))) for heard, chunk in enumerate(chunks, 1))
    events = [[heard, *next(iter(event.items()))] for heard, event in said if event]
    stored = {"silero-vad": version("silero-vad"), "events": events}
    (TESTS / "fixtures/iterator_reference.json").write_text(json.dumps(stored) + "\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
