"""A run's settings as the words of a command, so that its report can give the next one ready to paste."""

from nulltest.base.options import flag
from nulltest.studies.config import CallsConfig, Settings

_PATHS = ("corpus", "noise", "rir", "marks", "out")
_VALUES = ("channel", "agent_channel", "language", "speakers", "clips", "seed")
_SWITCHES = ("ignore_labels", "private")
_NAMES = ("conditions", "vad", "endpointers", "backends")


def arguments_of(settings: Settings[CallsConfig]) -> dict[str, list[str]]:
    """Only what was given. A config file's paths become paths from here."""
    config = settings.values
    words: dict[str, list[str]] = {}
    for key in (_PATHS[0], *_VALUES, *_NAMES, *_PATHS[1:]):
        value = getattr(config, key)
        if key not in config.model_fields_set or value is None:
            continue
        if key in _NAMES and not all(isinstance(name, str) for name in value):
            words |= (
                {"config": [str(settings.file.path)]} if settings.file else {}
            )  # A condition spelled out.
            continue
        if key in _NAMES:
            given = [_from_here(settings, key, name) for name in value]
        else:
            given = [str(settings.path(key) if key in _PATHS else value)]
        words[key] = [word for each in given for word in (flag((key,)), each)]
    return words | {key: [flag((key,))] for key in _SWITCHES if getattr(config, key)}


def _from_here(settings: Settings[CallsConfig], key: str, name: str) -> str:
    folder = settings.folder(key)
    return str(folder / name) if (folder / name.partition(":")[0]).is_file() else name
