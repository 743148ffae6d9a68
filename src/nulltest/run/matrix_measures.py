"""The signal measures in a summary: their means, their changes, and how well they foretell word errors."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np

from nulltest.engines.registry import RAW
from nulltest.run.evidence import cluster_key
from nulltest.scoring.correlation import centred_ranks, correlation, with_interval
from nulltest.scoring.signals import LIMIT_DB, MEASURES
from nulltest.scoring.verdicts import compare_means
from nulltest.scoring.words import word_counts

Row = Mapping[str, Any]
JUDGED = ("siSdrDb", "stoi", "pesq")
# Raw has neither artifacts nor a residual, so these have no change. Each has the sign that makes more better.
_OF_THE_ARM_ALONE = {"sarDb": 1, "residualDb": -1}
PHASE_BOUND = ("siSdrDb", "residualDb")  # These count any filter as damage.
_FILTERED_DB, _STILL_INTELLIGIBLE = 6, 0.05
_MOST_GROUPS = 30  # Of clusters, for the jackknife of a correlation.


def place(row: Row) -> tuple[str, str]:
    return row["id"], row["condition"]


def _is_clean(raw: Row) -> bool:
    return bool((raw.get("siSdrDb") or 0) >= LIMIT_DB)


def counted_rows(rows: Sequence[Row], raw: Sequence[Row]) -> list[Row]:
    """An input that is the clean speech has no finite SI-SDR. It counts only where there is no other."""
    clean, measured = {place(row) for row in raw if _is_clean(row)}, [row for row in rows if "stoi" in row]
    return [row for row in measured if place(row) not in clean] or measured


def means(rows: Sequence[Row]) -> dict[str, Any]:
    known = {name: [row[name] for row in rows if row[name] is not None] for name in MEASURES}
    return {name: round(float(np.mean(values)), 4) if values else None for name, values in known.items()}


def filters_speech(cell: Row, raw: Row) -> bool:
    """SDR forgives a filter and SI-SDR does not. So a wider gap than raw's shows one, if the speech is still there."""
    if any(each.get(key) is None for each in (cell, raw) for key in ("sdrDb", "stoi")):
        return False
    gap = cell["sdrDb"] - cell["siSdrDb"] - (raw["sdrDb"] - raw["siSdrDb"])
    return bool(gap > _FILTERED_DB and cell["stoi"] > raw["stoi"] - _STILL_INTELLIGIBLE)


def changes(rows: Sequence[Row], baseline: Sequence[Row], family: int) -> dict[str, Any]:
    found = {}
    for name in JUDGED:
        partners = {place(row): row[name] for row in baseline if row[name] is not None}
        pairs = [
            (row, partners[place(row)]) for row in rows if row[name] is not None and place(row) in partners
        ]
        if not pairs or any(before >= LIMIT_DB for _, before in pairs):  # There is no change from infinity.
            continue
        cluster_by = cluster_key([row for row, _ in pairs])
        _, clusters = np.unique([row[cluster_by] for row, _ in pairs], return_inverse=True)
        losses = np.bincount(clusters, [before - row[name] for row, before in pairs]).astype(float)
        judged = compare_means(
            losses, np.bincount(clusters).astype(float), family * len(JUDGED), len(pairs) == len(partners)
        )
        found[name] = {
            "delta": 0.0 - (judged.delta or 0),
            "interval": judged.interval and [0.0 - end for end in reversed(judged.interval)],
            "verdict": judged.verdict,
            "clusteredBy": cluster_by,
        }
    return found


def predictors(rows: Sequence[Row], cluster_by: str, filtering: Collection[str] = ()) -> list[dict[str, Any]]:
    """For each recognizer and measure, the rank correlation of a gain in the measure with a fall in WER from raw."""
    scored = [row for row in rows if "stoi" in row and row["werRefWords"]]
    raw = {(*place(row), row["stt"]): row for row in scored if row["backend"] == RAW and not _is_clean(row)}
    by_recognizer = defaultdict(list)
    for row in scored:
        partner = raw.get((*place(row), row["stt"]))
        changed = row["residualDb"] is not None and row["residualDb"] > -LIMIT_DB
        if partner and changed and row.get("control", partner)["werRefWords"]:
            by_recognizer[row["stt"]].append((row, partner))
    found = (
        {"stt": stt, "measure": name, **_predictor(name, known, cluster_by)}
        for stt, pairs in by_recognizer.items()
        for name in MEASURES
        if (
            known := [
                (row, partner)
                for row, partner in pairs
                if None not in (row[name], partner[name])
                and not (name in PHASE_BOUND and row["backend"] in filtering)
            ]
        )
    )
    return [each for each in found if each["clipCorrelation"] is not None]


def _predictor(name: str, pairs: Sequence[tuple[Row, Row]], cluster_by: str) -> dict[str, Any]:
    sign = _OF_THE_ARM_ALONE.get(name)
    gain, saved, words = np.array(
        [
            (
                sign * row[name] if sign else row[name] - raw[name],
                word_counts(row.get("control", raw)).errors - word_counts(row).errors,
                row["werRefWords"],
            )
            for row, raw in pairs
        ],
        dtype=np.float64,
    ).T
    cell = np.unique([f"{row['backend']}\n{row['condition']}" for row, _ in pairs], return_inverse=True)[1]
    group = np.unique([row[cluster_by] for row, _ in pairs], return_inverse=True)[1] % _MOST_GROUPS
    gain_ranks, fall_ranks = centred_ranks(gain), centred_ranks(saved / words)

    def by_cell(without: int | None) -> tuple[Any, Any]:
        kept = group != without
        clips, gains, errors, total = (np.bincount(cell, each * kept) for each in (1, gain, saved, words))
        return gains[clips > 0] / clips[clips > 0], errors[clips > 0] / total[clips > 0]

    groups, family = int(group.max()) + 1, 2 * len(MEASURES)
    of_cells = with_interval(lambda n: correlation(*map(centred_ranks, by_cell(n))), groups, family)
    of_clips = with_interval(
        lambda n: correlation(gain_ranks[group != n], fall_ranks[group != n]), groups, family
    )
    gains, falls = by_cell(None)
    return {
        "cells": len(gains),
        "cellCorrelation": of_cells[0],
        "cellInterval": of_cells[1],
        "clips": len(pairs),
        "clipCorrelation": of_clips[0],
        "clipInterval": of_clips[1],
        "cellsImproved": None if sign else int(np.count_nonzero(gains > 0)),
        "cellsImprovedWithFewerErrors": None if sign else int(np.count_nonzero((gains > 0) & (falls > 0))),
    }
