"""What opens behind each cell of the map: its figures, and the clips that carry them."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import Any

from nulltest.base.backends import RAW
from nulltest.report.formatting import counted, number, percent
from nulltest.report.matrix.answer import finding
from nulltest.report.wording import rate_name
from nulltest.results.matrix.cells import Cell
from nulltest.results.matrix.excerpt_archive import Entry
from nulltest.results.matrix.excerpt_choice import Choice, Pair, Place
from nulltest.results.matrix.records import MatrixRow
from nulltest.results.matrix.summary import MatrixSummary
from nulltest.results.word_errors import total_counts
from nulltest.scoring.signals import RESIDUAL
from nulltest.scoring.text import find_normalizer
from nulltest.scoring.words import Alignment, align, align_hypotheses

_MOST_WORDS = 150  # Of a diff. A call's whole transcript, in every cell, would fill the page.
_CONTEXT = 10


class Clips:
    """Gathers the data that the page's script reads. A clip is stored once, whichever cells show it."""

    def __init__(
        self, summary: MatrixSummary, choices: Mapping[Place, Choice], entries: Sequence[Entry]
    ) -> None:
        self._summary = summary
        self._normalizer = find_normalizer(summary.language, summary.normalizer)
        self._choices = choices
        self._labels = {engine.id: engine.label for engine in (*summary.detectors, *summary.backends)}
        self._entries = {_where(entry): entry for entry in entries}
        self._indices: dict[tuple[str, ...], int] = {}
        self.cells: list[dict[str, Any]] = []
        self.clips: list[dict[str, Any]] = []
        self.sounds: set[str] = set()

    def add(self, cell: Cell) -> int:
        """Returns the cell's place in `cells`."""
        condition = cell.condition
        choice = self._choices.get(Place(cell.stt, cell.backend, condition))
        where = "over all conditions" if condition is None else f"in {condition}"
        self.cells.append(
            {
                "title": f"{self._labels[cell.backend]} {where}",
                "facts": self._facts(cell),
                "choice": choice and self._how_chosen(choice),
                "clips": [self._clip(pair) for pair in choice.carriers] if choice else [],
            }
        )
        return len(self.cells) - 1

    def _facts(self, cell: Cell) -> list[str]:
        summary = self._summary
        facts = []
        if cell.verdict:
            facts.append(f"Against {self._labels[summary.baseline]}: {finding(cell, summary)}")
        if cell.clips:
            rate = "" if cell.wer is None else f"{rate_name(summary.unit)} {percent(cell.wer)}%: "
            facts.append(
                f"{rate}{cell.wer_substitutions:,} substituted, {cell.wer_deletions:,} deleted and "
                f"{cell.wer_insertions:,} inserted, in {counted(cell.wer_ref_words or 0, summary.unit)} of "
                f"{counted(cell.clips, 'clip')}, with {cell.stt}."
                + (f" The recognizer looped on {cell.loops:,}." if cell.loops else "")
                + (
                    f" Judged with loops cut short: {percent(cell.judged_wer)}%."
                    if cell.loops and rate
                    else ""
                )
            )
        elif cell.ran:
            facts.append("No clip here has a transcript, so there is no verdict.")
        if cell.reason:
            facts.append(f"{'Not run' if cell.status == 'blocked' else 'Failed'}: {cell.reason}")
        return facts

    def _how_chosen(self, choice: Choice) -> str:
        baseline = self._labels[self._summary.baseline]
        signs = Counter((pair.change > 0) - (pair.change < 0) for pair in choice.pairs)
        if choice.pairs[0].row.reference is None:
            said = f"The transcript differs from that of {baseline} on {signs[1]:,} of "
            said += f"{counted(len(choice.pairs), 'clip')}. A difference may be a repair or a new error."
        else:
            said = f"Clips with more errors than {baseline}: {signs[1]:,}. With fewer: {signs[-1]:,}. "
            said += f"With as many: {signs[0]:,}."
        return f"{said} Below are the extremes, not typical clips." if signs[0] < len(choice.pairs) else said

    def _clip(self, pair: Pair) -> int:
        row = pair.row
        key = (*_where(row), row.stt)
        if key not in self._indices:
            self._indices[key] = len(self.clips)
            if row.reference is None:
                change = counted(pair.change, "edit")
            else:
                change = f"{pair.change:+,} error{'' if abs(pair.change) == 1 else 's'}"
            self.clips.append(
                {
                    "id": row.id,
                    "condition": row.condition,
                    "seconds": row.seconds,
                    "change": change,
                    "diffs": self._diffs(pair),
                    "audio": self._audio(row),
                }
            )
        return self._indices[key]

    def _diffs(self, pair: Pair) -> list[dict[str, Any]]:
        baseline, label = (self._labels[name] for name in (self._summary.baseline, pair.row.backend))
        if pair.row.reference is None:
            alignment = align_hypotheses(
                pair.partner.hypothesis or "", pair.row.hypothesis or "", self._normalizer
            )
            return [{"label": label, "counts": f"against {baseline}", **self._diff(alignment)}]
        diffs = []
        for name, row in ((baseline, pair.partner), (label, pair.row)):
            said = f"{counted(row.errors(), 'error')} in {counted(row.words(), self._summary.unit)}"
            alignment = align(row.reference or "", row.hypothesis or "", self._normalizer)
            # Words are shown only if they give the stored counts, which emptied text does not.
            diff = self._diff(alignment) if alignment.counts == total_counts([row]) else {}
            diffs.append({"label": name, "counts": f"{said}, looped" if row.loop else said, **diff})
        return diffs

    def _diff(self, alignment: Alignment) -> dict[str, Any]:
        """Each of `words` is text that both have, or what was said and what was heard in its place."""
        space = " " if self._summary.unit == "word" else ""
        steps = alignment.steps()
        first_edit = next((index for index, step in enumerate(steps) if not step.agrees), 0)
        start = max(0, min(first_edit - _CONTEXT, len(steps) - _MOST_WORDS))
        words: list[str | list[str]] = []
        for agrees, group in groupby(steps[start : start + _MOST_WORDS], lambda step: step.agrees):
            stretch = list(group)
            said = space.join(step.said for step in stretch if step.said)
            heard = space.join(step.heard for step in stretch if step.heard)
            words.append(said if agrees else [said, heard])
        return {"words": words, "leftOut": [start, max(0, len(steps) - start - _MOST_WORDS)]}

    def _audio(self, row: MatrixRow) -> dict[str, Any] | None:
        if (entry := self._entries.get(_where(row))) is None:
            return None
        trace = entry.trace
        scores = trace.scores if trace else {}
        arms = [
            arm for arm in dict.fromkeys([RAW, self._summary.baseline, row.backend]) if arm in entry.sounds
        ]
        tracks = [
            {"label": self._labels[arm], "sound": entry.sounds[arm], "scores": scores.get(arm)}
            for arm in arms
        ]
        self.sounds |= {entry.sounds[arm] for arm in arms}
        if entry.residual:
            about = f"{self._labels[row.backend]} minus raw"
            if (level := row.measure(RESIDUAL)) is not None:
                about += f", {number(level, '+.1f')} dB over the clip"
            tracks.append({"label": "Null residual", "about": about, "sound": entry.residual})
            self.sounds.add(entry.residual)
        return {
            "start": entry.start,
            "seconds": entry.seconds,
            "speech": entry.speech,
            "scored": entry.scored,
            "tracks": tracks,
            "unchanged": not entry.residual and row.backend != RAW,
            "trace": trace
            and {
                "label": self._labels.get(trace.vad, trace.vad),
                "blockSeconds": trace.block_seconds,
                "offset": trace.offset,
            },
        }


def _where(record: MatrixRow | Entry) -> tuple[str, ...]:
    return record.id, record.condition, record.backend, record.input_sha256
