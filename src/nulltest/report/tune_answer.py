"""The tuner's answer in plain words."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from nulltest.engines.registry import RAW
from nulltest.report.markup import counted, interval, listed, number, percent
from nulltest.report.wording import not_run, rate_name, why_undecided
from nulltest.scoring.verdicts import MIN_CLUSTERS

Record = Mapping[str, Any]
Quote = Callable[[object], str]
BUDGETS = {"rtf": "RTF", "latencyMs": "mean latency", "cutoffs": "cutoffs"}
_MISSES = {
    "cutoffs": "keeps both the latency and the cutoffs within budget. This one keeps the latency",
    "latency": "keeps the latency within budget. This one is the quickest",
    "turns": "even ends most turns. This one has the fewest faults",
}


def amount(budget: str, value: float | None) -> str:
    if budget == "cutoffs":
        return f"{percent(value)}%"
    return number(value, ".3g") if budget == "rtf" else f"{number(value, ',.0f')} ms"


def chosen(feed: Record, half: str) -> Record | None:
    return next((each for each in feed[half] if each["backend"] == feed["backend"]), None)


def answer(summary: Record, quote: Quote = str) -> tuple[str, list[str]]:
    passed, heard = ((summary[role] or {}).get("backend", RAW) for role in ("recognizer", "detector"))
    if passed == heard == RAW:
        headline = "Use raw audio: no enhancer was shown to be better."
    else:
        passed, heard = ("raw audio" if name == RAW else quote(name) for name in (passed, heard))
        headline = f"Give the recognizer {passed}, and the detector {heard}."
    if missed := [BUDGETS[key] for key, budget in summary["budgets"].items() if not budget["met"]]:
        headline += f" It misses the budget for {listed(missed)}."
    points = [
        *_too_few(summary),
        _feed(summary, "recognizer", "wer", f"{rate_name(summary['unit'])} changed by {{}} points", quote),
        _feed(summary, "detector", "faults", "faults changed by {} in 100 turns", quote),
        *_gate(summary, quote),
        *_budgets(summary, quote),
        *not_run(summary["backends"], quote),
    ]
    return headline, points


def _too_few(summary: Record) -> Iterator[str]:
    feeds, unit = filter(None, (summary["recognizer"], summary["detector"])), summary["splitBy"]
    if (fewest := min(feed["speakers"][1] for feed in feeds)) < MIN_CLUSTERS:
        yield (
            f"Too few {unit}s: {fewest} held out, and a verdict needs {MIN_CLUSTERS}. So no enhancer could have won, "
            f"and the figures are rough. Give {2 * MIN_CLUSTERS} {unit}s or more."
        )
    if unit != "speaker":
        yield "Some speakers are unknown, so their recordings were split. One person may be in both halves."


def _feed(summary: Record, role: str, key: str, change: str, quote: Quote) -> str:
    start, feed, unit = f"{role.capitalize()}:", summary[role], summary["splitBy"]
    if feed is None:
        untuned = f" and the {summary['config']['framework']} preset" * (role == "detector")
        return f"{start} raw{untuned}, untested. {summary['untested'][role]}"
    others, (choosing, held_out) = sum(each["backend"] != RAW for each in feed["choosing"]), feed["speakers"]
    if not others:
        return f"{start} raw. No other candidate could be tried."
    among = f"{counted(others, 'candidate')} on {counted(choosing, unit)}"
    if (judged := feed["trial"]) is None:
        return f"{start} raw. Of {among}, none did better."
    ends = judged[f"{key}DeltaInterval"]
    figure = percent(judged[f"{key}Delta"], "+.1f") + (f" ({interval(ends)})" if ends else "")
    return (
        f"{start} {quote(feed['backend'])}. The best of {among} was {quote(feed['challenger'])}. Against raw on "
        f"{held_out} held out, {change.format(figure)}: {judged['verdict']}. "
        f"{why_undecided(judged, unit) or ''}"
    ).strip()


def _gate(summary: Record, quote: Quote) -> Iterator[str]:
    if (feed := summary["detector"]) is None:
        return
    tuned, untuned, pick = chosen(feed, "heldOut"), feed["untuned"], chosen(feed, "choosing")
    if tuned is None or pick is None:
        yield f"Gate: the {untuned['preset']} preset, untuned, as the detector failed on raw audio."
        return
    gate = tuned["gate"]
    yield (
        f"Gate: threshold {gate['threshold']:g}, start {gate['startMs']:g} ms, silence {gate['silenceMs']:g} ms, "
        f"minimum volume {gate['minVolume']:g}. Held out, it has {percent(tuned['faults']['value'], '.0f')} faults "
        f"in 100 turns, and the {untuned['preset']} preset on raw audio {percent(untuned['faults']['value'], '.0f')}."
    )
    for name, own in tuned["conditions"].items():
        if (failed := own["missed"] + own["neverEnds"]) >= own["turns"] / 4 > 0:
            yield (
                f"Warning: in {quote(name)}, {failed:,} of {own['turns']:,} held-out turns are missed or never end, "
                "so the agent would not answer. The latency and its budget leave them out."
            )
    if pick["misses"]:
        yield f"On the choosing {summary['splitBy']}s, no setting behind this feed {_MISSES[pick['misses']]}."
    if gate["minVolume"]:
        yield (
            "The minimum volume suits these callers' levels, and may miss quieter ones. "
            "To allow for them, give the condition low_level a weight."
        )


def _budgets(summary: Record, quote: Quote) -> Iterator[str]:
    for key, budget in summary["budgets"].items():
        name, most, ends = BUDGETS[key], amount(key, budget["most"]), budget["interval"]
        figure = amount(key, budget["value"]) + (
            f" ({amount(key, ends[0])} to {amount(key, ends[1])})" if ends else ""
        )
        where = "" if key == "rtf" else " held out"
        if budget["value"] is None:
            yield f"Missed: the {name} could not be measured{where}."
        elif not budget["met"]:
            yield f"Missed: {name} {figure}{where}, over the budget of {most}."
        elif ends and ends[1] > budget["most"]:
            yield f"Met, but not for certain: {name} {figure}{where}, against a budget of {most}."
    for role, names in summary["overRtf"].items():
        if names:
            yield f"Not tried for the {role}, as not shown to fit the RTF budget: {listed(map(quote, names))}."
    if any(engine["rtfOnBusyMachine"] for engine in (*summary["backends"], *summary["detectors"])):
        yield "RTFs were timed while the machine was busy. --retime measures again."
