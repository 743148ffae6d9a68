"""Settings that are gone. Asking for one is an error with the upgrade step, and a stored config file is migrated."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from nulltest.base.errors import InputError
from nulltest.base.options import flag
from nulltest.base.yamlfile import YamlFile, plain_key
from nulltest.engines.retired import GONE, successor_of

_STOPPING_EARLY = ("until_decided", "budget_minutes", "budget_audio_minutes")
_SIZES = ("corpus", "speakers", "clips")
_WHY = "stopping early was removed, as it saved little."
_INSTEAD = (
    "--speakers and --clips set a run's size, --dry-run forecasts its time, and --stt moonshine is quick."
)


def without_stopping(options: Mapping[str, Any]) -> dict[str, Any]:
    """For flags and keyword arguments."""
    for key, value in options.items():
        if value and plain_key(key) in _STOPPING_EARLY:
            raise InputError(f"{flag((plain_key(key),))}: {_WHY} Leave this out. {_INSTEAD}")
    return {key: value for key, value in options.items() if plain_key(key) not in _STOPPING_EARLY}


def file_without_stopping(file: YamlFile, options: Mapping[str, Any]) -> tuple[YamlFile, list[str]]:
    """The file as a plain run, and what to tell its user.

    The default run is no larger than a first look was. Any other could cost more than the file's budget of audio.
    """
    if not isinstance(file.data, dict):
        return file, []
    given = {plain_key(key) for keys in (file.data, options) for key, value in keys.items() if value}
    asked = [key for key in _STOPPING_EARLY if key in given]
    remedy = f"Remove {' and '.join(asked)} from the file. {_INSTEAD}"
    if "budget_audio_minutes" in asked and given.intersection(_SIZES):
        where = file.where(("budget_audio_minutes",))
        raise InputError(f"{where}: {_WHY} Scoring every clip could go over this budget. {remedy}")
    kept = {key: value for key, value in file.data.items() if plain_key(key) not in _STOPPING_EARLY}
    notes = [f"{file.where((asked[0],))}: {_WHY} This run scores every clip. {remedy}"] if asked else []
    return replace(file, data=kept), notes


def file_with_whole_whisper(file: YamlFile) -> tuple[YamlFile, list[str]]:
    keys = [key for key in file.data if plain_key(key) == "stt"] if isinstance(file.data, dict) else []
    if not keys:
        return file, []
    value = file.data[keys[0]]
    names = value if isinstance(value, list) else [value]
    successors = list(filter(None, map(successor_of, names)))
    if not successors:
        return file, []
    note = f"{file.where(('stt',))}: {GONE} It is read as {successors[0]}. Write that, or moonshine."
    return replace(file, data=file.data | {keys[0]: [successor_of(name) or name for name in names]}), [note]
