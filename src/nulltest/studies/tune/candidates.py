"""The engines that the tuner tries, what they cost, and their names in a front end's file."""

import os
from collections.abc import Sequence
from pathlib import Path

from nulltest.base.backends import PASSTHROUGH, RAW
from nulltest.base.errors import InputError
from nulltest.engines.mixing import split_share
from nulltest.engines.registry import built_ins, find_engine
from nulltest.engines.spec import EngineSpec
from nulltest.run.engine import Engine
from nulltest.studies.config import Settings
from nulltest.studies.tune.config import BACKENDS, TuneConfig


def candidate_specs(settings: Settings[TuneConfig], defaults: Sequence[str] = BACKENDS) -> list[EngineSpec]:
    """Raw, and each enhancer in each mix. One that is named with a share is tried only so."""
    config, folder = settings.values, settings.folder("backends")
    specs = {RAW: find_engine("backend", RAW)}
    for spec in settings.backends(defaults):
        check_live(spec, settings.where(("backends",)))
    for name in config.backends or defaults:
        spec = find_engine("backend", name, folder)
        if spec.name not in (RAW, PASSTHROUGH):
            is_mixed = spec.wet != 1 or split_share(name)[1] is not None
            mixes = (
                [spec]
                if is_mixed
                else [find_engine("backend", f"{name}@{wet:f}", folder) for wet in sorted(config.mixes)]
            )
            specs |= {each.name: each for each in mixes}
    return list(specs.values())


def check_live(spec: EngineSpec, where: str) -> None:
    if spec.not_live:
        raise InputError(f"{where}: '{spec.name}' cannot run in a live call: {spec.not_live}.")


def rtf_of(engines: Sequence[Engine]) -> float | None:
    """Mixes of one enhancer cost one pass. None if one of them could not be timed."""
    probes = {engine.key: engine.probe for engine in engines if not engine.is_raw}
    return sum(probe.rtf for probe in probes.values() if probe) if all(probes.values()) else None


def fits(engines: Sequence[Engine], max_rtf: float) -> bool:
    rtf = rtf_of(engines)
    return rtf is not None and rtf <= max_rtf


def name_from(out: Path, spec: EngineSpec, folder: Path) -> str:
    """An engine that was named from `folder`, as a file in `out` must name it."""

    def moved(path: str) -> str:
        given = Path(path).expanduser()
        try:
            return (
                path
                if given.is_absolute()
                else Path(os.path.relpath((folder / given).resolve(), out.resolve())).as_posix()
            )
        except ValueError:  # On another drive.
            return (folder / given).resolve().as_posix()

    name, wet = split_share(spec.name) if spec.kind == "backend" else (spec.name, None)
    (family, _, variant), (home, _, attribute) = name.partition(":"), name.rpartition(":")
    if name in built_ins(spec.kind):
        return spec.name
    if name.lower().endswith((".yaml", ".yml")):
        name = moved(name)
    elif home.endswith(".py"):
        wrapper = f"{family}:" if family.lower() == "pipecat" else ""
        name = f"{wrapper}{moved(home.removeprefix(wrapper))}:{attribute}"
    elif variant and spec.weights and Path(spec.weights).exists():
        name = f"{family}:{moved(variant)}"
    return name if wet is None else spec.with_share(name)
