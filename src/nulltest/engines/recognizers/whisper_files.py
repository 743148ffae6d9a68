"""From a Whisper checkpoint's name or folder to a CTranslate2 folder, downloading and converting once."""

import os
import shutil
import struct
from pathlib import Path

from nulltest.base.errors import InputError, suggestion
from nulltest.base.files import download_folder, made_once
from nulltest.base.hashes import digest
from nulltest.data.fetch import content_digest
from nulltest.engines.hub import _REVISIONS, hub_folder
from nulltest.engines.revisions import held, revision_of

_OPENAI_SIZES = (
    *(size + english for size in ("tiny", "base", "small", "medium") for english in ("", ".en")),
    *("large-v2", "large-v3", "large-v3-turbo"),
)
# Each of faster-whisper's names, with a repository of the model that it means there.
REPOSITORIES = {
    **{size: f"openai/whisper-{size}" for size in _OPENAI_SIZES},
    "large-v1": "openai/whisper-large",
    "large": "openai/whisper-large-v3",
    "turbo": "openai/whisper-large-v3-turbo",
    **{
        f"distil-{size}": f"Systran/faster-distil-whisper-{size}"
        for size in ("small.en", "medium.en", "large-v2", "large-v3")
    },
    "distil-large-v3.5": "distil-whisper/distil-large-v3.5-ct2",
}
INT8 = "int8"
# The compute types that int8 weights would short-change.
FINER_THAN_INT8 = ("int16", "float16", "bfloat16", "float32")
_HUB_FILES = [
    "*.json",
    "merges.txt",
    "vocabulary.txt",
    "model.bin",
    "model.safetensors",
    "model-*.safetensors",
]
_REVISION_FILE = ".revision"  # Hidden, so that it is no part of the folder's digest.
_INT8_TYPE_ID = 1


def hub_name(name: str) -> str:
    if "/" in name:
        return name
    if name.lower() not in REPOSITORIES:
        raise InputError(
            f"Unknown Whisper model '{name}'. {suggestion(name, REPOSITORIES)} A hub name or a folder works too."
        )
    return REPOSITORIES[name.lower()]


def converted_folder(name: str, precision: str = INT8) -> Path:
    home = "whisper" if precision == INT8 else f"whisper-{precision}"
    return download_folder() / home / name.replace("/", "--")


def model_folder(name: str, precision: str = INT8) -> Path:
    """A Transformers checkpoint is converted to `precision`. A CTranslate2 model keeps its own."""
    if not Path(name).is_absolute():
        repository = hub_name(name)
        if (target := converted_folder(repository, precision)).exists():
            return target
        source = held(["whisper", repository], lambda: hub_folder(repository, _HUB_FILES))
        return _usable(source, target, precision)
    source = Path(name)
    if not source.is_dir():
        raise InputError(f"{source}: no such folder. Give a Whisper checkpoint's folder or its hub name.")
    if (source / "model.bin").exists():
        return source
    files = sorted(file for file in source.iterdir() if file.suffix in (".json", ".txt", ".safetensors"))
    target = converted_folder(digest([content_digest(file) for file in files]), precision)
    return _usable(source, target, precision)


def model_revision(name: str, folder: Path) -> str | None:
    """The hub's commit that the model in `folder` came from, if that is known."""
    if Path(name).is_absolute():
        return revision_of(Path(name))
    note = folder / _REVISION_FILE
    return note.read_text(encoding="utf-8") if note.exists() else _REVISIONS.get(hub_name(name))


def holds_int8(folder: Path) -> bool:
    """CTranslate2 has no call that tells, so this reads the type of the first matrix, the decoder's embeddings."""
    with (folder / "model.bin").open("rb") as file:
        head = file.read(4096)
    name = b"decoder/embeddings/weight\0"
    _rank, _rows, _columns, type_id = struct.unpack_from("<BIIB", head.partition(name)[2].ljust(10, b"\0"))
    return bool(type_id == _INT8_TYPE_ID)


def _usable(source: Path, target: Path, precision: str) -> Path:
    def fill(folder: Path) -> None:
        if (source / "model.bin").exists():
            shutil.copytree(source, folder, copy_function=_link_or_copy, dirs_exist_ok=True)
        else:
            from nulltest.engines.recognizers.whisper_convert import convert

            convert(source, folder, precision)
        if revision := revision_of(source):
            (folder / _REVISION_FILE).write_text(revision, encoding="utf-8")

    return made_once(target, fill)


def _link_or_copy(source: str, target: str) -> None:
    try:
        os.link(Path(source).resolve(), target)
    except OSError:
        shutil.copyfile(source, target)
