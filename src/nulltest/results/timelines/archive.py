"""The timelines in a run's folder."""

from pathlib import Path

from nulltest.results import folder
from nulltest.results.excerpt_zip import unpack
from nulltest.results.timelines.records import Timelines

ARCHIVE = f"{folder.EXCERPTS}/calls.zip"


def read_timelines(run_folder: Path) -> tuple[Timelines, dict[str, bytes]] | None:
    """With the sounds by name. None for a run that kept none."""
    path = run_folder / ARCHIVE
    return unpack(path, Timelines) if path.exists() else None
