"""A figure that rests on a few cases says so."""

from plain_reports import answer, read_summary, render
from support import FIXTURES

from nulltest.report.terminal import plain


def turns_with(**figures):
    """A summary in which every figure has plenty of cases, but for those given."""
    summary = read_summary(FIXTURES / "format-1/turns")
    for result in summary["results"]:
        for name, figure in [*result.items(), *result.get("againstBaseline", {}).items()]:
            if isinstance(figure, dict):
                changes = {"of": 40, "pairs": 40} | figures.get(name, {})
                figure |= {key: changes[key] for key in changes.keys() & figure.keys()}
    return summary


def test_a_delay_from_a_few_of_the_turns():
    assert " of 40 turns" not in render(turns_with(), "md")
    assert "| 0 (5 of 40 turns) |" in render(turns_with(onsetDelayMs={"value": 0, "of": 5}), "md")
    _, points = answer(turns_with(latencyMeanMs={"value": 600, "of": 15}))
    assert any(
        "600 ms on average" in point and "only 15 of 40 turns" in point for point in map(plain, points)
    )


def test_a_verdict_from_a_few_pairs():
    summary = turns_with(onsetDelayMs={"value": 70, "verdict": "better", "pairs": 5})
    assert "▼ 70 (compared on 5 of 40 turns)" in render(summary, "md")


def test_a_rate_from_a_few_turns_or_seconds():
    few = {"missedShort": {"value": 0.5, "of": 2}, "falseBargeInsPerMinute": {"value": 20, "of": 0.05}}
    text = render(turns_with(**few), "md")
    assert "50 (of 2) |" in text and "20.0 (in 3 s) |" in text


def test_a_detectors_figures_from_little_silence_or_a_few_files():
    summary = read_summary(FIXTURES / "format-1/vad")
    for result in summary["results"]:
        result |= {"frames": 100_000 // result["windowMs"], "speechPrior": 0.98, "files": 40}
        result["fileAuc"]["files"] = 3
    assert "These figures are rough, as they rest on only 2 s without speech." in answer(summary)[1]
    assert "(3 of 40 files) |" in render(summary, "md")


def test_the_tuners_figures_from_a_few_turns_and_words():
    summary = read_summary(FIXTURES / "first-tuning")
    assert "rest on only" not in render(summary, "md")
    for counts in summary["detector"]["untuned"]["conditions"].values():
        counts["turns"] = 2
    for counts in summary["recognizer"]["heldOut"][0]["conditions"].values():
        counts["words"] = 20
    text = render(summary, "md")
    assert "rest on only 6 turns" in text and "rest on only 60 words" in text
