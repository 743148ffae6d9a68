"""How often two recognizers agree on verdicts, from one run with both. No engine runs.

    nulltest run --stt faster-whisper:base.en --stt moonshine --backend gtcrn --no-measures --out both
    python agreement.py both

Each is judged as if it had run alone. The run's own report divides the chance of error between them.
"""

import sys
from collections import Counter
from pathlib import Path

from msgspec.structs import replace

from nulltest.base.backends import PASSTHROUGH
from nulltest.results.matrix.summary import summarize
from nulltest.results.stored import read_matrix

UNDECIDED = "cannot tell"


def verdicts(cells):
    return {
        (cell.backend, cell.condition): cell.verdict
        for cell in cells
        if cell.verdict and cell.backend != PASSTHROUGH
    }


def show(title, first, second):
    pairs = Counter((first[place], second[place]) for place in first.keys() & second.keys())
    same = sum(count for (one, other), count in pairs.items() if one == other)
    decided = Counter({pair: count for pair, count in pairs.items() if UNDECIDED not in pair})
    alike = sum(count for (one, other), count in decided.items() if one == other)
    print(f"{title}: {same} of {pairs.total()} agree. Where both decide, {alike} of {decided.total()} do.")
    for (one, other), count in pairs.most_common():
        print(f"  {count:4}  {one} / {other}")


def main(folder):
    run, rows = read_matrix([folder], {})
    if len(run.recognizers) != 2:
        sys.exit(f"{folder}: give a run with two recognizers. This has {len(run.recognizers)}.")
    first, second = (
        summarize(replace(run, recognizers=[engine]), [row for row in rows if row.stt == engine.id])
        for engine in run.recognizers
    )
    print(" / ".join(engine.id for engine in run.recognizers))
    show("Pooled", verdicts(first.pooled), verdicts(second.pooled))
    show("In cells", verdicts(first.cells), verdicts(second.cells))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
