"""An endpointer's settings, from a preset or a user's YAML file."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from nulltest.base.errors import InputError, suggestion
from nulltest.base.yamlfile import BadKey, Place, Strict, plain_key, read_yaml, validate
from nulltest.engines.registry import find_engine
from nulltest.engines.spec import EngineSpec

PRESETS = ("livekit", "livekit:plugin", "pipecat", "pipecat:vad", "silero")
_HYSTERESIS, _LOWEST_EXIT = 0.15, 0.01

Milliseconds = Annotated[float, Field(ge=0, le=30_000)]
Share = Annotated[float, Field(ge=0, le=1)]


class Endpointer(Strict):
    id: str = ""
    label: str = ""
    base: str | None = None
    rules: Annotated[Literal["livekit", "pipecat", "silero"], BeforeValidator(plain_key)] = "livekit"
    threshold: Annotated[float, Field(gt=0, le=1)] = 0.5
    leave_threshold: Share | None = None
    smoothing: Annotated[float, Field(ge=0, lt=1)] = 0
    min_volume: Share = 0
    start_ms: Milliseconds = 50
    silence_ms: Milliseconds = 500
    resets_silero: bool = False
    turn_silence_ms: Milliseconds = 0
    turn_model: str | None = None
    max_turn_silence_ms: Milliseconds = 3000
    barge_in_ms: Milliseconds = 0
    prefix_ms: Milliseconds = 500

    @model_validator(mode="after")
    def _meant(self) -> Self:
        if self.leave_threshold is not None and self.leave_threshold > self.threshold:
            raise BadKey("leave_threshold", f"is over the threshold of {self.threshold:g}. Lower it.")
        for key in (key for key in type(self).model_fields if key.endswith("_ms")):
            if 0 < getattr(self, key) < 5:
                raise BadKey(key, "looks like seconds. Give milliseconds, such as 200.")
        return self

    @property
    def leave(self) -> float:
        if self.leave_threshold is not None:
            return self.leave_threshold
        return self.threshold if self.rules == "pipecat" else usual_leave(self.threshold)

    @property
    def title(self) -> str:
        return self.label if self.turn_model else f"{self.label} (VAD only)"

    def behaviour(self) -> dict[str, Any]:
        return self.model_dump(exclude={"id", "label", "base"})


def usual_leave(threshold: float) -> float:
    return min(threshold, max(threshold - _HYSTERESIS, _LOWEST_EXIT))


def find_endpointer(name: str, folder: Path = Path()) -> tuple[Endpointer, EngineSpec | None]:
    """A preset or a YAML file, and its turn model."""
    if name.lower().endswith((".yaml", ".yml")):
        path = folder / Path(name).expanduser()
    elif (preset := plain_key(name).replace("_", ":")) in PRESETS:
        path = Path(__file__).with_name(f"{preset.replace(':', '-')}.yaml")
    else:
        raise InputError(
            f"Unknown endpointer '{name}'. {suggestion(name, PRESETS)} A YAML file names your own."
        )
    file = read_yaml(path)
    return parse_endpointer(file.data, file.where, path)


def parse_endpointer(
    stated: Any, where: Callable[[Place], str], path: Path
) -> tuple[Endpointer, EngineSpec | None]:
    """From keys in the file at `path`, which may hold others too."""
    own = {plain_key(key): value for key, value in stated.items()} if isinstance(stated, dict) else {}
    if (base := own.get("base")) is not None:
        if plain_key(base).replace("_", ":") not in PRESETS:
            raise InputError(f"{where(('base',))}: must name a preset. {suggestion(str(base), PRESETS)}")
        inherited = find_endpointer(str(base))[0].behaviour()
        given = {key: value for key, value in stated.items() if value is not None}
        stated = {key: value for key, value in inherited.items() if own.get(key) is None} | given
    found = validate(Endpointer, stated, where)
    model = None if (found.turn_model or "none").lower() == "none" else found.turn_model
    names = {"id": found.id or path.stem, "label": found.label or found.id or path.stem, "turn_model": model}
    try:
        return found.model_copy(update=names), find_engine(
            "turn model", model, path.parent
        ) if model else None
    except InputError as error:
        raise InputError(f"{where(('turn_model',))}: {error}") from None
