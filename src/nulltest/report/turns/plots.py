"""The turn benchmark's figure, drawn from its summary."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from nulltest.base.backends import RAW
from nulltest.report.plotting import COLOURS, DASHES, MARKERS, drawn, panels
from nulltest.report.turns.figures import Labels
from nulltest.results.turns.figures import TurnFigure
from nulltest.results.turns.setups import TurnCell
from nulltest.results.turns.summary import TurnSummary
from nulltest.results.turns.sweeps import Sweep

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

TITLE = "End-of-turn latency against cutoffs: each detector's best settings, and the presets on raw audio"
_MOST_PANELS = 20


def plots(summary: TurnSummary) -> Iterator[tuple[str, bytes]]:
    if any(each.curve for each in summary.sweep):
        yield "sweep", drawn(TITLE, lambda figure: _sweep(figure, summary))


def _sweep(figure: "Figure", summary: TurnSummary) -> None:
    assert summary.lead
    labels = Labels.of(summary, longest=40)
    conditions = list(dict.fromkeys(each.condition for each in summary.sweep))[:_MOST_PANELS]
    are_many = len(conditions) > 2
    all_axes = panels(figure, len(conditions), 3.2 if are_many else 7.5 / len(conditions), 3.4)
    for condition, axes in zip(conditions, all_axes, strict=True):
        for each in summary.sweep:
            if each.condition == condition and each.curve:
                _curve(axes, each, labels)
        for cell in summary.results:
            if (cell.backend, cell.vad, cell.condition) == (RAW, summary.lead.vad, condition):
                _preset(axes, cell, labels)
        title = condition[:40] if condition else "All conditions"
        axes.set(title=title, xlabel="Turns cut off (%)", xlim=(-2, 102), ylim=(0, 4150))
        axes.grid(alpha=0.3)
    figure.supylabel("Mean latency (ms), with failures as 4,000", fontsize=9)
    legend = {
        label: handle
        for axes in all_axes
        for handle, label in zip(*axes.get_legend_handles_labels(), strict=True)
    }
    figure.legend(
        legend.values(), legend.keys(), loc="outside lower center", ncols=4 if are_many else 3, frameon=False
    )


def _curve(axes: "Axes", sweep: Sweep, labels: Labels) -> None:
    cutoffs = [100 * share for share, _ in sweep.curve]
    waits = [wait for _, wait in sweep.curve]
    if sweep.vad is None:
        axes.plot(cutoffs, waits, color="black", linewidth=2.2, label="Ideal detector")
        return
    axes.plot(
        cutoffs,
        waits,
        color=COLOURS[list(labels.backends).index(sweep.backend) % 6],
        linestyle=DASHES[list(labels.detectors).index(sweep.vad) % len(DASHES)],
        linewidth=1.2,
        label=f"{labels.detectors[sweep.vad]}, {labels.backends[sweep.backend]}",
    )


def _preset(axes: "Axes", cell: TurnCell, labels: Labels) -> None:
    cutoffs = cell.figures[TurnFigure.CUTOFFS_PER_TURN].value
    if cutoffs is None or cell.wait_with_failures_ms is None:
        return
    marker = MARKERS[list(labels.endpointers).index(cell.endpointer) % len(MARKERS)]
    name = f"{labels.detectors[cell.vad]}: {labels.endpointers[cell.endpointer]}"
    axes.plot(100 * cutoffs, cell.wait_with_failures_ms, marker, color="black", fillstyle="none", label=name)
