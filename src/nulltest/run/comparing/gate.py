"""The gate's decision: paired verdicts between two runs, and whether the second may pass."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from nulltest.base.errors import InputError
from nulltest.base.languages import ENGLISH
from nulltest.run import folder
from nulltest.run.comparing.evidence import Results, Turns, Words, turn_scopes, word_scopes
from nulltest.run.comparing.gaps import gaps, unpaired
from nulltest.run.comparing.likeness import cautions, changed_engines, check_alike, check_rows_alike
from nulltest.run.comparing.margins import Asked, Margin, margins_for, read_margins
from nulltest.run.comparing.pairing import Pairing, read_pairing
from nulltest.run.comparing.sides import Arm, Row, Side, read_side
from nulltest.run.evidence import cluster_key
from nulltest.run.stored import unchanged
from nulltest.scoring.text import find_normalizer

REGRESSION, NOT_SHOWN = "regression", "not shown"


def compare_runs(
    baseline: str | os.PathLike[str],
    candidate: str | os.PathLike[str],
    *,
    pair: str | Sequence[str] = (),
    ignore: str | Sequence[str] = (),
    no_worse_than: float | str | Sequence[float | str] | None = None,
) -> dict[str, Any]:
    """Compares two folders of `nulltest run` or of `nulltest turns`. No engine runs.

    The options are those of `nulltest compare`, and the result is what its `--format json` prints:
    `passed` is the answer. Raises InputError.
    """
    asked = read_margins(_texts(no_worse_than))
    old, new = read_side(Path(baseline)), read_side(Path(candidate))
    with unchanged([old.path, new.path]):
        check_alike(old, new)
        result = compare_sides(old, new, read_pairing(old, new, _texts(pair), _texts(ignore)), asked)
        folder.to_json(result)  # Raises on a NaN from a damaged row, which no comparison would find worse.
    return result


def compare_sides(old: Side, new: Side, pairing: Pairing, asked: Sequence[Asked]) -> dict[str, Any]:
    arms = [
        (arm, partner)
        for arm in pairing.kept(old.arms)
        for partner in pairing.partners(arm)
        if partner in new.arms
    ]
    check_rows_alike(old, new, arms)
    scopes = [(pair, scope, scope.changed()) for pair in arms for scope in _scopes(old, new, *pair)]
    # A figure that is the same on every clip cannot give a false finding, so it is in no family.
    families = {"pooled": 0, "cells": 0}
    for _, scope, changed in scopes:
        families[_family(scope)] += len(changed)
    cluster_by = cluster_key([row for row in old.inputs.values() if row.get("reference", "") is not None])
    results: list[dict[str, Any]] = [
        {"arm": arm.record(), "pairedWith": partner.record(), "condition": scope.condition, "figure": figure}
        | found
        | {"changed": figure in changed}
        for (arm, partner), scope, changed in scopes
        for figure, found in _judged(scope, changed, cluster_by, families[_family(scope)]).items()
    ]
    missing = gaps(old, new, pairing)
    if not results and not missing:
        raise InputError(
            f"{old.path} and {new.path} have nothing to compare: no pair of arms has reference words or turns. "
            + ("Ignore fewer engines." if pairing.ignored else "Give the corpus transcripts, and run again.")
        )
    config = old.run["config"]
    margins = margins_for(asked, dict.fromkeys(each["figure"] for each in results), config["margin"] / 100)
    results = [each | {"failure": failure(each, margins.get(each["figure"]))} for each in results]
    return {
        "formatVersion": folder.FORMAT_VERSION,
        "study": "compare",
        "compared": old.run["study"],
        "passed": not missing and not any(each["failure"] for each in results),
        "baseline": _described(old),
        "candidate": _described(new),
        "unit": find_normalizer(old.run.get("language", ENGLISH), config.get("normalizer", "default")).unit,
        "clusteredBy": cluster_by,
        "clusters": len(
            {row[cluster_by] for row in old.inputs.values() if row.get("reference", "") is not None}
        ),
        "families": families,
        "margins": {figure: margin.size for figure, margin in margins.items()} if asked else None,
        "gaps": missing,
        "unpaired": unpaired(old, new, pairing),
        "changedEngines": list(changed_engines(old, new, pairing)),
        "warnings": list(cautions(old, new, arms)),
        "results": results,
    }


def failure(result: Row, margin: Margin | None) -> str | None:
    """A single condition has too little audio to show a margin, so it fails only if it is worse."""
    ends = result["deltaInterval"]
    if margin and ends and ends[1] < margin.size:
        return None
    # A margin may be narrower than the tie.
    if result["verdict"] == "worse" or (margin and ends and ends[0] > margin.size):
        return REGRESSION
    return NOT_SHOWN if margin and margin.must_be_shown and result["condition"] is None else None


def _scopes(old: Side, new: Side, arm: Arm, partner: Arm) -> Iterator[Words | Turns]:
    rows = old.arms[arm], new.arms[partner]
    if arm.stt is None:
        return turn_scopes(*rows)
    # A pipeline hears only a part of each stream, so its invented words have no time to be divided by.
    speechless = {
        each["name"] for each in old.run["conditions"] if each.get("speechless") and not arm.pipeline
    }
    return word_scopes(*rows, speechless, old.run["config"]["margin"])


def _judged(scope: Words | Turns, changed: set[str], cluster_by: str, family: int) -> Results:
    """Unchanged figures stand alone, so that a change to one arm cannot fail another."""
    family = family if changed else 1
    found = scope.judged(cluster_by, family)
    if family == 1 or found.keys() <= changed:
        return found
    return scope.judged(cluster_by, 1) | {figure: found[figure] for figure in found if figure in changed}


def _family(scope: Words | Turns) -> str:
    return "pooled" if scope.condition is None else "cells"


def _described(side: Side) -> dict[str, Any]:
    return {"path": str(side.path), **{key: side.run[key] for key in ("created", "hardware", "versions")}}


def _texts(given: object) -> list[str]:
    if given is None:
        return []
    return list(map(str, given if isinstance(given, Sequence) and not isinstance(given, str) else [given]))
