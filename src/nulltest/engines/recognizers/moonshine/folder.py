"""The folder of Moonshine's rebuilt graphs, which is made once and kept with the downloads."""

from pathlib import Path

from nulltest.base.files import download_folder, made_once
from nulltest.engines.imports import code_digest
from nulltest.engines.recognizers.moonshine import files


def rebuilt_folder(name: str) -> Path:
    """`name` is the repository, or the absolute path of a copy."""
    folder = download_folder() / "moonshine" / code_digest(f"{__package__}.rebuilding")[:16]
    if name == files.REPOSITORY and folder.exists():
        return folder
    export = files.checked_folder(name)

    from nulltest.engines.recognizers.moonshine.rebuilding import rebuild

    return made_once(folder, lambda staging: rebuild(export, staging))
