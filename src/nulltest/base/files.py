"""Reading users' text files, writing files atomically, and the folders where nulltest keeps things."""

import gzip
import os
import re
import shutil
import uuid
import zlib
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import platformdirs
from filelock import FileLock

from nulltest.base import outputs
from nulltest.base.errors import InputError
from nulltest.base.names import check_file_names

MAX_TEXT_BYTES = 256 << 20
_HEADER_LINES = 5


def cache_folder() -> Path:
    return _home("NULLTEST_CACHE", "results")


def download_folder() -> Path:
    return _home("NULLTEST_DOWNLOADS", "downloads")


def _home(variable: str, name: str) -> Path:
    chosen = os.environ.get(variable)
    return Path(chosen).expanduser().absolute() if chosen else platformdirs.user_cache_path("nulltest") / name


@contextmanager
def opened(path: Path, max_bytes: int, mode: str = "rb", encoding: str | None = None) -> Iterator[Any]:
    """For reading, unpacked if it ends in .gz."""
    try:
        if path.stat().st_size > max_bytes:
            raise InputError(f"{path}: over the limit of {max_bytes >> 20} MB. Is this the right file?")
        with (gzip.open if path.suffix.lower() == ".gz" else open)(path, mode, encoding=encoding) as file:
            yield file
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise InputError(f"{path}: is not a whole gzip file. Copy it again.") from None
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. Check the path.") from None


def read_text(path: Path, max_bytes: int = MAX_TEXT_BYTES) -> str:
    """A UTF-8 file's text, with every kind of line ending as a newline."""
    try:
        with opened(path, max_bytes, "rt", "utf-8-sig") as file:
            text: str = file.read(max_bytes + 1) if path.suffix.lower() == ".gz" else file.read()
        if len(text) > max_bytes:
            raise InputError(f"{path}: over the limit of {max_bytes >> 20} MB when unpacked. Split it.")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path}, line {line}: not UTF-8 text. Save the file as UTF-8.") from None
    if "\0" in text:
        raise InputError(f"{path}: holds zero bytes, so it is not UTF-8 text. Save the file as UTF-8.")
    return text


def numbered_lines(path: Path, max_bytes: int = MAX_TEXT_BYTES) -> Iterator[tuple[int, str]]:
    """The lines that are not blank, stripped, each with its number."""
    for number, line in enumerate(read_text(path, max_bytes).split("\n"), 1):
        if stripped := line.strip():
            yield number, stripped


def under_header(lines: Iterable[tuple[int, str]], header: re.Pattern[str]) -> list[tuple[int, str]]:
    """The lines after a header near the top, and so after any title above it. With no header, all."""
    lines = list(lines)
    found = (index for index, (_, line) in enumerate(lines[:_HEADER_LINES]) if header.fullmatch(line))
    return lines[next(found, -1) + 1 :]


def files_under(
    folder: Path, suffixes: Collection[str], inside: Callable[[Path], bool] = lambda _: True
) -> list[Path]:
    """Files with these endings in any letter case, sorted, in the folders that `inside` accepts.

    Hidden files and folders are left out. So is what nulltest wrote, unless `folder` names it.
    """
    found = []
    for parent, folders, names in os.walk(folder, followlinks=True):
        # A link back to a folder above would be walked for ever.
        above = Path(parent).resolve()
        folders[:] = [
            name for name in _visible(folders) if not above.is_relative_to(Path(parent, name).resolve())
        ]
        here = Path(parent)
        ours = [name for name in folders if outputs.holds_our_audio(above / name)]
        is_named = here == folder and above.name == outputs.AUDIO and ours == folders and not _visible(names)
        if not is_named:
            folders[:] = [name for name in folders if name not in ours]
        results = {file.name for file in outputs.our_files(here) if file.parent == here}
        found += [
            here / name
            for name in (_visible(names) if inside(here) else ())
            if name[name.rfind(".") :].lower() in suffixes and name not in results
        ]
    check_file_names(found)
    return sorted(found, key=lambda file: file.parts)


def _visible(names: Iterable[str]) -> list[str]:
    return [name for name in names if not name.startswith(".")]


def safe_name(text: str) -> str:
    """Any text as a short part of a file's name, on any system and in any list. Two texts may give one name."""
    return re.sub(r"[^\w@+-]+", "_", text).encode()[-80:].decode(errors="ignore").lstrip("-") or "_"


def make_folder(folder: Path, public: bool = False) -> None:
    """Folders that are new are for their owner alone, unless `public`. Others stay as they are."""
    if not folder.is_dir():
        make_folder(folder.parent, public)
        folder.mkdir(mode=0o777 if public else 0o700, exist_ok=True)


def keep_to_owner(path: Path) -> None:
    """Takes every right from other users. A file that is another user's stays as it is."""
    with suppress(PermissionError, FileNotFoundError):
        path.chmod(path.stat().st_mode & 0o700)


@contextmanager
def replacing(path: Path, public: bool = False) -> Iterator[Path]:
    """Yields an empty file that becomes `path` only if the block finishes.

    What nulltest writes may hold a user's calls, so only its owner can read it, unless it is `public`.
    """
    make_folder(path.parent, public)
    temporary = path.with_name(f".{uuid.uuid4().hex[:8]}.{path.name}")
    temporary.touch(mode=0o666 if public else 0o600, exist_ok=False)
    try:
        yield temporary
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


def made_once(folder: Path, fill: Callable[[Path], None]) -> Path:
    """Unless it exists, `fill` gets an empty folder, which then takes its name. Other processes wait for that."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{folder}.lock"):
        if not folder.exists():
            staging = Path(f"{folder}.partial")
            shutil.rmtree(staging, ignore_errors=True)
            staging.mkdir()
            fill(staging)
            staging.rename(folder)
    return folder


def write_atomically(path: Path, content: str | bytes, public: bool = False) -> None:
    with replacing(path, public) as temporary, temporary.open("wb") as file:
        file.write(content.encode() if isinstance(content, str) else content)
        file.flush()
        os.fsync(file.fileno())
