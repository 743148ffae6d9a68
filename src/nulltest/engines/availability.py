"""Whether an engine can run here, without downloading or loading anything."""

from nulltest.base.errors import InputError, Unavailable
from nulltest.data.fetch import needs_download
from nulltest.engines.imports import code_behind
from nulltest.engines.loading import build
from nulltest.engines.recognizers.whisper_files import converted_folder, hub_name
from nulltest.engines.secrets import read_secrets
from nulltest.engines.spec import EngineSpec
from nulltest.engines.weights import find_weights, pinned_weights


def availability(spec: EngineSpec) -> tuple[str, str | None]:
    """A state in a few words, and the remedy if it is "blocked"."""
    scheme, _, name = (spec.weights or "").partition(":")
    if spec.built_in and spec.adapter and code_behind(spec.adapter).missing:
        return "blocked", spec.remedy
    try:
        read_secrets(spec)
    except Unavailable as error:
        return "blocked", str(error)
    if spec.hosted:
        try:
            build(spec, None)
        except (Unavailable, InputError) as error:
            return "blocked", str(error)
    if scheme in ("hub", "hub-file", "onnx-asr"):
        return "from the hub", None
    if (
        scheme == "ai-coustics"
        or (scheme == "pinned" and any(map(needs_download, pinned_weights(name))))
        or (scheme == "whisper" and not converted_folder(hub_name(name)).exists())
    ):
        return "downloads on first use", None
    try:
        find_weights(spec)
    except Unavailable as error:
        return "blocked", str(error)
    return "ready", None
