"""Keys that an engine needs. They come from the environment, and reach no file or message."""

import os
import re
from collections.abc import Mapping
from typing import Any

from nulltest.base.errors import Unavailable
from nulltest.engines.spec import EngineSpec

_KEY_LIKE = re.compile(r"(?i)(.*[-_ ])?((api|access|licen[cs]e)?key|token|secret|password)")
_seen: set[str] = set()


def read_secrets(spec: EngineSpec) -> dict[str, str]:
    values = {argument: os.environ.get(variable, "").strip() for argument, variable in spec.secrets.items()}
    if unset := [spec.secrets[argument] for argument, value in values.items() if not value]:
        raise Unavailable(f"It needs a key. Set {' and '.join(unset)}. {spec.remedy or ''}".strip())
    _seen.update(values.values(), _typed_in(spec.settings).values())
    return values


def without_secrets(text: str) -> str:
    for secret in _seen:
        text = text.replace(secret, "[key]")
    return text


def shown_settings(spec: EngineSpec) -> dict[str, Any]:
    return {**spec.settings, **dict.fromkeys(_typed_in(spec.settings), "[key]")}


def _typed_in(settings: Mapping[str, Any]) -> dict[str, str]:
    """Keys that were put among the settings after all."""
    return {
        name: value
        for name, value in settings.items()
        if isinstance(value, str) and value and _KEY_LIKE.fullmatch(name)
    }
