"""The tuner's settings."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from nulltest.base.errors import InputError, raise_problems, suggestion
from nulltest.base.options import HOW_TO_RUN, OneOrMore
from nulltest.base.yamlfile import plain_key
from nulltest.conditions.condition import Condition, find_condition
from nulltest.studies.config import Settings, TurnsConfig

# Babble is left out: it holds an endpointer open, and with it the answer was that nothing works.
CONDITIONS = ("clean", "noise_snr10", "telephony_snr10")
BACKENDS = ("gtcrn", "fastenhancer-s")
# Calls are long, and this is the quickest enhancer that can free a detector from voices.
BACKENDS_FOR_CALLS = ("fastenhancer-t",)
DETECTORS = ("caller",)  # Beside today's.
SPEAKERS, CLIPS = 30, 2
PRESET_OF = {"livekit": "livekit", "pipecat": "pipecat:vad"}


def _number(value: Any) -> Any:
    """`10%` is 0.1."""
    if isinstance(value, bool):
        raise ValueError("is not a yes-or-no setting. Give a number.")
    if isinstance(value, str) and value.strip().endswith("%"):
        try:
            return float(value.strip()[:-1]) / 100
        except ValueError:
            raise ValueError(f"'{value}' is no percentage. Write it as 10% or 12.5%.") from None
    return value


def _share_of_turns(value: Any) -> Any:
    try:
        is_unclear = float(_number(value)) >= 1 and "%" not in str(value)
    except TypeError:
        return value
    except ValueError:
        raise ValueError(f"'{value}' is no share of the turns. Write it as 10% or 0.1.") from None
    if is_unclear:
        raise ValueError(
            f"{value} could be a share or a percentage. Write it as {value}% or {float(value) / 100:g}."
        )
    return _number(value)


def _milliseconds(value: float) -> float:
    if value < 20:
        raise ValueError("looks like seconds. Give milliseconds, such as 1200.")
    return value


def _pairs(value: Any) -> Any:
    """The options give NAME=WEIGHT, and a file may list its pairs."""
    if not isinstance(value, str | list | tuple):
        return value
    weights: dict[Any, Any] = {}
    for entry in [value] if isinstance(value, str) else value:
        if not isinstance(entry, dict) and "=" not in str(entry):
            raise ValueError(f"'{entry}' has no weight. Write it as {entry}=2.")
        for name, weight in entry.items() if isinstance(entry, dict) else [str(entry).rsplit("=", 1)]:
            if name in weights:
                raise ValueError(f"'{name}' is given twice. Keep one.")
            weights[name] = weight
    return weights


def _alike(value: Any) -> Any:
    if isinstance(value, dict) and len({"%" in str(weight) for weight in value.values() if weight != 0}) > 1:
        raise ValueError("some are percentages and some are not. Write them all one way.")
    return value


def _as_text(value: Any) -> Any:
    return str(value) if isinstance(value, Path) else value


Weight = Annotated[float, Field(ge=0, le=1e9), BeforeValidator(_number)]
Mix = Annotated[float, Field(gt=0, le=1), BeforeValidator(_number)]


class TuneConfig(TurnsConfig):
    weights: Annotated[dict[str, Weight], BeforeValidator(_alike), BeforeValidator(_pairs)] | None = None
    mixes: OneOrMore[Mix] = Field(default_factory=lambda: [0.5, 1.0])
    max_rtf: float = Field(default=0.5, gt=0)
    max_latency: Annotated[float, Field(gt=0, le=30_000), AfterValidator(_milliseconds)] = 1200
    max_cutoffs: Annotated[float, Field(ge=0, le=1), BeforeValidator(_share_of_turns)] = 0.1
    framework: Annotated[Literal["livekit", "pipecat"], BeforeValidator(plain_key)] = "livekit"
    today: Annotated[str, BeforeValidator(_as_text)] | None = None
    marks: Path | None = None
    out: Path = Path("out/tuning")

    @classmethod
    def other_spellings(cls) -> dict[str, str]:
        return super().other_spellings() | {"weight": "weights", "mix": "mixes"}

    def recorded(self) -> dict[str, Any]:
        return self.model_dump(mode="json", exclude={*HOW_TO_RUN, "endpointers", "wer_turns"})


# The turn benchmark's keys that mean nothing here.
UNUSED = {"wer_turns": "the tuner transcribes whole clips. Remove it"}
_NEED_LABELS = ("weights", "mixes", "max_latency", "max_cutoffs", "labels", "compose", "turn_gap")


def check_keys(settings: Settings[TuneConfig]) -> None:
    config = settings.values
    refused = dict(UNUSED)
    if config.marks:
        remedy = "marks only choose among the set-ups that were diagnosed. Leave out this or --marks"
        refused |= dict.fromkeys([*_NEED_LABELS, *(["stt"] if config.wants_words else [])], remedy)
    else:
        refused["endpointers"] = "the tuner chooses the endpointer. Name the one that you run with --today"
    problems = [
        f"{settings.where((key,))}: {why}."
        for key, why in refused.items()
        if key in config.model_fields_set and getattr(config, key)
    ]
    if len(config.stt or ()) > 1:
        problems.append(f"{settings.where(('stt',))}: the tuner takes one recognizer. Run it once for each.")
    if config.marks and not config.corpus:
        problems.append(f"{settings.where(('marks',))}: give the calls that you marked too, with --corpus.")
    raise_problems(problems)


def weighted_conditions(settings: Settings[TuneConfig]) -> list[tuple[Condition, float]]:
    """Weights alone name their conditions. Beside a list of conditions, one that has none gets 1."""
    config, given = settings.values, settings.values.weights or {}
    listed = config.conditions or not given
    conditions = settings.conditions(["clean"] if config.corpus else CONDITIONS) if listed else []
    weights: dict[str, float] = {}
    for name, weight in given.items():
        try:
            condition = _among(name, conditions) if listed else _named(name, settings.folder("weights"))
            if condition.name in weights:
                raise InputError(f"'{condition.name}' has two weights. Keep one.")
        except InputError as error:
            raise InputError(f"{settings.where(('weights', name))}: {error}") from None
        weights[condition.name] = weight
        conditions += [] if listed else [condition]
    found = [(each, weight) for each in conditions if (weight := weights.get(each.name, 1.0))]
    if all(each.is_speechless for each, _ in found):
        raise InputError(
            f"{settings.where(('weights',))}: no condition with speech has a weight over 0. Add one."
        )
    raise_problems([f"--condition {each.name}: {each.blocked}" for each, _ in found if each.blocked])
    return found


def _named(name: str, folder: Path) -> Condition:
    return find_condition(str(folder / name) if name.lower().endswith((".yaml", ".yml")) else name)


def _among(name: str, conditions: Sequence[Condition]) -> Condition:
    for condition in conditions:
        if plain_key(condition.name) == plain_key(name):
            return condition
    raise InputError(
        f"'{name}' is not among the conditions. {suggestion(name, [each.name for each in conditions])}"
    )
