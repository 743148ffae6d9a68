"""What must be equal on two machines for either to do the other's work."""

import importlib.metadata
import sys
from dataclasses import dataclass
from pathlib import Path

from nulltest.base.hashes import digest, file_digest
from nulltest.run.cluster.errors import Unfit
from nulltest.run.hardware import hardware

# What the drivers and the signal measures compute with. Each engine's own libraries are checked as it loads.
_LIBRARIES = ("numpy", "scipy", "soxr", "pystoi", "pesq")
_ON_WORKERS = (
    *(f"{part}/**/*.py" for part in ("audio", "base", "engines", "run/cluster")),
    *("scoring/frames.py", "scoring/signals.py", "run/hardware.py", "run/pool.py", "run/worker.py"),
)


@dataclass(frozen=True)
class Machine:
    hardware: str
    software: dict[str, str]


def _version(distribution: str) -> str | None:
    try:
        return importlib.metadata.version(distribution)
    except importlib.metadata.PackageNotFoundError:
        return None


def _software() -> dict[str, str]:
    package = Path(__file__).parents[2]
    files = (file for pattern in _ON_WORKERS for file in package.glob(pattern))
    code = digest({file.relative_to(package).as_posix(): file_digest(file) for file in files})
    return {
        "Python": f"{sys.version_info.major}.{sys.version_info.minor}",
        "nulltest": f"{_version('nulltest')} (code {code[:12]})",
        **{name: version for name in _LIBRARIES if (version := _version(name))},
    }


SOFTWARE = _software()


def describe() -> Machine:
    if _software() != SOFTWARE:
        raise Unfit("its packages changed after it started. Restart it")
    return Machine(hardware(), SOFTWARE)


def differences(theirs: dict[str, str], ours: dict[str, str]) -> str:
    return ", ".join(
        f"{name} is {theirs.get(name, 'missing')} there and {ours.get(name, 'missing')} here"
        for name in sorted({*theirs, *ours})
        if theirs.get(name) != ours.get(name)
    )
