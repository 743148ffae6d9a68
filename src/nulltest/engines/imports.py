"""The code behind an engine, found by reading its import statements and never by running them."""

import ast
import functools
import importlib.machinery
import importlib.metadata
import importlib.util
import re
import sys
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from nulltest.base.hashes import digest, file_digest

# The parts of nulltest that can change what an engine returns.
_OWN_PARTS = re.compile(r"nulltest\.(audio\.|engines\.(?!protocols))")
_ALL_BUT_BASE = re.compile(r"nulltest\.(?!base)")


@dataclass
class Code:
    modules: dict[str, str] = field(default_factory=dict)  # Source files, with their digests.
    packages: dict[str, str] = field(default_factory=dict)  # Installed packages, with their versions.
    missing: set[str] = field(default_factory=set)  # Packages that are imported but not installed.

    def identity(self) -> dict[str, dict[str, str]]:
        return {"modules": self.modules, "packages": self.packages}


def locate_module(name: str, folder: Path) -> Path | None:
    """The file or folder that importing `name` would use, with `folder` first on the path."""
    top, *rest = name.split(".")
    if not all(part.isidentifier() for part in (top, *rest)):
        return None
    try:
        spec = importlib.machinery.PathFinder.find_spec(top, [str(folder)])
        # A plain folder that happens to share the name does not hide an installed package.
        spec = spec if spec and spec.origin else importlib.util.find_spec(top) or spec
    except ValueError:
        return None
    for part in rest:
        if spec is None or not spec.submodule_search_locations:
            return None
        spec = importlib.machinery.PathFinder.find_spec(part, list(spec.submodule_search_locations))
    if spec is None:
        return None
    return Path(spec.origin or next(iter(spec.submodule_search_locations or ["."])))


@functools.cache
def code_digest(module: str) -> str:
    """Of one of nulltest's own modules and all that it imports, whatever their comments and layout."""
    code = code_behind(f"{module}:", _OWN_PARTS if _OWN_PARTS.match(module) else _ALL_BUT_BASE)
    if module not in code.modules:
        raise LookupError(f"A cache key would cover no code, as there is no module {module}.")
    return digest(code.identity())


def code_behind(adapter: str, own_parts: re.Pattern[str] = _OWN_PARTS) -> Code:
    """The adapter's own package, every local module that it can import, and the versions of the rest."""
    home = adapter.rpartition(":")[0]
    is_file = home.endswith(".py")
    folder = Path(home).parent if is_file else Path.cwd()
    own_top = "" if is_file else home.partition(".")[0]
    code, seen = Code(), set()
    waiting = list(_read(code, Path(home).stem, Path(home))) if is_file else list(_with_parents(home))
    while waiting:
        name = waiting.pop()
        top = name.partition(".")[0]
        if name in seen or (top == "nulltest" and not own_parts.match(name)):
            continue
        seen.add(name)
        if top in code.packages or (top in sys.stdlib_module_names and not (folder / f"{top}.py").exists()):
            continue
        path = locate_module(name, folder)
        if path is None and name == top:
            code.missing.add(top)
        if path is None or not path.is_file():
            continue
        if top not in (own_top, "nulltest") and not {"site-packages", "dist-packages"}.isdisjoint(path.parts):
            code.packages[top] = package_version(top)
        else:
            waiting += _read(code, name, path)
    return code


def _read(code: Code, name: str, path: Path) -> tuple[str, ...]:
    """Adds the module to `code`, and returns the names that it imports."""
    code.modules[name], imported = _parsed(name, path, file_digest(path))
    return imported


@functools.cache
def _parsed(name: str, path: Path, source_digest: str) -> tuple[str, tuple[str, ...]]:
    """The digest of its code, and the names that it imports."""
    try:
        tree = ast.parse(path.read_bytes())
    except (SyntaxError, ValueError):
        return source_digest, ()  # A compiled module, or a broken one whose error comes when it is loaded.
    package = name.split(".") if path.stem == "__init__" else name.split(".")[:-1]
    # So that an upgrade that changes only comments keeps the cache.
    its_digest = digest(ast.dump(tree)) if name.startswith("nulltest.") else source_digest
    return its_digest, tuple(_imports(tree, package))


def _imports(tree: ast.Module, package: list[str]) -> Iterator[str]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            for alias in node.names:
                yield from _with_parents(alias.name)
        elif isinstance(node, ast.ImportFrom):
            start = package[: len(package) - node.level + 1] if node.level else []
            for alias in node.names:
                yield from _with_parents(".".join([*start, *filter(None, [node.module]), alias.name]))


def _with_parents(name: str) -> Iterator[str]:
    parts = name.split(".")
    return (".".join(parts[:length]) for length in range(1, len(parts) + 1))


@functools.cache
def package_version(name: str) -> str:
    """The installed version of the distribution that provides the top-level module `name`."""
    try:
        return importlib.metadata.version(name)
    except importlib.metadata.PackageNotFoundError:
        return "+".join(map(importlib.metadata.version, _providers().get(name, []))) or "unknown"


@functools.cache
def _providers() -> Mapping[str, list[str]]:
    return importlib.metadata.packages_distributions()
