"""The gate's result as Markdown for a pull request: the verdict first, and a bounded size."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from nulltest.report.markup import NONE, bullets, counted, document, escape, listed, table
from nulltest.report.wording import rate_name
from nulltest.run.comparing.gate import NOT_SHOWN, REGRESSION
from nulltest.run.comparing.margins import INVENTED, MS, PER_MINUTE, POINTS, UNITS, WER
from nulltest.scoring.verdicts import MIN_CLUSTERS

Record = Mapping[str, Any]
MOST_ROWS = 20
_MOST_ITEMS = 8
_LONGEST_NAME, _LONGEST_SENTENCE = 48, 300
_TITLES = {
    INVENTED: "Invented words a min",
    "latencyMeanMs": "Mean latency ms",
    "latencyP50Ms": "P50 latency ms",
    "latencyP90Ms": "P90 latency ms",
    "cutoffsPerTurn": "Turns cut off %",
    "cutoffsPerPause": "Pauses cut %",
    "neverEnds": "Turns that never end %",
    "falseBargeInsPerMinute": "False barge-ins a min",
    "repliesInterrupted": "Replies interrupted %",
    "falseStartsPerMinute": "False starts a min",
    "heldOpen": "Held open %",
    "missed": "Missed turns %",
    "missedShort": "Missed short turns %",
    "missedMedium": "Missed medium turns %",
    "missedLong": "Missed long turns %",
    "onsetDelayMs": "Onset delay ms",
    "clippedSpeech": "Speech clipped %",
}
_FORMS = {POINTS: (100, ".2f", " points"), MS: (1, ".0f", " ms"), PER_MINUTE: (1, ".2f", " a min")}
_KINDS = {"stt": "recognizer", "vad": "detector"}
# On a code host, an at sign that starts a word calls that person.
_MENTION = re.compile(r"(?<![A-Za-z0-9])@")


def markdown(result: Record) -> str:
    shown = sorted(filter(_is_news, result["results"]), key=_urgency)
    sides = " with the baseline ".join(_text(result[side]["path"]) for side in ("candidate", "baseline"))
    return document(
        [
            f"## nulltest: {'passed' if result['passed'] else 'failed'}",
            _headline(result),
            _some([_gap(each) for each in result["gaps"]]),
            _some([f"**Warning:** {_text(each, _LONGEST_SENTENCE)}" for each in result["warnings"]]),
            _table(result, shown[:MOST_ROWS]) if shown else None,
            f"And {len(shown) - MOST_ROWS:,} more. `--format json` has them all."
            if shown[MOST_ROWS:]
            else None,
            bullets(
                [
                    *_notes(result),
                    f"Compared {sides}, over {counted(result['clusters'], result['clusteredBy'])}. "
                    "Less is better. The intervals of what changed hold jointly at 95%, pooled and by condition.",
                ]
            ),
        ]
    )


def _text(value: object, longest: int = _LONGEST_NAME) -> str:
    """The two ends of a long name tell it from its neighbours."""
    line = " ".join(str(value).split())
    line = line if len(line) <= longest else f"{line[: longest // 2]}…{line[1 - longest // 2 :]}"
    return _MENTION.sub("@\N{WORD JOINER}", escape(line))


def _some(items: Sequence[str]) -> str:
    rest = len(items) - _MOST_ITEMS
    return bullets([*items[:_MOST_ITEMS], *[f"And {rest:,} more."] * (rest > 0)])


def _few(items: Sequence[str]) -> str:
    rest = len(items) - _MOST_ITEMS
    return listed([*items[:_MOST_ITEMS], *[f"{rest:,} more"] * (rest > 0)])


def _headline(result: Record) -> str:
    results, gaps = result["results"], result["gaps"]
    worse, unshown = (sum(each["failure"] == kind for each in results) for kind in (REGRESSION, NOT_SHOWN))
    if not result["passed"]:
        reasons = [
            *[counted(worse, "regression")] * bool(worse),
            *[f"{counted(unshown, 'figure')} not shown to be inside the margin"] * bool(unshown),
            *["some clips or arms could not be compared"] * bool(gaps),
        ]
        sentence = listed(reasons)
        return f"**{sentence[0].upper()}{sentence[1:]}.**"
    same = "" if any(each["changed"] for each in results) else " No figure changed on any clip."
    if result["margins"]:
        return f"**Over all conditions, the new run is shown to be inside the margin.**{same}"
    pooled = [each for each in results if each["condition"] is None]
    if not any(each["deltaInterval"] for each in pooled):
        return (
            f"**Nothing could be judged: a verdict needs {MIN_CLUSTERS} {result['clusteredBy']}s.**{same} "
            "`--no-worse-than` would fail this run."
        )
    if undecided := sum(each["verdict"] == "cannot tell" and each["changed"] for each in pooled):
        return (
            f"**No regression was shown, but {undecided:,} of {counted(len(pooled), 'pooled figure')} changed "
            "with no verdict.** `--no-worse-than` fails a run that may hide one."
        )
    return f"**No regression was shown.**{same}"


def _gap(gap: Record) -> str:
    name, kind = _text(gap["id"]), _KINDS.get(gap["kind"], gap["kind"])
    reason = f" {_text(gap['reason'], _LONGEST_SENTENCE)}" if gap["reason"] else ""
    where = "the new run" if gap["side"] == "candidate" else "the baseline, so record that again"
    if gap["problem"] == "missing":
        return f"The new run lacks the {kind} {name}. Run it, or give `--pair` or `--ignore`."
    if gap["problem"] == "no rows":
        return f"The new run lacks rows for the {kind} {name}.{reason}"
    if gap["problem"] == "failed clips":
        return f"{counted(gap['rows'], 'row')} of the {kind} {name} failed in {where}:{reason}"
    return (
        f"The {kind} {name} {'was blocked' if gap['problem'] == 'blocked' else 'failed'} in {where}:{reason}"
    )


def _is_news(each: Record) -> bool:
    pooled = each["condition"] is None and each["changed"]
    return bool(each["failure"] or pooled or each["verdict"] in ("better", "worse"))


def _urgency(each: Record) -> tuple[int, bool, bool, int]:
    return (
        [REGRESSION, NOT_SHOWN, None].index(each["failure"]),
        each["condition"] is not None,
        not each["changed"],
        ["worse", "better", "cannot tell", "tie"].index(each["verdict"]),
    )


def _table(result: Record, rows: Sequence[Record]) -> str:
    """An engine that every arm has is left out of their names."""
    names = defaultdict(set)
    for each in result["results"]:
        for key, name in (*each["arm"].items(), *each["pairedWith"].items()):
            names[key].add(name)

    def arm(each: Record) -> str:
        return ", ".join(
            " → ".join(map(_text, dict.fromkeys([name, each["pairedWith"][key]])))
            for key, name in each["arm"].items()
            if key == "backend" or len(names[key]) > 1
            if (key, name, each["pairedWith"][key]) != ("pipeline", "raw", "raw")
        )

    def cells(each: Record) -> list[str]:
        scale, form, _ = _FORMS[UNITS[each["figure"]]]

        def written(value: float | None, sign: str = "") -> str:
            return NONE if value is None else format(scale * value, f"{sign}z{form}")

        return [
            _verdict(each, result["clusteredBy"]),
            arm(each),
            "all" if each["condition"] is None else _text(each["condition"]),
            _title(result, each["figure"]),
            written(each["baseline"]),
            written(each["candidate"]),
            written(each["delta"], "+"),
            " to ".join(written(end, "+") for end in each["deltaInterval"] or ()) or NONE,
        ]

    header = ["Verdict", "Arm", "Condition", "Figure", "Before", "After", "Change", "Interval"]
    return table(header, map(cells, rows), text_columns=4)


def _title(result: Record, figure: str) -> str:
    return f"{rate_name(result['unit'])} %" if figure == WER else _TITLES.get(figure, figure)


def _verdict(each: Record, unit: str) -> str:
    if each["failure"]:
        return "**worse**" if each["failure"] == REGRESSION else "**margin not shown**"
    if each["verdict"] == "worse":
        return "worse, inside the margin"
    causes = {"few clusters": f"few {unit}s", "one cluster": f"rests on one {unit}", "wide interval": None}
    cause = causes.get(each["cause"], each["cause"])
    return f"{each['verdict']} ({cause})" if cause else str(each["verdict"])


def _margins(result: Record) -> str:
    """For each unit its commonest margin, and then the exceptions."""
    figures = defaultdict(list)
    for figure, size in result["margins"].items():
        figures[UNITS[figure], size].append(figure)
    said, units = [], set()
    for (unit, size), names in sorted(figures.items(), key=lambda item: -len(item[1])):
        scale, _, suffix = _FORMS[unit]
        amount = f"{scale * size:g}{suffix}"
        amount = "1 point" if amount == "1 points" else amount
        said.append(f"{amount} for {listed(f'`{name}`' for name in names)}" if unit in units else amount)
        units.add(unit)
    return f"No worse than: {'; '.join(said)}."


def _notes(result: Record) -> Iterator[str]:
    results, unit = result["results"], result["clusteredBy"]
    if result["margins"]:
        yield _margins(result)
    unshown = [each for each in results if each["failure"] == NOT_SHOWN]
    if any(each["deltaInterval"] for each in unshown):
        yield f"To pass, an interval must end below its margin. More {unit}s make it narrower."
    if not all(each["deltaInterval"] for each in unshown):
        yield f"A figure has no interval until {MIN_CLUSTERS} {unit}s have it in both runs."
    if any(each.get("restsOnLoops") and _is_news(each) for each in results):
        yield "A verdict here would differ without the clips on which the recognizer looped."
    if changed := result["changedEngines"]:
        yield f"Changed: {_few([_engine(each, ', '.join(each['parts'])) for each in changed])}."
    if unpaired := result["unpaired"]:
        yield f"Not compared: {_few([_engine(each, each['why']) for each in unpaired])}."
    if same := sum(not each["changed"] for each in results):
        yield f"Figures that are the same on every clip: {same:,} of {len(results):,}."


def _engine(engine: Record, remark: str) -> str:
    return f"{_text(engine['id'])} ({remark})"
