"""The tuner's folder. What was there before is kept."""

import shutil
from collections.abc import Mapping
from pathlib import Path

from filelock import FileLock

from nulltest.base.errors import InputError
from nulltest.base.files import write_atomically
from nulltest.base.hashes import digest, file_digest
from nulltest.run import folder

SUMMARY, FRONT_END = "tuning.json", "front-end.yaml"
_REPORTS = (folder.REPORT, folder.PAGE)


def check_folder(out: Path) -> None:
    folder.check_writable(out)
    if (out / folder.RUN).exists():
        raise InputError(
            f"{out}: holds another study's results. Give --out another folder, such as {out / 'tuning'}."
        )


def store(out: Path, files: Mapping[str, str]) -> Path | None:
    """Returns where earlier files went, if they differed. The front end's file is never absent meanwhile."""
    check_folder(out)
    out.mkdir(parents=True, exist_ok=True)
    with FileLock(out / ".lock"):
        if all(
            (out / name).is_file() and (out / name).read_bytes() == text.encode()
            for name, text in files.items()
        ):
            return None
        kept = None
        if present := [out / name for name in (*files, *_REPORTS) if (out / name).is_file()]:
            kept = out / folder.EARLIER / f"tuning-{digest([file_digest(file) for file in present])[:8]}"
            kept.mkdir(parents=True, exist_ok=True)
            for file in present:
                shutil.copy2(file, kept)
        for name in (*_REPORTS, SUMMARY):
            (out / name).unlink(missing_ok=True)
        for name, text in files.items():
            write_atomically(out / name, text)
    return kept
