"""A study's settings, from a YAML file and from options, which win."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, Generic, Literal, TypeVar

from pydantic import AfterValidator, Field

from nulltest.base.backends import RAW
from nulltest.base.errors import InputError
from nulltest.base.languages import language_tag
from nulltest.base.options import FLAGS, AnyCase, OneOrMore, flag
from nulltest.base.yamlfile import Place, Strict, YamlFile, read_yaml, validate
from nulltest.conditions.condition import Condition, find_condition, parse_condition
from nulltest.conditions.librivad import Size
from nulltest.engines.endpointers.settings import PRESETS, Endpointer, find_endpointer
from nulltest.engines.registry import find_engine
from nulltest.engines.spec import EngineSpec, Kind
from nulltest.results.matrix.rescoring import Scoring
from nulltest.scoring.text import Profile
from nulltest.studies import retired

SEED = 20260101
Item = TypeVar("Item")
Device = Annotated[Literal["cpu", "cuda"], AnyCase]


class StudyConfig(Strict):
    corpus: Path | None = None
    noise: Path | None = None
    rir: Path | None = None
    speakers: int | None = Field(default=None, ge=1)
    clips: int | None = Field(default=None, ge=1)
    channel: int | None = Field(default=None, ge=0)
    agent_channel: int | None = Field(default=None, ge=0)
    labels: Path | None = None
    language: Annotated[str, AfterValidator(language_tag)] | None = None
    seed: int = SEED
    conditions: OneOrMore[Any] | None = None
    backends: OneOrMore[str] | None = None
    vad: OneOrMore[str] | None = None
    jobs: int | None = Field(default=None, ge=1, le=256)
    timeout: float | None = Field(default=None, gt=0, le=1e6)
    retime: bool = False
    cluster: str | None = None
    private: bool = False
    dry_run: bool = False
    out: Path = Path("out")

    @classmethod
    def other_spellings(cls) -> dict[str, str]:
        return {flag: key for key, flag in FLAGS.items() if key in cls.model_fields}


class MatrixConfig(Scoring, StudyConfig):
    stt: OneOrMore[str] | None = None
    device: Device = "cpu"
    experiment: Annotated[Literal["narrowband"], AnyCase] | None = None
    suite: Annotated[Literal["v1"], AnyCase] | None = None
    measures: bool = True
    save_audio: bool = False


class VadConfig(StudyConfig):
    windows: OneOrMore[Annotated[float, Field(ge=5, le=1000)]] | None = None  # In milliseconds.
    experiment: Annotated[Literal["paper", "ablation"], AnyCase] | None = None
    librivad: Annotated[Size, AnyCase] | None = None
    margin: float = Field(default=0.01, gt=0, le=0.5)  # In AUC.


class TurnsConfig(StudyConfig):
    endpointers: OneOrMore[str] | None = None
    stt: OneOrMore[str] | None = None
    device: Device = "cpu"
    wer_turns: int = Field(default=3, ge=1)
    compose: bool = False
    turn_gap: float = Field(default=1500, ge=200, le=60_000)  # In milliseconds.
    margin: float = Field(default=1.0, gt=0, le=100)  # In WER points.
    normalizer: Annotated[Profile, AnyCase] = "default"

    @property
    def wants_words(self) -> bool:
        return [name.lower() for name in self.stt or []] != ["none"]


class CallsConfig(TurnsConfig):
    """Of `nulltest turns`, which also takes calls that have no speech labels."""

    marks: Path | None = None
    ignore_labels: bool = False


Config = TypeVar("Config", bound=StudyConfig)


@dataclass(frozen=True)
class Settings(Generic[Config]):
    """A checked configuration that remembers which keys came from the file, for paths and for messages."""

    values: Config
    file: YamlFile | None = None
    from_file: set[str] = field(default_factory=set)
    upgrades: Sequence[str] = ()  # What was read in place of the file's retired settings.

    def folder(self, key: str) -> Path:
        return self.file.path.parent if self.file and key in self.from_file else Path()

    def path(self, key: str) -> Path | None:
        given: Path | None = getattr(self.values, key)
        return given and self.folder(key) / given.expanduser()

    @property
    def out(self) -> Path:
        return self.folder("out") / self.values.out.expanduser()

    def where(self, place: Place) -> str:
        key = str(place[0])
        if self.file and key in self.from_file:
            spelled = key if (key,) in self.file.lines else FLAGS.get(key, key)
            return self.file.where((spelled, *place[1:]))
        return flag(place)

    def _each(self, key: str, defaults: Any, find: Callable[[Any, Place], Item]) -> list[Item]:
        found = []
        for index, entry in enumerate(getattr(self.values, key) or defaults):
            try:
                found.append(find(entry, (key, index)))
            except InputError as error:
                is_name = isinstance(entry, str) and key in self.from_file
                raise InputError(f"{self.where((key, index))}: {error}") if is_name else error from None
        return found

    def engines(self, key: str, kind: Kind, defaults: Any) -> list[EngineSpec]:
        specs = self._each(key, defaults, lambda name, _: find_engine(kind, name, self.folder(key)))
        return list({spec.name: spec for spec in specs}.values())

    def backends(self, defaults: Any) -> list[EngineSpec]:
        """Raw is always there, and first."""
        named = self.engines("backends", "backend", defaults)
        return [find_engine("backend", RAW), *(spec for spec in named if spec.name != RAW)]

    def endpointers(self) -> list[tuple[Endpointer, EngineSpec | None]]:
        by_id: dict[str, tuple[Endpointer, EngineSpec | None]] = {}
        for found in self._each(
            "endpointers", PRESETS, lambda name, _: find_endpointer(name, self.folder("endpointers"))
        ):
            if by_id.setdefault(found[0].id, found) != found:
                raise InputError(f"Two different endpointers have the id '{found[0].id}'. Rename one.")
        return list(by_id.values())

    def conditions(self, defaults: Any) -> list[Condition]:
        def find(entry: Any, here: Place) -> Condition:
            if not isinstance(entry, str):
                return parse_condition(entry, lambda place: self.where((*here, *place)))
            is_file = entry.lower().endswith((".yaml", ".yml"))
            return find_condition(str(self.folder("conditions") / entry) if is_file else entry.strip())

        by_name: dict[str, Condition] = {}
        for condition in self._each("conditions", defaults, find):
            if by_name.setdefault(condition.name, condition) != condition:
                raise InputError(f"Two different conditions are named '{condition.name}'. Rename one.")
        return list(by_name.values())


def read_settings(model: type[Config], path: Path | None, options: Mapping[str, Any]) -> Settings[Config]:
    is_matrix = issubclass(model, MatrixConfig)
    overrides = validate(model, retired.without_stopping(options) if is_matrix else dict(options), flag)
    if path is None:
        return Settings(overrides)
    file, upgrades = retired.file_with_whole_whisper(read_yaml(path))
    if is_matrix:
        file, notes = retired.file_without_stopping(file, options)
        upgrades += notes
    stated = file.as_model(model)
    values = stated.model_copy(update={key: getattr(overrides, key) for key in overrides.model_fields_set})
    return Settings(values, file, stated.model_fields_set - overrides.model_fields_set, upgrades)
