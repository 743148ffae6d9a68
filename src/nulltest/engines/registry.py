"""From what a user types to an EngineSpec. Nothing here imports or runs an engine."""

import functools
import itertools
import re
from dataclasses import replace
from importlib.metadata import entry_points
from pathlib import Path

from nulltest.base.backends import PASSTHROUGH, RAW
from nulltest.base.errors import InputError, suggestion
from nulltest.base.yamlfile import YamlFile, plain_key, read_yaml, validate
from nulltest.engines.imports import locate_module
from nulltest.engines.mixing import split_share
from nulltest.engines.retired import GONE, successor_of, upgraded
from nulltest.engines.spec import FILES, BuiltInFile, EngineFile, EngineSpec, Kind

FOLDERS: dict[Kind, str] = {
    "backend": "enhancers",
    "detector": "detectors",
    "recognizer": "recognizers",
    "turn model": "turn_models",
}
STANDARD_BACKENDS = (
    RAW,
    PASSTHROUGH,
    "wiener",
    "gtcrn",
    *(f"fastenhancer-{size}" for size in "tbsml"),
    "deepfilternet3",
    "deepfilternet3:12db",
)
ENGLISH_STT, MULTILINGUAL_STT = "faster-whisper:base.en", "faster-whisper:base"
_ADAPTERS = {"onnx": "nulltest.engines.enhancers.onnx_model:onnx_enhancer"}
_SCHEMES = ("pinned:", "package:", "whisper:", "hub:", "hub-file:", "onnx-asr:", "ai-coustics:")
_MODEL_FOLDERS = ("whisper", "hub", "onnx-asr")


def _plain(name: str) -> str:
    return re.sub(r"[-_: ]", "", name.lower())


@functools.cache
def built_ins(kind: Kind) -> dict[str, EngineSpec]:
    table = read_yaml(Path(__file__).with_name(FOLDERS[kind]) / "built_in.yaml")
    return {name: _listed(kind, name, table) for name in table.data}


def _listed(kind: Kind, name: str, table: YamlFile) -> EngineSpec:
    entry = validate(BuiltInFile, table.data[name], lambda place: table.where((name, *place)))
    adapter = _ADAPTERS.get(str(entry.adapter), entry.adapter)
    return EngineSpec(kind, name, adapter, id=name, **entry.stated("adapter"))


def built_in_enhancers() -> list[str]:
    return [name for name in built_ins("backend") if name != RAW]


def plug_ins(kind: Kind) -> dict[str, EngineSpec]:
    points = entry_points(group=f"nulltest.{FOLDERS[kind]}")
    return {point.name: EngineSpec(kind, point.name, point.value, id=point.name) for point in points}


def _built_in(kind: Kind, name: str) -> EngineSpec | None:
    """By its whole name or, failing that, the first listed with that part before its colon."""
    specs = built_ins(kind).values()
    whole = (spec for spec in specs if _plain(spec.name) == _plain(name))
    family = (spec for spec in specs if _plain(spec.name.partition(":")[0]) == _plain(name))
    return next(itertools.chain(whole, family), None)


def find_engine(kind: Kind, name: str, folder: Path = Path()) -> EngineSpec:
    """`name` is a built-in, `built-in:weights`, a YAML file, `file.py:attr`, `module:attr`, an entry point
    or `files:DIR`. A backend's may end in `@SHARE`. Relative paths start at `folder`.
    """
    family, _, variant = name.partition(":")
    is_folder = family.lower() == FILES and (folder / Path(variant).expanduser()).is_dir()
    whole, wet = split_share(name) if kind == "backend" and not is_folder else (name, None)
    spec = _whole_engine(kind, whole, folder)
    if wet is None:
        return spec
    if spec.adapter is None or spec.wet != 1:
        raise InputError(f"'{name}': only an enhancer that is not mixed yet can be. Write it as gtcrn@0.5.")
    spec = replace(spec, wet=wet)
    return replace(
        spec,
        name=spec.with_share(spec.name),
        id=spec.id and spec.with_share(spec.id),
        label=spec.label and spec.labelled(spec.label),
    )


def _whole_engine(kind: Kind, name: str, folder: Path) -> EngineSpec:
    if spec := _built_in(kind, name):
        return spec
    if kind == "recognizer" and (successor := successor_of(name)):
        raise InputError(f"{GONE} Give --stt moonshine for a quick run in English, or --stt {successor}.")
    if name.lower().endswith((".yaml", ".yml")):
        return _from_yaml(kind, name, folder / Path(name).expanduser())
    if name.lower().endswith(".onnx") and ":" not in name:
        raise InputError(
            f"'{name}' needs a YAML file that says how to feed it: adapter: onnx, weights and settings."
        )
    family, _, variant = name.partition(":")
    if (kind, family.lower()) == ("backend", FILES):
        return _processed(name, folder / Path(variant).expanduser() if variant else None)
    if (kind, family.lower()) == ("backend", "pipecat") and (adapter := _adapter(variant, folder)):
        return EngineSpec(kind, name, adapter)
    if variant and (spec := _built_in(kind, family)) and spec.hosted:
        return replace(
            spec,
            name=name,
            id=name,
            label=name,
            settings=spec.settings | {"model": variant},
            english_only=False,
        )
    if variant and (spec := _built_in(kind, family)) and spec.weights:
        weights = _weights(spec, variant, folder)
        if weights.startswith(_SCHEMES) or Path(weights).exists():
            return replace(_with_weights(spec, weights), name=name, id=name, label=name)
        if Path(variant).suffix:
            raise InputError(f"{weights}: no such file, for the weights of '{family}'. Check the path.")
    elif name.lower() not in _ADAPTERS and (adapter := _adapter(name, folder)):
        return EngineSpec(kind, name, adapter)
    if spec := plug_ins(kind).get(name):
        return spec
    known = [*built_ins(kind), *plug_ins(kind)]
    raise InputError(
        f"Unknown {kind} '{name}'. {suggestion(name, known)} "
        "`nulltest engines` lists them, and file.py:Class names your own."
    )


def _processed(name: str, path: Path | None) -> EngineSpec:
    if path is None or not path.is_dir():
        raise InputError(
            f"'{name}' names no folder. Write files:DIR, with the folder of the processed audio."
        )
    return EngineSpec("backend", name, FILES, processed=path.absolute())


def _adapter(name: str, folder: Path) -> str | None:
    if name.lower() in _ADAPTERS:
        return _ADAPTERS[name.lower()]
    if name.endswith(".py"):
        raise InputError(f"'{name}' names no class. Write it as {name}:MyEngine.")
    home, _, attribute = name.rpartition(":")
    if home.endswith(".py"):
        path = (folder / Path(home).expanduser()).resolve()
        if not path.is_file():
            raise InputError(f"{path}: no such file, for the engine '{name}'. Check the path.")
        return f"{path}:{attribute}"
    return name if home and attribute and locate_module(home, Path.cwd()) else None


def _weights(spec: EngineSpec, given: str, folder: Path) -> str:
    if given.startswith(_SCHEMES):
        return given
    path = (folder / Path(given).expanduser()).absolute()
    if (scheme := (spec.weights or "").partition(":")[0]) in _MODEL_FOLDERS:
        # "base" or "small" may be a folder here by chance; it is a model only if it has a model's files.
        is_folder = (path / "config.json").exists() or given.startswith(("/", ".", "~"))
        return f"{scheme}:{path if is_folder else given}"
    return str(path)


def _with_weights(spec: EngineSpec, weights: str) -> EngineSpec:
    """What is known of the usual weights says nothing about others."""
    if weights == spec.weights:
        return spec
    caveat = "These weights were named for this run. Their licence and training set were not checked."
    if spec.kind == "recognizer":
        caveat = f"{spec.caveat} {caveat}"  # Its caveat is about the decoding.
    return replace(
        spec,
        weights=weights,
        license=None,
        trained_on=None,
        parameter_count=None,
        findings={},
        caveat=caveat,
        english_only=False,
        remedy=spec.remedy if spec.kind == "recognizer" else None,
    )


def _from_yaml(kind: Kind, name: str, path: Path) -> EngineSpec:
    file = read_yaml(path)
    entry = upgraded(file.as_model(EngineFile))
    if (entry.base is None) == (entry.adapter is None):
        raise InputError(
            f"{path}: give either 'base' (a built-in to change) or 'adapter' (onnx, or file.py:Class)."
        )
    try:
        if entry.base is None:
            spec = EngineSpec(kind, name, _adapter(str(entry.adapter), path.parent))
        elif entry.base.lower().endswith((".yaml", ".yml")):
            raise InputError("must name a built-in, not another file.")
        else:
            spec = find_engine(kind, entry.base, path.parent)
        if spec.adapter is None:
            raise InputError(
                f"'{entry.base or entry.adapter}' is no engine. Write onnx, file.py:Class or a built-in."
            )
    except InputError as error:
        raise InputError(f"{file.where(('base' if entry.base else 'adapter',))}: {error}") from None
    if entry.wet != 1 and kind != "backend":
        raise InputError(f"{file.where(('wet',))}: only an enhancer can be mixed with its input. Remove it.")
    if entry.weights:
        weights = _weights(spec, entry.weights, path.parent)
        spec = _with_weights(spec, weights) if entry.base else replace(spec, weights=weights)
    stated = entry.stated("id", "label", "adapter", "weights", "settings", "files")
    lines = {str(place[-1]): line for place, line in file.lines.items() if place[:-1] == ("settings",)}
    inherited = {key: value for key, value in spec.settings.items() if plain_key(key) not in lines}
    if entry.settings:
        stated.setdefault("findings", {})  # They were found with other settings.
    return replace(
        spec,
        name=name,
        id=entry.id or path.stem,
        label=entry.label or entry.id or path.stem,
        settings=inherited | entry.settings,
        lines=lines,
        files=tuple((path.parent / declared).absolute() for declared in entry.files),
        **stated,
    )
