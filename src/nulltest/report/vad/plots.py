"""The detector benchmark's figures, drawn from its summary."""

import functools
import textwrap
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, TypeAlias

from nulltest.report.plotting import COLOURS, DASHES, MARKERS, drawn, panels
from nulltest.report.vad.arms import Arms, auc_of, with_auc
from nulltest.results.vad.records import ArmResult, VadSummary

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Drawing: TypeAlias = Callable[["Figure", Arms], None]

_TITLE_LETTERS = 26  # A longer line would run into the next panel's title.


def figures_of(summary: VadSummary) -> dict[str, tuple[str, Drawing]]:
    """The figures that this run has the data for, each with its title."""
    arms = Arms(summary)
    first = with_auc(arms.at(arms.windows[0]))
    if not first:
        return {}
    mixed = {"family", "snr"} <= first[0].strata.keys()
    figures: list[tuple[str, str, Drawing, object]] = [
        ("windows", "Pooled AUC by window, with 95% intervals", _windows, arms.windows[1:]),
        ("files", "AUC of each file, with the pooled AUC over it", _files, True),
        ("roc", "Pooled ROC curves", _roc, True),
        ("noise", "AUC by noise family and SNR", _noise, mixed),
        ("harmonicity", "AUC against the noise's harmonicity", _harmonicity, first[0].harmonicity),
    ]
    return {name: (title, draw) for name, title, draw, wanted in figures if wanted}


def plots(summary: VadSummary) -> Iterator[tuple[str, bytes]]:
    """Each figure's name and its PNG file."""
    arms = Arms(summary, longest_label=40)
    for name, (title, draw) in figures_of(summary).items():
        yield name, drawn(title, functools.partial(_with_arms, draw, arms))


def _with_arms(draw: Drawing, arms: Arms, figure: "Figure") -> None:
    draw(figure, arms)


def _style(arms: Arms, result: ArmResult) -> dict[str, Any]:
    index = list(arms.series).index((result.arm.vad, result.arm.backend))
    return {
        "color": COLOURS[index % len(COLOURS)],
        "marker": MARKERS[index % len(MARKERS)],
        "linestyle": DASHES[index % len(DASHES)],
    }


def _windows(figure: "Figure", arms: Arms) -> None:
    (axes,) = panels(figure, 1, 7.5, 4)
    series = [results for each in arms.series.values() if (results := with_auc(each))]
    step = (arms.windows[-1] - arms.windows[0]) / 150
    for index, results in enumerate(series):
        style = _style(arms, results[0])
        aucs = list(map(auc_of, results))
        # Set a little apart, so that the intervals do not hide one another.
        places = [result.arm.window_ms + step * (index - (len(series) - 1) / 2) for result in results]
        axes.plot(places, aucs, label=arms.name(results[0].arm), markersize=5, **style)
        ends = (result.auc_interval or (result.auc, result.auc) for result in results)
        axes.vlines(places, *zip(*ends, strict=True), color=style["color"], linewidth=1)
    axes.set(xlabel="Window (ms)", ylabel="AUC", xticks=arms.windows)
    axes.grid(axis="y", alpha=0.3)
    figure.legend(loc="outside right center", frameon=False)


def _files(figure: "Figure", arms: Arms) -> None:
    for axes, series in zip(panels(figure, len(arms.series), 2.5, 2.8), arms.series.values(), strict=True):
        first = series[0]
        results = [result for result in series if result.file_auc.files]
        boxes = list(map(_box, results))
        colour = {"color": _style(arms, first)["color"]}
        if boxes:
            axes.bxp(boxes, widths=0.5, boxprops=colour, medianprops=colour, flierprops={"marker": "."})
        axes.plot(range(1, len(results) + 1), list(map(auc_of, results)), "kD--", markersize=4)
        axes.set(title=textwrap.fill(arms.name(first.arm), _TITLE_LETTERS), xlabel="Window (ms)")
        axes.grid(axis="y", alpha=0.3)
    figure.supylabel("AUC")
    figure.supxlabel("Boxes: quartiles. Whiskers: 5th and 95th percentiles. Dots: extremes.", fontsize=8)


def _box(result: ArmResult) -> dict[str, Any]:
    """Under Matplotlib's names."""
    aucs = result.file_auc
    return {
        "label": f"{result.arm.window_ms:g}",
        "whislo": aucs.p5,
        "q1": aucs.p25,
        "med": aucs.median,
        "q3": aucs.p75,
        "whishi": aucs.p95,
        "fliers": [aucs.min, aucs.max],
    }


def _roc(figure: "Figure", arms: Arms) -> None:
    for axes, window in zip(panels(figure, len(arms.windows), 3.7, 3.7), arms.windows, strict=True):
        for result in with_auc(arms.at(window)):
            style = _style(arms, result)
            style["marker"] = "o" if len(result.roc) <= 3 else None
            label = f"{arms.name(result.arm)} ({result.auc:.3f})"
            axes.plot(*zip(*result.roc, strict=True), label=label, markersize=4, **style)
        axes.plot([0, 1], [0, 1], color="0.85", linewidth=1, zorder=0)
        axes.set(title=f"{window:g} ms", xlabel="False-alarm rate", xlim=(0, 1), ylim=(0, 1.01))
        axes.legend(loc="lower right", fontsize=7, frameon=False)
    figure.supylabel("Hit rate")


def _noise(figure: "Figure", arms: Arms) -> None:
    results = with_auc(arms.at(arms.windows[0]))
    style = "single" if any(cell.groups.get("style") == "single" for cell in results[0].cells) else None
    tables = [_aucs_by_noise(result, style) for result in results]
    families = sorted({family for aucs in tables for family, _ in aucs})
    snrs = sorted({snr for aucs in tables for _, snr in aucs})
    for axes, result, aucs in zip(panels(figure, len(results), 2.7, 3), results, tables, strict=True):
        grid = [[aucs.get((family, snr), float("nan")) for snr in snrs] for family in families]
        axes.imshow(grid, cmap="cividis", vmin=0.5, vmax=1, aspect="auto")
        for (family, snr), auc in aucs.items():
            text = f"{auc:.2f}".removeprefix("0")
            colour = "black" if auc > 0.77 else "white"
            axes.text(
                snrs.index(snr), families.index(family), text, ha="center", va="center", color=colour, size=8
            )
        axes.set_xticks(range(len(snrs)), map(str, snrs))
        axes.set_yticks(range(len(families)), families)
        axes.set(title=textwrap.fill(arms.name(result.arm), _TITLE_LETTERS))
    figure.supxlabel(
        f"SNR (dB). Frames of {arms.windows[0]:g} ms{', single utterances' if style else ''}.", size=9
    )


def _aucs_by_noise(result: ArmResult, style: str | None) -> dict[tuple[str, int], float]:
    """By family and SNR. Of cells that differ only in their condition, the first."""
    return {
        (str(cell.groups["family"]), int(snr)): cell.auc
        for cell in reversed(result.cells)
        if cell.groups.get("style") == style and cell.auc is not None and (snr := cell.groups["snr"])
    }


def _harmonicity(figure: "Figure", arms: Arms) -> None:
    (axes,) = panels(figure, 1, 8, 4.4)
    noises = {noise.name: noise.harmonicity for noise in arms.summary.noises if noise.harmonicity}
    for result in arms.at(arms.windows[0]):
        aucs = {each.groups["family"]: each.auc for each in with_auc(result.strata.get("family", []))}
        points = [(harmonicity, aucs[name]) for name, harmonicity in noises.items() if name in aucs]
        if result.harmonicity:
            label = f"{arms.name(result.arm)} (Spearman {result.harmonicity.spearman:+.2f})"
            style = _style(arms, result)
            axes.plot(*zip(*sorted(points), strict=True), label=label, linewidth=0.6, markersize=5, **style)
    axes.set(xlabel="Harmonicity of the noise", ylabel=f"AUC at {arms.windows[0]:g} ms")
    left, right = axes.get_xlim()
    ticks: dict[float, str] = {}
    for name in sorted(noises, key=noises.__getitem__):  # Names that would overlap share a tick.
        near = (place for place in ticks if noises[name] - place < (right - left) / 50)
        place = next(near, noises[name])
        ticks[place] = f"{ticks[place]}, {name}" if place in ticks else name
    axes.secondary_xaxis("top").set_xticks(list(ticks), list(ticks.values()), rotation=90, size=7)
    axes.grid(axis="y", alpha=0.3)
    figure.legend(loc="outside right center", frameon=False)
