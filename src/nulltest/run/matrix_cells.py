"""A set of the matrix's rows to a cell: totals, and the comparison with the baseline."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from nulltest.engines.registry import RAW
from nulltest.run.evidence import comparison_keys, final_latency
from nulltest.run.matrix_measures import counted_rows, means, place
from nulltest.scoring.frames import FrameCounts, frame_counts, frame_keys
from nulltest.scoring.verdicts import Comparison, compare
from nulltest.scoring.words import WordCounts, word_counts, word_keys

Row = Mapping[str, Any]
INVENTED_MARGIN = 1.0  # In words a minute.
_NO_COMPARISON = dict.fromkeys(
    ("werDelta", "werDeltaInterval", "verdict", "cause", "clusters", "moreAudioSeconds", "restsOnLoops")
)


def is_scored(row: Row) -> bool:
    return row["werRefWords"] is not None


class Tally:
    """The cells of some rows of a run: all of them, or one group's."""

    def __init__(self, run: Row, rows: Sequence[Row], cluster_by: str) -> None:
        self._run, self._cluster_by = run, cluster_by
        self._by_cell: dict[tuple[str, str, str], list[Row]] = defaultdict(list)
        for row in rows:
            self._by_cell[row["backend"], row["stt"], row["condition"]].append(row)

    def _rows(self, backend: str, stt: str, conditions: Sequence[Row]) -> list[Row]:
        return [row for condition in conditions for row in self._by_cell[backend, stt, condition["name"]]]

    def was_scored(self, backend: str, stt: str, conditions: Sequence[Row]) -> bool:
        return any(map(is_scored, self._rows(backend, stt, conditions)))

    def measured(self, backend: str, stt: str, conditions: Sequence[Row]) -> list[Row]:
        return counted_rows(self._rows(backend, stt, conditions), self._rows(RAW, stt, conditions))

    def cell(self, backend: Row, recognizer: Row, conditions: Sequence[Row], family: int) -> dict[str, Any]:
        rows = self._rows(backend["id"], recognizer["id"], conditions)
        scored = list(filter(is_scored, rows))
        failed = [row for row in rows if row["status"] != "ok"]
        if rows:
            status = "ok" if not failed else "partial" if len(failed) < len(rows) else "failed"
            reason = failed[0]["reason"] if failed else None
        elif all(condition.get("blocked") for condition in conditions):
            status, reason = "blocked", conditions[0]["blocked"]
        else:
            culprit = backend if backend["status"] != "ok" else recognizer
            status, reason = culprit["status"], culprit["reason"]
        detectors = {engine["id"]: _frames(rows, engine["id"]) for engine in self._run["detectors"]}
        counts = sum(map(word_counts, scored), WordCounts()) if scored else None
        speechless = all(condition.get("speechless") for condition in conditions)
        cell = {
            "status": status,
            "reason": reason,
            "clips": len(scored),
            "failedClips": len(failed),
            "loops": sum(row["loop"] for row in scored),
            **word_keys(counts),
            **_NO_COMPARISON,
            **final_latency([row["finalMs"] for row in rows if "finalMs" in row]),
            **next(iter(detectors.values()), {}),
            **({"detectors": detectors} if len(detectors) > 1 else {}),
        }
        if speechless:
            invented = counts and 60 * counts.insertions / sum(row["seconds"] for row in scored)
            cell |= {"inventedPerMinute": invented, "inventedDelta": None, "inventedDeltaInterval": None}
        if measured := self.measured(backend["id"], recognizer["id"], conditions):
            cell |= means(measured)
        for other in dict.fromkeys([self._run["baseline"], RAW]) if scored else ():
            if other == backend["id"]:
                continue
            baseline = [
                row for row in self._rows(other, recognizer["id"], conditions) if row["reference"] is not None
            ]
            judged = self._against(scored, baseline, other == RAW, max(family, 1), speechless)
            cell |= judged if other == self._run["baseline"] else {"againstRaw": judged}
        return cell

    def _against(
        self, rows: Sequence[Row], baseline: Sequence[Row], is_raw: bool, family: int, speechless: bool
    ) -> dict[str, Any]:
        """With no speech there are no words to divide by, so errors are counted against time.

        A merged row has a `control` where the raw row of its own run differs from the table's.
        """
        partners = {place(row): row for row in baseline}
        found = ((row, (is_raw and row.get("control")) or partners.get(place(row))) for row in rows)
        pairs = [(row, partner) for row, partner in found if partner and is_scored(partner)]
        margin = INVENTED_MARGIN if speechless else self._run["config"]["margin"] / 100

        def judged(some: Sequence[tuple[Row, Row]]) -> Comparison:
            totals: dict[str, list[float]] = defaultdict(lambda: [0, 0])
            for row, partner in some:
                total = totals[row[self._cluster_by]]
                total[0] += word_counts(row).errors - word_counts(partner).errors
                total[1] += row["seconds"] / 60 if speechless else row["werRefWords"]
            table = np.array([totals[name] for name in sorted(totals)], dtype=np.float64).reshape(-1, 2)
            return compare(table[:, 0], table[:, 1], family, margin, len(pairs) == len(baseline))

        comparison = judged(pairs)
        calm = [(row, partner) for row, partner in pairs if not (row["loop"] or partner["loop"])]
        rests = len(calm) < len(pairs) and judged(calm).verdict != comparison.verdict
        seconds = sum({row["id"]: row["seconds"] for row in rows}.values())
        return {
            **comparison_keys("invented" if speechless else "wer", comparison, seconds),
            "restsOnLoops": rests,
        }


def _frames(rows: Sequence[Row], detector: str) -> dict[str, Any]:
    counts = [counts for row in rows if (counts := frame_counts(row["detectors"].get(detector, {})))]
    return frame_keys(sum(counts, FrameCounts()) if counts else None)
