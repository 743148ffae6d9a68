"""A summary less whatever could quote a call or name a caller, a clip or a place on the user's disk."""

import itertools
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

Record = Mapping[str, Any]
WITHHELD = "The reason is left out of a private report."
_ENGINES = ("backends", "recognizers", "detectors", "turnModels", "endpointers")
_REASONS = ("reason", "blocked")
# An id such as gtcrn:/home/me/weights.onnx, from its variant or its start up to the last folder.
_FOLDERS = re.compile(r"^((?:[\w-]{2,}:)?).*[/\\](?=.)")
_EXAMPLE = re.compile(r"(,? such as |\. The first is ).*", re.S)
_FAULT = re.compile(r"(?<=It could not be timed): .*", re.S)
_FILE = re.compile(r"[/\\]|\.[^\W\d]")


def without_private(summary: Record, rows: Sequence[Record]) -> dict[str, Any]:
    """Every figure stays. An engine's error may quote anything, so no reason does."""
    engines = [engine for kind in _ENGINES for engine in summary.get(kind, [])]
    kept: dict[str, Any] = _scrubbed(summary, _short_names(engine["id"] for engine in engines))
    corpus = kept["corpus"]
    if corpus["license"] is None:
        notes = (_EXAMPLE.sub(".", note) for note in corpus["notes"])
        corpus["notes"] = [
            note if not _FILE.search(note) else "A note on a file is left out." for note in notes
        ]
        corpus["notes"] = list(dict.fromkeys(corpus["notes"]))
        corpus["name"] = "private recordings"
    for holder in (*kept["conditions"], *kept.get("noises", [])):
        for sound in holder["sounds"]:
            sound["name"] = sound["name"] if sound["license"] else "private sounds"
    if "warnings" in kept:
        ids = sorted({row["id"] for row in rows}, key=len, reverse=True)
        kept["warnings"] = [_without_examples(warning, ids) for warning in kept["warnings"]]
    if kept.get("disagreement"):
        kept["disagreement"]["clips"] = []
    for _, cells in itertools.groupby(sorted(kept.get("groups", []), key=_column), _column):
        numbers: dict[str, int] = {}
        for cell in cells:
            cell["value"] = f"no. {numbers.setdefault(cell['value'], len(numbers) + 1)}"
    return kept


def _column(cell: Record) -> str:
    return str(cell["column"])


def _short_names(ids: Iterable[str]) -> dict[str, str]:
    """For the ids that hold a path. They stay distinct, as figures are looked up by them."""
    ids = list(dict.fromkeys(ids))
    short: dict[str, str] = {}
    for name in filter(_FOLDERS.match, ids):
        wanted = _FOLDERS.sub(r"\1…/", name)
        variants = itertools.chain([wanted], (f"{wanted} ({count})" for count in itertools.count(2)))
        short[name] = next(each for each in variants if each not in (*ids, *short.values()))
    return short


def _scrubbed(summary: Record, names: Mapping[str, str]) -> Any:
    pattern = re.compile("|".join(map(re.escape, sorted(names, key=len, reverse=True))))

    def scrub(value: Any, key: object = None) -> Any:
        if key == "reasons":
            return [WITHHELD]
        if isinstance(value, Mapping):
            return {scrub(name): scrub(item, name) for name, item in value.items()}
        if isinstance(value, list | tuple):
            return [scrub(item) for item in value]
        if not isinstance(value, str):
            return value
        if key in _REASONS:
            return WITHHELD
        if key == "caveat":
            value = _FAULT.sub(".", value)
        value = pattern.sub(lambda found: names[found[0]], value) if names else value
        # The label of a mix holds its id less the share.
        return (
            _FOLDERS.sub(r"\1…/", value) if key == "label" and re.match(r"[\w-]+:\S*[/\\]", value) else value
        )

    return scrub(summary)


def _without_examples(warning: str, ids: Sequence[str]) -> str:
    """The advice after a known example stays. After any other, nothing does."""
    warning = re.sub(r" such as (\[[^\[\]]*\]|<[^<>]*>)(?=,)", "", warning)
    if example := next((name for name in ids if f", such as {name}. " in warning), None):
        warning = warning.replace(f", such as {example}. ", ". ")
    return _EXAMPLE.sub(".", warning)
