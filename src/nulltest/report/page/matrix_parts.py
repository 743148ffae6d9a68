"""What only the matrix's page has: its charts, its clips, and the points that it folds away."""

from collections.abc import Mapping, Sequence

from nulltest.audio import opus
from nulltest.report.formatting import counted
from nulltest.report.matrix.answer import findings
from nulltest.report.page.charts import Charts
from nulltest.report.page.clips import Clips
from nulltest.report.page.parts import Parts
from nulltest.report.provenance import non_commercial_note
from nulltest.report.wording import not_run, rate_name
from nulltest.results.matrix.excerpt_archive import Entry
from nulltest.results.matrix.excerpt_choice import Choice, Place
from nulltest.results.matrix.summary import MatrixSummary

_SCRIPTS = ("spectrogram.js", "player.js", "map.js")
_MOST_FINDINGS, _MOST_ABSENT = 5, 2  # More of either would push the map off the first screen.


def matrix_parts(
    summary: MatrixSummary,
    choices: Mapping[Place, Choice],
    entries: Sequence[Entry],
    sounds: Mapping[str, bytes],
) -> Parts:
    """A private page has no choices, entries or sounds."""
    clips = Clips(summary, choices, entries)
    views = []
    for recognizer in summary.recognizers:
        charts = Charts(summary, recognizer.id)
        if grid := charts.map(clips.add):
            views.append(
                {
                    "suffix": f": {charts.stt}" if len(summary.recognizers) > 1 else "",
                    "baseline": charts.baseline,
                    "map": grid,
                    "uneven": charts.are_uneven(),
                    "forest": charts.forest(),
                    "kinds": charts.error_kinds(),
                    "snr": charts.against_snr(),
                    "costs": charts.against_cost(),
                }
            )
    data = {"cells": clips.cells, "clips": clips.clips, "unit": summary.unit, "rate": opus.RATE}
    variables = {
        "views": views,
        "rate": rate_name(summary.unit),
        "unit": summary.unit,
        "non_commercial": non_commercial_note(summary.conditions),
        "speechless": any(condition.speechless for condition in summary.conditions),
        "has_clips": bool(clips.clips),
        "kilobits": opus.SPEECH_BITRATE // 1000,
    }
    return Parts(
        variables,
        scripts=_SCRIPTS if views else (),
        data=data if views else None,
        sounds={name: sounds[name] for name in sorted(clips.sounds)},
        folded=_folded(summary),
    )


def _folded(summary: MatrixSummary) -> dict[str, list[str]]:
    """A winner is never folded away."""
    if not (bases := summary.scored_baselines):
        return {}
    found = findings(summary, bases[0].stt)
    others = [point for point, verdict in found if verdict != "better"]
    absent = not_run(each for each in summary.backends if each.status == "blocked")
    folded = {}
    if len(others) > _MOST_FINDINGS:
        which = "other enhancer" if len(others) < len(found) else "enhancer"
        folded[f"The verdict on each of the {counted(len(others), which)}"] = others
    if len(absent) > _MOST_ABSENT:
        folded[f"{counted(len(absent), 'enhancer')} could not be run"] = absent
    return folded
