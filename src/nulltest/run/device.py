"""Moves a run's Whisper recognizers to the GPU."""

from collections.abc import Sequence
from dataclasses import replace

from nulltest.base.errors import InputError, Unavailable
from nulltest.base.yamlfile import plain_key
from nulltest.engines.registry import ENGLISH_STT
from nulltest.engines.spec import EngineSpec

BATCHED = "nulltest.engines.recognizers.whisper_batched:BatchedWhisper"
BATCH_SIZE = 1  # In a batch, rounding can depend on the other clips, and those on the timing of the jobs.
_WHISPER = "nulltest.engines.recognizers.whisper:Whisper"  # The adapter that it stands in for.
_IN_BATCHES = (
    "With a batch_size over 1, rounding can depend on a batch's other clips, so a run from an empty cache "
    "may give other transcripts."
)
_UNTESTED = "The code for a GPU has been tested on a CPU only."


def on_gpu(specs: Sequence[EngineSpec], where: str) -> list[EngineSpec]:
    """Any other recognizer stays as it is."""
    if not any(spec.adapter == _WHISPER for spec in specs):
        raise InputError(
            f"{where}: only faster-whisper can use a GPU, and this run does not have it. "
            f"Leave it out, or add --stt {ENGLISH_STT}."
        )
    from nulltest.engines.recognizers import cuda

    try:
        gpu, types = cuda.gpu_name(), cuda.compute_types()
    except Unavailable as error:
        raise InputError(f"{where}: {error} Or leave this out, to run on the CPU.") from None
    return [_moved(spec, gpu, types) if spec.adapter == _WHISPER else spec for spec in specs]


def _moved(spec: EngineSpec, gpu: str, types: set[str]) -> EngineSpec:
    stated = {plain_key(key): value for key, value in spec.settings.items() if value is not None}
    kind = str(stated.get("compute_type", "float16" if "float16" in types else "float32"))
    if kind not in types:
        raise InputError(
            f"{spec.where('compute_type')}: the {gpu} has no '{kind}'. Choose from: {', '.join(sorted(types))}."
        )
    placed = {"device": "cuda", "gpu": gpu, "compute_type": kind}
    is_batched = stated.get("batch_size", BATCH_SIZE) not in (1, "1")
    return replace(
        spec,
        adapter=BATCHED,
        settings={"batch_size": BATCH_SIZE, **stated, **placed},
        label=f"{spec.label or spec.name} (cuda, {gpu}, {kind})",
        caveat=" ".join(filter(None, [spec.caveat, _IN_BATCHES if is_batched else None, _UNTESTED])),
    )
