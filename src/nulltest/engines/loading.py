"""Imports and builds an engine, and checks what it declares."""

import functools
import importlib
import importlib.machinery
import importlib.util
import inspect
import math
import numbers
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any
from urllib.parse import urlsplit

import pydantic

from nulltest.base.errors import EngineFault, InputError, Unavailable, suggestion
from nulltest.base.yamlfile import BadKey, plain_key
from nulltest.engines.driver import takes_far_end
from nulltest.engines.enhancers.pipecat_filter import PipecatFilter, is_filter
from nulltest.engines.parameters import count_parameters
from nulltest.engines.secrets import read_secrets
from nulltest.engines.spec import EngineSpec, Kind, Transport

_METHODS: dict[Kind, tuple[str, ...]] = {
    "backend": ("reset", "process"),
    "detector": ("reset", "process"),
    "recognizer": ("transcribe",),
    "turn model": ("finished",),
}


@dataclass(frozen=True)
class Declared:
    sample_rate: int
    block_size: int | None
    latency_ms: float | None
    delay_samples: int | None
    id: str | None
    label: str | None
    license: str | None
    caveat: str | None
    files: list[str]
    takes_far_end: bool = False
    parameter_count: int | None = None
    any_rate: bool = False
    sends_to: str | None = None


def build(spec: EngineSpec, weights: Path | None, own_process: bool = True) -> Any:
    home, _, attribute = str(spec.adapter).rpartition(":")
    try:
        module = _import(home, spec.built_in, own_process)
        if not hasattr(module, attribute):
            classes = [name for name, value in vars(module).items() if inspect.isclass(value)]
            hint = suggestion(attribute, classes) if classes else "It defines no class."
            raise InputError(f"{home} has no '{attribute}'. {hint}")
        maker = getattr(module, attribute)
        arguments: dict[str, Any] = {
            **spec.settings,
            **read_secrets(spec),
            **({"weights": weights} if weights else {}),
        }
        if not (inspect.isclass(maker) or inspect.isroutine(maker)):
            if arguments:
                raise InputError(f"{spec.name}: '{attribute}' is already built, so it takes no settings.")
            return _as_engine(spec, lambda: maker)
        if spec.language and "language" in inspect.signature(maker).parameters:
            arguments = {"language": spec.language} | arguments
        return _as_engine(spec, functools.partial(maker, **_checked(spec, maker, arguments)))
    except BadKey as error:
        raise InputError(f"{spec.where(str(error.key))}: {error}") from None
    except ModuleNotFoundError as error:
        raise Unavailable(
            spec.remedy or f"The module '{error.name}' is missing. Install it with pip."
        ) from None


def _as_engine(spec: EngineSpec, make: Callable[[], Any]) -> Any:
    engine = make()
    if spec.kind != "backend" or not is_filter(engine):
        return engine
    transport = spec.transport or Transport()
    return PipecatFilter(engine, make, transport.sample_rate, transport.chunk_ms)


def _import(home: str, built_in: bool, own_process: bool) -> ModuleType:
    if built_in:
        return importlib.import_module(home)
    if own_process:
        importlib.machinery.SourceFileLoader.get_code = _fresh_code  # type: ignore[method-assign,assignment]
    if not home.endswith(".py"):
        sys.path.insert(0, str(Path.cwd()))
        return importlib.import_module(home)
    path = Path(home)
    sys.path.insert(0, str(path.parent))
    found = importlib.util.spec_from_file_location(f"_nulltest_engine_{path.stem}", path)
    assert found and found.loader
    module = sys.modules[found.name] = importlib.util.module_from_spec(found)
    found.loader.exec_module(module)
    return module


_cached_code = importlib.machinery.SourceFileLoader.get_code


def _fresh_code(loader: importlib.machinery.SourceFileLoader, name: str) -> CodeType | None:
    # Python trusts a .pyc file if the source's size and second are unchanged. After a quick edit that
    # would run the old code under the new code's cache key. This runs only in the engine's own process.
    if "site-packages" in loader.path or name.partition(".")[0] in sys.stdlib_module_names:
        return _cached_code(loader, name)
    return compile(loader.get_data(loader.path), loader.path, "exec", dont_inherit=True)


def _checked(spec: EngineSpec, maker: Any, arguments: dict[str, Any]) -> dict[str, Any]:
    """The arguments, once the maker is known to take them. Built-ins have their types checked too."""
    parameters = inspect.signature(maker).parameters if arguments else {}
    if any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters.values()):
        return arguments
    checked = {}
    for key, value in arguments.items():
        where = spec.where(key)
        name = key if key in parameters else plain_key(key)
        if name not in parameters:
            known = [name for name in parameters if name != "weights"]
            hint = suggestion(key, known) if known else "It takes none."
            raise InputError(f"{where}: the engine has no such setting. {hint}")
        if value is None and spec.built_in and parameters[name].default is not inspect.Parameter.empty:
            continue
        annotation = parameters[name].annotation if spec.built_in else Any
        try:
            checked[name] = pydantic.TypeAdapter(annotation).validate_python(value)
        except pydantic.ValidationError as error:
            raise InputError(
                f"{where}: {error.errors()[0]['msg'].removeprefix('Input ')}, not {value!r}."
            ) from None
    for name, parameter in parameters.items():
        if (
            name not in checked
            and parameter.default is parameter.empty
            and parameter.kind is not parameter.VAR_POSITIONAL
        ):
            raise InputError(f"{spec.where(name)}: is required. Add it.")
    return checked


def declarations(spec: EngineSpec, engine: Any, weights: Path | None) -> Declared:
    is_live = spec.kind == "recognizer" and hasattr(engine, "finish")
    for method in ("reset", "process", "finish") if is_live else _METHODS[spec.kind]:
        if not callable(getattr(engine, method, None)):
            raise EngineFault(f"it has no method {method}(), which a {spec.kind} needs")
    rate = int(_number(engine, "sample_rate", 4000, 192_000))
    streams, enhances = is_live or spec.kind in ("backend", "detector"), spec.kind == "backend"
    has_delay = enhances and getattr(engine, "delay_samples", None) is not None
    texts = {name: getattr(engine, name, None) for name in ("id", "label", "license", "caveat")}
    files = getattr(engine, "files", ())
    home = str(spec.adapter).rpartition(":")[0]
    folder = Path(home if home.endswith(".py") else getattr(sys.modules.get(home), "__file__", "")).parent
    paths = [folder / file for file in ([files] if isinstance(files, str | Path) else files)]
    size = getattr(engine, "parameter_count", None)
    if enhances and not isinstance(size, int):
        size = count_parameters([*filter(None, [weights]), *spec.files, *paths])
    return Declared(
        sample_rate=rate,
        block_size=int(_number(engine, "block_size", 1, 4 * rate)) if streams else None,
        latency_ms=_number(engine, "algorithmic_latency_ms", 0, 10_000, whole=False) if enhances else None,
        delay_samples=int(_number(engine, "delay_samples", 0, 10 * rate)) if has_delay else None,
        files=list(map(str, paths)),
        parameter_count=size if enhances else None,
        any_rate=bool(getattr(engine, "any_rate", False)),
        sends_to=_sends_to(engine) if spec.kind == "recognizer" else None,
        takes_far_end=spec.kind in ("backend", "detector") and takes_far_end(engine),
        **{name: None if text is None else str(text) for name, text in texts.items()},
    )


def _sends_to(engine: Any) -> str | None:
    """Only the host is kept, as it goes into reports, and the rest of an address may hold a key."""
    given = getattr(engine, "sends_to", None)
    if given is None:
        return None
    address = given.strip() if isinstance(given, str) else ""
    host = urlsplit(address if "://" in address else f"//{address}").netloc.rpartition("@")[2]
    if not host:
        raise EngineFault('its sends_to names no host; set it to a string such as "api.example.com"')
    return host


def _number(engine: Any, name: str, least: float, most: float, whole: bool = True) -> float:
    given: Any = getattr(engine, name, None)
    value = float(given) if isinstance(given, numbers.Real) else math.nan
    if not least <= value <= most or (whole and not value.is_integer()):
        kind = "a whole number" if whole else "a number"
        raise EngineFault(f"its {name} is {given!r}; set it to {kind} from {least} to {most}")
    return value
