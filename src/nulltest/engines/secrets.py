"""Keys that an engine needs. They come from the environment, and reach no file or message."""

import os

from nulltest.base.errors import Unavailable
from nulltest.engines.spec import EngineSpec

_seen: set[str] = set()


def read_secrets(spec: EngineSpec) -> dict[str, str]:
    values = {argument: os.environ.get(variable, "").strip() for argument, variable in spec.secrets.items()}
    if unset := [spec.secrets[argument] for argument, value in values.items() if not value]:
        raise Unavailable(f"It needs a key. Set {' and '.join(unset)}. {spec.remedy or ''}".strip())
    _seen.update(values.values())
    return values


def without_secrets(text: str) -> str:
    for secret in _seen:
        text = text.replace(secret, "[key]")
    return text
