"""The name of a recognizer that is gone, and what takes its place in the files that users have."""

import re

from nulltest.base.yamlfile import plain_key
from nulltest.engines.spec import EngineFile

_SHORT_WHISPER = re.compile(r"(?i)\s*whisper[-_ ]?short(?=:|\s*$)")
GONE = "whisper-short was removed, as its verdicts differed from Whisper's and Moonshine is quicker."


def successor_of(name: object) -> str | None:
    """The same model with its full window. None for any other name."""
    found = _SHORT_WHISPER.match(name) if isinstance(name, str) else None
    return found and f"faster-whisper{found.string[found.end() :].strip() or ':base.en'}"


def upgraded(entry: EngineFile) -> EngineFile:
    """An engine's own file, whose report then says what ran."""
    successor = successor_of(entry.base)
    if successor is None:
        return entry
    settings = {key: value for key, value in entry.settings.items() if plain_key(key) != "window_s"}
    caveat = f"{entry.caveat or ''} {GONE} Its file names that, so this is {successor} with the full window."
    return entry.model_copy(update={"base": successor, "settings": settings, "caveat": caveat.strip()})
