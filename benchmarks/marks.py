"""How often the intervals from a few marks hold the truth, with Harper Valley's labels in place of a listener.

    python benchmarks/marks.py

Each trial draws 16 callers anew from the corpus's 16, and marks the first moments of a new fair order. The truth is
the figure with every moment of the corpus marked. In the "unsure" trials, the listener cannot tell at half of the
moments that are the caller's, and at one in twenty of the others.
"""

import tempfile
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from nulltest import run_turns
from nulltest.data.corpora.finding import Reading, read_built_in
from nulltest.results.diagnosis.marks import blank_marks
from nulltest.results.diagnosis.records import CallRow, Mark, Moment, fair_order, read_diagnosis
from nulltest.results.diagnosis.settling import Settled, settle
from nulltest.scoring.frames import LABEL_RATE, Spans, intersection, size_of, spans_from_seconds

TRIALS = 1000
CASES = [
    ("room_talker_snr12", "caller"),
    ("caller_drops_12db", "caller"),
    ("room_talker_snr6", "caller"),
    ("television_snr12", "ten"),
]
LISTENERS = [(20, False), (40, False), (40, True), (None, False)]
FIGURES = ("false_interruptions", "missed", "overall")


def true_mark(moment: Moment, speech: Mapping[str, Spans]) -> Mark:
    inside = intersection(speech[moment.call.id], spans_from_seconds([(moment.start, moment.end)]))
    return "caller" if size_of(inside) >= LABEL_RATE // 10 else "not the caller"


def settled(calls: Sequence[CallRow], marks: dict[str, Mark], seed: int) -> Settled:
    return settle(calls, replace(blank_marks([], [], seed), marks=marks))


def other_callers(calls: Sequence[CallRow], rng: np.random.Generator) -> list[CallRow]:
    by_talker = defaultdict(list)
    for call in calls:
        by_talker[call.talker].append(call)
    drawn = rng.choice(sorted(by_talker), len(by_talker))
    return [
        replace(call, speaker=str(place), audio=f"{call.audio}-{place}")
        for place, talker in enumerate(drawn)
        for call in by_talker[talker]
    ]


def trials(
    calls: Sequence[CallRow], speech: Mapping[str, Spans], truth: Settled, count: int | None, is_unsure: bool
) -> Counter[str]:
    rng, seen = np.random.default_rng(0), Counter[str]()
    for seed in range(TRIALS):
        drawn = other_callers(calls, rng)
        marks = {moment.id: true_mark(moment, speech) for moment in fair_order(drawn, seed)[:count]}
        for name, mark in marks.items():
            if is_unsure and rng.random() < (0.5 if mark == "caller" else 0.05):
                marks[name] = "cannot tell"
        found = settled(drawn, marks, seed)
        for figure in FIGURES:
            least, most = getattr(found, figure).interval
            seen[figure] += least <= getattr(truth, figure).delta <= most
        seen[str(found.overall.verdict)] += 1
    return seen


def main() -> None:
    speech = {clip.id: clip.labels.speech for clip in read_built_in(Reading()).clips if clip.labels}
    columns = [*(f"holds {figure}" for figure in FIGURES), "better", "worse", "tie", "cannot tell"]
    for condition, rival in CASES:
        with tempfile.TemporaryDirectory() as out:
            options = {
                "conditions": condition,
                "vad": ["silero", rival],
                "private": True,
                "jobs": 1,
                "out": out,
            }
            run_turns(corpus="harper-valley", ignore_labels=True, **options)
            calls = read_diagnosis(Path(out)).calls
        truth = settled(calls, {moment.id: true_mark(moment, speech) for moment in fair_order(calls, 0)}, 0)
        true = ", ".join(f"{figure} {100 * getattr(truth, figure).delta:+.1f}" for figure in FIGURES)
        print(
            f"\n{rival} against silero in {condition}: {truth.moments} moments; {true}; {truth.overall.verdict}\n"
        )
        print("| Marks | " + " | ".join(columns) + " |\n|---|" + "--:|" * len(columns))
        for count, is_unsure in LISTENERS:
            seen = trials(calls, speech, truth, count, is_unsure)
            shares = (f"{seen[column.removeprefix('holds ')] / TRIALS:.1%}" for column in columns)
            print(f"| {count or 'all'}{', unsure' * is_unsure} | " + " | ".join(shares) + " |", flush=True)


if __name__ == "__main__":
    main()
