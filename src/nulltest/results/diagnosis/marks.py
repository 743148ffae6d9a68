"""The file of a listener's marks: as the page gets it, and as it comes back."""

import json
from collections.abc import Collection, Sequence
from pathlib import Path

import msgspec

from nulltest.base.errors import InputError
from nulltest.base.files import read_text
from nulltest.base.hashes import digest
from nulltest.results.diagnosis.records import CallRow, Marks, Setup, fair_order

MARKS_VERSION = 1
ENOUGH_MARKS = 40  # To settle a large difference.
_HASH_LENGTH = 16
_MOST_BYTES = 16 << 20
_SAVE_AGAIN = "Give the file that the report's page saves once you have marked its moments."


def blank_marks(calls: Sequence[CallRow], setups: Sequence[Setup], seed: int) -> Marks:
    return Marks(
        nulltest="marks",
        format_version=MARKS_VERSION,
        calls=_hash(sorted(call.audio for call in calls)),
        setups=list(setups),
        seed=seed,
        sample=_hash([moment.id for moment in fair_order(calls, seed)]),
        marks={},
    )


def read_marks(path: Path) -> Marks:
    try:
        plain = json.loads(read_text(path, _MOST_BYTES))
    except json.JSONDecodeError as error:
        raise InputError(f"{path}, line {error.lineno}: is not JSON ({error.msg}). {_SAVE_AGAIN}") from None
    except (ValueError, RecursionError):
        plain = None
    if not isinstance(plain, dict) or plain.get("nulltest") != "marks":
        raise InputError(f"{path}: is not a file of marks. {_SAVE_AGAIN}")
    if isinstance(version := plain.get("formatVersion"), int) and version > MARKS_VERSION:
        raise InputError(
            f"{path}: has format {version}, and this nulltest reads up to {MARKS_VERSION}. Upgrade it."
        )
    try:
        marks = msgspec.convert(plain, Marks, strict=False)
    except msgspec.ValidationError as error:
        raise InputError(
            f'{path}: was changed ({error}). A mark is "caller", "not the caller" or "cannot tell". '
            "Correct it, or save the file again from the page."
        ) from None
    if not marks.marks:
        raise InputError(f"{path}: holds no marks yet. {_SAVE_AGAIN}")
    return marks


def check_calls(path: Path, marks: Marks, audio: Collection[str]) -> None:
    """Marks are a fair sample only of the calls that they were drawn from, so any others are refused."""
    if marks.calls == _hash(sorted(audio)):
        return
    if {name.partition("@")[0] for name in marks.marks}.isdisjoint(audio):
        raise InputError(
            f"{path}: was marked on other calls: none of its moments is in this audio. Give the same "
            "--corpus, --channel and --agent-channel as when you marked, or mark these calls' page."
        )
    raise InputError(
        f"{path}: was marked on a different set of calls: some were added, removed or changed since. "
        "Give the same calls as when you marked, or run without --marks and mark the new page."
    )


def check_marks(
    path: Path, marks: Marks, calls: Sequence[CallRow], setups: Sequence[Setup], seed: int
) -> None:
    """Refuses marks that are not of these very disputes."""
    check_calls(path, marks, [call.audio for call in calls])
    expected = blank_marks(calls, setups, seed)
    if marks.sample != expected.sample and (failed := next((call for call in calls if call.failed), None)):
        raise InputError(f"{path}: cannot be used, as {failed.failed} failed on {failed.id}: {failed.reason}")
    if marks.setups != expected.setups and marks.sample != expected.sample:
        raise InputError(
            f"{path}: settles the disputes between {_named(marks.setups)}, and this run has "
            f"{_named(setups)}. Give the same --vad, --endpointer and --backend as when you marked."
        )
    if marks.seed != seed:
        raise InputError(f"{path}: its moments were drawn with --seed {marks.seed}. Give that seed.")
    if marks.sample != expected.sample:
        raise InputError(
            f"{path}: the set-ups now disagree at other moments, so an engine or its settings changed since "
            "you marked. Put those back, or run without --marks and mark the new page."
        )
    if strange := marks.marks.keys() - {moment.id for moment in fair_order(calls, seed)}:
        raise InputError(
            f"{path}: '{min(strange)[:60]}' is no disputed moment of these calls. Save the file again from the page."
        )


def _hash(names: Sequence[str]) -> str:
    return digest(names)[:_HASH_LENGTH]


def _named(setups: Sequence[Setup]) -> str:
    return " and ".join(f"{each.vad} ({each.backend}, {each.endpointer})" for each in setups)
