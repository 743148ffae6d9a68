"""The detector benchmark's advice, on the published run with its verdicts changed."""

import json

import pytest
from plain_reports import answer
from support import ROOT

from nulltest.results.migrations import upgraded_run


@pytest.fixture
def published():
    return upgraded_run(json.loads((ROOT / "results/vad-paper/vad.json").read_text()))


def eight_khz_against_silero(summary):
    return next(
        each
        for each in summary["comparisons"]
        if (each["vad"], each["baselineVad"], each["windowMs"]) == ("silero:8k", "silero", 16)
    )


@pytest.mark.parametrize(
    ("verdict", "start"),
    [
        ("worse", "Use Silero. This run shows that it finds speech better than 6 other detectors. The"),
        (
            "tie",
            "Use Silero or Silero 8 kHz. This run shows that Silero and Silero 8 kHz are about equally good.",
        ),
        ("cannot tell", "Use Silero for now. This run shows that it finds speech better than 5 other"),
    ],
)
def test_the_choice_is_as_sure_as_its_verdicts(published, verdict, start):
    eight_khz_against_silero(published)["verdict"] = verdict
    headline = answer(published).headline
    assert headline.startswith(start) and "AUC" not in headline
    assert headline.endswith("in 25% of the audio that has none. It does worst in babble noise.")


@pytest.mark.parametrize(("verdict", "name"), [("better", "Silero after GTCRN"), ("cannot tell", "Silero")])
def test_an_enhancer_is_advised_only_if_it_was_shown_to_help(published, verdict, name):
    published["backends"].append(published["backends"][0] | {"id": "gtcrn", "label": "GTCRN"})
    published["results"].append(published["results"][0] | {"backend": "gtcrn", "auc": 0.99, "miss": 0.4})
    change = eight_khz_against_silero(published) | {"vad": "silero", "backend": "gtcrn", "verdict": verdict}
    published["comparisons"].append(change)
    headline = answer(published).headline
    assert headline.startswith(f"Use {name} for now.")
    assert ("misses 40% of the speech" in headline) == (verdict == "better")
