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
            ["Wiener (ours) gave fewer recognition errors", "20.0%", "better (-10.0 points"],
        ),
        ([30] * 10, [60] * 10, ["Keep raw audio", "1 made recognition worse"]),
        ([30] * 10, [30] * 10, ["Keep raw audio", "1 tied"]),
        ([30] * 10, [20, 52] * 5, ["cannot tell whether", "more speech from new speakers"]),
        ([30] * 10 + [200] * 10, [30] * 20, ["better (-2.5 points"]),
        ([30] * 10, [60] * 9 + [900], ["worse (+"]),
        ([30] * 9 + [900], [30] * 10, ["cannot tell whether"]),
    ],
)
def test_the_answer_says_what_the_rows_show(raw, enhanced, phrases):
    text = said(raw, enhanced)
    assert [phrase for phrase in phrases if phrase not in text] == []
