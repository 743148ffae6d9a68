"""Excerpts as a run's folder holds them: one ZIP file of sounds, with an index."""

import io
import zipfile
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import TypeVar

import msgspec

from nulltest.base.errors import InputError

Index = TypeVar("Index")
_INDEX = "index.json"
_DAMAGE = (
    OSError,
    EOFError,
    KeyError,
    NotImplementedError,
    msgspec.DecodeError,
    ValueError,
    zipfile.BadZipFile,
    zlib.error,
)


def pack(index: object, sounds: Mapping[str, bytes]) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        # A bare ZipInfo has a fixed date, so equal runs give equal files.
        archive.writestr(zipfile.ZipInfo(_INDEX), msgspec.json.encode(index), zipfile.ZIP_DEFLATED)
        for name in sorted(sounds):
            archive.writestr(zipfile.ZipInfo(name), sounds[name])
    return packed.getvalue()


def unpack(path: Path, kind: type[Index]) -> tuple[Index, dict[str, bytes]]:
    """The index, and the sounds by name."""
    try:
        with zipfile.ZipFile(path) as archive:
            sounds = {name: archive.read(name) for name in archive.namelist()}
        return msgspec.json.decode(sounds.pop(_INDEX), type=kind), sounds
    except _DAMAGE:
        raise InputError(f"{path}: is damaged. Run again, or remove it for a page without audio.") from None
