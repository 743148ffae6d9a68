"""What to tell a user whose two runs drew their clips from the standard corpus in different ways."""

from pathlib import Path

from nulltest.base.errors import InputError
from nulltest.results.records import Run


def check_drawn_alike(first_path: Path, first: Run, other_path: Path, other: Run) -> None:
    """The first run is the one to keep, as a baseline is."""
    ours, theirs = first.corpus, other.corpus
    if ours.name != theirs.name or ours.clips_a_condition == theirs.clips_a_condition:
        return
    same, same_path, spread_path = (
        (theirs, other_path, first_path) if ours.clips_a_condition else (ours, first_path, other_path)
    )
    speakers = same.speakers or 1
    sizes = f"--speakers {speakers} --clips {same.clips // speakers}"
    fixed = other if ours.clips_a_condition else first
    options = f"--suite {suite}" if (suite := fixed.config.get("suite")) else sizes
    with_them, without = f"with `{options}`", "without --suite, --speakers and --clips"
    keep, move = (without, with_them) if ours.clips_a_condition else (with_them, without)
    raise InputError(
        f"{first_path} and {other_path} are not runs of one test: {same_path} has the same {same.clips:,} clips in "
        f"every condition, and {spread_path} draws each condition's from across all the speakers. "
        f"To keep {first_path}, run {other_path} again {keep}. "
        f"Or record {first_path} again from its own commit, with this release of nulltest and {move}."
    )
