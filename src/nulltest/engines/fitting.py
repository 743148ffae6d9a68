"""What a built-in recognizer needs beyond its entry, once its language and its weights are known."""

from dataclasses import replace
from pathlib import Path

from nulltest.base.errors import InputError
from nulltest.base.languages import ENGLISH, primary
from nulltest.base.yamlfile import plain_key
from nulltest.engines.spec import EngineSpec

_PACKAGE = "nulltest.engines.recognizers"
_WHOLE: dict[str | None, str] = {
    f"{_PACKAGE}.whisper:Whisper": f"{_PACKAGE}.whisper_whole:WholeWhisper",
}


def stated(spec: EngineSpec, setting: str) -> str | None:
    """A setting's value, however its key is spelled."""
    values = (value for key, value in spec.settings.items() if plain_key(key) == setting)
    return next((str(value) for value in values if value is not None), None)


def for_language(spec: EngineSpec) -> EngineSpec:
    """Half a minute of English fits in Whisper's 224 tokens, and half a minute of Hindi does not."""
    language = stated(spec, "language") or spec.language or ENGLISH
    if primary(language) == ENGLISH:
        return spec
    # These keep the multilingual vocabulary, so they load for any language and then write English.
    if str(spec.weights).lower().startswith(("whisper:distil-", "whisper:systran/faster-distil-")):
        raise InputError(
            f"'{spec.name}' is English-only, and the language is {language}. "
            "Use a multilingual one, such as faster-whisper:turbo."
        )
    return replace(spec, adapter=_WHOLE.get(spec.adapter, spec.adapter))


def with_named_decoder(spec: EngineSpec, folder: Path) -> EngineSpec:
    scheme, _, name = (spec.weights or "").partition(":")
    if scheme != "onnx-asr" or not spec.built_in or stated(spec, "model_type"):
        return spec
    from nulltest.engines.recognizers.onnx_decoders import differs_from_config

    if not differs_from_config(name, folder):
        return spec
    return replace(spec, settings=spec.settings | {"model_type": name})
