"""What the user runs today: a framework's preset with its own detector, an endpointer's file, or a front end's."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

from nulltest.base.backends import RAW
from nulltest.base.errors import InputError
from nulltest.base.yamlfile import plain_key, read_yaml
from nulltest.engines.endpointers.rates import SILERO
from nulltest.engines.endpointers.settings import PRESETS, Endpointer, find_endpointer
from nulltest.engines.registry import find_engine
from nulltest.engines.spec import EngineSpec
from nulltest.live.file import FrontEndFile, Parts, read_front_end
from nulltest.studies.config import Settings
from nulltest.studies.tune.config import PRESET_OF, TuneConfig


class Folders(NamedTuple):
    """From which its engines were named."""

    engines: Path
    turn_model: Path


@dataclass(frozen=True)
class Deployed:
    parts: Parts
    folders: Folders
    is_front_end: bool  # Such a file runs the very network that it names, at any sample rate.

    @property
    def endpointer(self) -> Endpointer:
        return self.parts.endpointer[0]


def read_today(settings: Settings[TuneConfig]) -> Deployed:
    config = settings.values
    try:
        today = _named((config.today or PRESET_OF[config.framework]).strip(), settings.folder("today"))
    except InputError as error:
        raise InputError(f"{settings.where(('today',))}: {error}") from None
    if "framework" in config.model_fields_set and framework_of(today.endpointer) != config.framework:
        raise InputError(
            f"{settings.where(('framework',))}: is {config.framework}, but {config.today} follows the rules of "
            f"{today.endpointer.rules}. Leave out one of them."
        )
    return today


def framework_of(endpointer: Endpointer) -> Literal["livekit", "pipecat"]:
    return "pipecat" if endpointer.rules == "pipecat" else "livekit"


def preset_of(endpointer: Endpointer) -> str | None:
    """The preset that behaves as it does."""
    behaviour = endpointer.behaviour()
    return next((name for name in PRESETS if find_endpointer(name)[0].behaviour() == behaviour), None)


def _named(name: str, folder: Path) -> Deployed:
    path = folder / Path(name).expanduser()
    stated = read_yaml(path).data if name.lower().endswith((".yaml", ".yml")) else None
    keys = {plain_key(key): value for key, value in stated.items()} if isinstance(stated, dict) else {}
    if keys.keys() & FrontEndFile.model_fields:
        named = keys.get("endpointer")
        endpointers = (path.parent / named).parent if isinstance(named, str) else path.parent
        return Deployed(read_front_end(path), Folders(path.parent, endpointers), is_front_end=True)
    raw: EngineSpec = find_engine("backend", RAW)
    parts = Parts(raw, raw, find_engine("detector", SILERO), find_endpointer(name, folder))
    return Deployed(parts, Folders(path.parent, path.parent), is_front_end=False)
