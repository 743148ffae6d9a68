"""The matrix's answer, from rows made up so that the right one is known."""

import pytest
from msgspec.structs import replace
from support import FIXTURES

from nulltest.report.matrix.answer import answer
from nulltest.results.matrix.records import read_matrix_folder
from nulltest.results.matrix.summary import summarize

RUN, (ROW, *_) = read_matrix_folder(FIXTURES / "format-1/matrix")
RUN = replace(RUN, conditions=RUN.conditions[:1], corpus=replace(RUN.corpus, synthetic=False))
ROW = replace(ROW, wer_substitutions=0, wer_deletions=0, wer_ref_words=300, seconds=120)


def said(raw, enhanced):
    """Each list has a speaker's inserted words in a clip of 300. A hundred or more are a loop."""
    rows = [
        replace(
            ROW,
            id=f"{index}",
            speaker=f"{index % 10}",
            backend=backend,
            wer_insertions=errors,
            loop=errors >= 100,
        )
        for backend, arm in (("raw", raw), ("wiener", enhanced))
        for index, errors in enumerate(arm)
    ]
    headline, points = answer(summarize(RUN, rows))
    return " ".join([headline, *points])


@pytest.mark.parametrize(
    ("raw", "enhanced", "phrases"),
    [
        (
            [60] * 10,
            [30] * 10,
            [
                "Use Wiener (ours). It made 10.0 fewer errors in 100 words than raw audio",
                "a real gain, of at least 8.7",
                "with Wiener (ours), the recognizer makes 10.0 errors in 100 words",
                "adds words that the caller did not say",
                "20.0%",
            ],
        ),
        ([30] * 10, [60] * 10, ["Keep raw audio. This run shows that recognition is worse with Wiener"]),
        ([30] * 10, [30] * 10, ["Keep raw audio. No enhancer", "under 1.0 errors", "tie. It made as many"]),
        ([30] * 10, [20, 52] * 5, ["for now", "a gain of up to 2.0 errors", "more speech from new speakers"]),
        ([60] * 4, [30] * 4, ["for now", "too small to be sure", "A verdict needs 5"]),
        # One loop neither hides a loss nor makes a gain.
        ([30] * 10, [60] * 9 + [900], ["worse. It made 9.5 more errors"]),
        ([30] * 9 + [900], [30] * 10, ["Keep raw audio", "0.5 fewer errors", "stops each loop"]),
    ],
)
def test_the_answer_says_what_the_rows_show(raw, enhanced, phrases):
    text = said(raw, enhanced)
    assert [phrase for phrase in phrases if phrase not in text] == []
