"""How often a default run finds GTCRN's loss, by resampling the stored rows of results/headline. No engine runs.

Those rows have two clips of each speaker, where a default run has three, so this understates the spread's gain.
"""

import sys
from collections import Counter
from pathlib import Path

from measuring import judged

from nulltest.data.corpus import first_speakers, shuffled
from nulltest.results.matrix.records import MatrixRow
from nulltest.results.paired import Rate, paired
from nulltest.results.stored import read_matrix
from nulltest.results.word_errors import compare_words, word_error_rate
from nulltest.studies.matrix.spread import draw

SEEDS = range(400)
BACKENDS = 8  # As many as share the chance of error in a run of the standard backends.
MARGIN = 0.01

run, rows = read_matrix([Path(__file__).parents[1] / "results/headline"], {})
row_at = {(row.backend, row.id, row.condition): row for row in rows}
clips_of = {row.speaker: set() for row in rows}
for row in rows:
    clips_of[row.speaker].add(row.id)


def pairs(speakers_in, seed):
    order = {speaker: shuffled(clips, seed) for speaker, clips in clips_of.items()}
    places = [
        (order[speaker][which % 2], condition.name)
        for condition in run.conditions
        for speaker, which in speakers_in(condition.name, seed).items()
    ]
    arms = ([row_at[backend, *place] for place in places] for backend in ("gtcrn", "raw"))
    return paired(*arms, MatrixRow.is_scored, "speaker")


def same_ten(_condition, seed):
    return dict.fromkeys(first_speakers(clips_of, 10, seed), 0)


plain_wer = Rate(MatrixRow.errors, MatrixRow.words, MARGIN)
verdicts = {name: Counter() for name in ("the same ten clips, plain WER", "the same ten clips", "spread")}
for seed in SEEDS:
    same, spread = pairs(same_ten, seed), pairs(draw, seed)
    found = [same.compare(plain_wer, BACKENDS)]
    found += [compare_words(each, word_error_rate(MARGIN), BACKENDS).words for each in (same, spread)]
    for counts, comparison in zip(verdicts.values(), found, strict=True):
        counts[comparison.verdict] += 1
for name, counts in verdicts.items():
    print(
        f"       {name}: worse in {counts['worse'] / len(SEEDS):.0%} of {len(SEEDS)} draws ({dict(counts)})"
    )
power = verdicts["spread"]["worse"] / len(SEEDS)
sys.exit(not judged(f"the default finds the loss in {power:.0%} of draws (at least 80%)", power >= 0.8))
