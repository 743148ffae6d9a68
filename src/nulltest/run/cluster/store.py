"""The files that a Dask worker was sent, kept under their SHA-256 so that each is sent once."""

import os
import shutil
from collections.abc import Iterable
from pathlib import Path

from nulltest.base.files import cache_folder
from nulltest.base.hashes import file_digest
from nulltest.data.fetch import content_digest
from nulltest.run.cluster.errors import Unfit


def _kept(sha256: str) -> Path:
    return cache_folder() / "cluster" / "files" / sha256


def missing(digests: Iterable[str]) -> list[str]:
    return [each for each in digests if not _kept(each).is_file() or content_digest(_kept(each)) != each]


def receive(staging: Path, sha256: str, part: bytes, is_last: bool) -> None:
    partial = staging / f".{sha256}"
    with partial.open("ab") as file:
        file.write(part)
    if is_last:
        if file_digest(partial) != sha256:
            raise Unfit("a file of an engine changed during the run. Run again")
        _kept(sha256).parent.mkdir(exist_ok=True)
        partial.replace(_kept(sha256))


def put_at(sha256: str, path: Path) -> None:
    """A hard link, since an engine may resolve its own path to find its neighbours."""
    if path.exists():
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        os.link(_kept(sha256), path)
    except OSError:
        shutil.copyfile(_kept(sha256), path)
