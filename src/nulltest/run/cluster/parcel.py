"""An engine with every file that it is known to need, and the same engine under another root folder."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from pydantic import JsonValue

from nulltest.data.fetch import content_digest
from nulltest.engines.imports import Code, locate_module
from nulltest.engines.loading import Declared
from nulltest.engines.weights import path_digest
from nulltest.run.worker import Loadable


@dataclass(frozen=True)
class Parcel:
    engine: Loadable
    folder: Path  # The working directory.
    files: dict[Path, str]  # With their digests.
    code: Code
    declared: list[str]  # The digests of the files that the loaded engine names.

    def under(self, root: Path) -> Loadable:
        """Files keep their whole paths below `root`, so that relative paths between them hold."""
        spec, weights = self.engine.spec, self.engine.weights
        sent = {path for file in map(_plain, self.files) for path in (file, *file.parents[:-1])}

        def moved(value: JsonValue) -> JsonValue:
            if isinstance(value, list):
                return [moved(item) for item in value]
            if isinstance(value, dict):
                return {key: moved(item) for key, item in value.items()}
            is_sent = isinstance(value, str) and value.startswith("/") and _plain(Path(value)) in sent
            return str(place(root, Path(str(value)))) if is_sent else value

        home, _, attribute = str(spec.adapter).rpartition(":")
        spec = replace(
            spec,
            adapter=f"{place(root, Path(home))}:{attribute}" if home.endswith(".py") else spec.adapter,
            settings={key: moved(value) for key, value in spec.settings.items()},
            files=tuple(place(root, file) for file in spec.files),
        )
        folder = None if spec.built_in else place(root, self.folder)  # Built-ins share a process.
        return replace(self.engine, spec=spec, weights=weights and place(root, weights), folder=folder)


def place(root: Path, path: Path) -> Path:
    return root.joinpath(*_plain(path).parts[1:])


def _plain(path: Path) -> Path:
    """Without "..", and without following links: a file is read by the name that the engine uses."""
    return Path(os.path.normpath(path.absolute()))


def pack(engine: Loadable, code: Code, declared: Declared) -> Parcel:
    named = [Path(file) for file in declared.files]
    paths = [*_sources(engine, code), *filter(None, [engine.weights]), *engine.spec.files, *named]
    files = {file.absolute(): content_digest(file) for path in paths for file in _inside(path)}
    return Parcel(engine, Path.cwd(), files, code, [path_digest(path) for path in named])


def _sources(engine: Loadable, code: Code) -> Iterator[Path]:
    """The user's own modules. Anything installed must be installed on the workers too."""
    home = str(engine.spec.adapter).rpartition(":")[0]
    folder = Path(home).parent if home.endswith(".py") else Path.cwd()
    if home.endswith(".py"):
        yield Path(home)
    for name in code.modules:
        top = name.partition(".")[0]
        path = None if top == "nulltest" else locate_module(name, folder)
        if path and path.is_relative_to(folder) and path.relative_to(folder).parts[0].split(".")[0] == top:
            yield path


def _inside(path: Path) -> list[Path]:
    """The files that count in a cache key, so no hidden ones."""
    if not path.is_dir():
        return [path]
    return [
        file
        for file in sorted(path.rglob("*"))
        if file.is_file()
        and not any(part.startswith(".") or part == "__pycache__" for part in file.relative_to(path).parts)
    ]
