"""Each check catches the engine that was broken for it, and no other check does."""

import json
from pathlib import Path

import numpy as np
import pytest
import soundfile
from support import FAULTS, ROOT, cli, engine, pinned

from nulltest import InputError
from nulltest.audio.reading import read_audio
from nulltest.base.progress import Progress
from nulltest.engines.audit import check_reference
from nulltest.engines.registry import built_in_enhancers, built_ins
from nulltest.results.audit import AuditSummary
from nulltest.results.plain import from_plain
from nulltest.studies.audit import audit_backends


def audited(name, reference=None):
    (audit,) = audit_backends([name], reference, None, Progress()).audits
    return audit, {check.check: check for check in audit.checks}


def failed(audit):
    return {check.check for check in audit.checks if check.passed is False}


@pytest.mark.parametrize(
    ("name", "checks", "words"),
    [
        ("Scribbles", set(), "The same bits"),
        ("CountsItsBlock", set(), "declares 640 samples and lags by 480"),
        ("Delays", {"delay"}, "declares a delay of 320 samples but lags by 480"),
        ("Jitters", {"repeats"}, "Two passes over one clip differ"),
        ("KeepsItsLine", {"state"}, "reset() must clear all state"),
        ("DividesByItsLevel", {"silence"}, "NaN or infinity"),
        ("FallsAsleep", {"silence"}, "speech comes out at -100 dB"),
        ("Hums", {"silence"}, "answers digital silence with sound at -43 dBFS"),
        ("MutesQuietSpeech", {"gain"}, "changes by -26.0 dB at -50 dBFS"),
        ("SquashesLoudSpeech", {"gain"}, "changes by +0.0 dB at -50 dBFS"),
        ("OverflowsWhenClipped", {"output"}, "NaN or infinity"),
        ("DropsSamples", {"output"}, "shape (159,)"),
        ("Stalls", {"timing"}, "of 500 blocks were late in its best pass"),
        ("Segfaults", {"output"}, "Segmentation fault"),
        ("CannotStart", {"output"}, "no licence key"),
    ],
)
def test_a_broken_engine_fails_its_own_check(name, checks, words):
    audit, found = audited(f"{FAULTS}:{name}")
    assert (failed(audit), audit.passed) == (checks, not checks)
    assert words in " ".join(check.text for check in found.values())


def test_the_reference_catches_a_wrong_window():
    pair = pinned("models/gtcrn/mix.wav"), pinned("models/gtcrn/enh_stream.wav")
    Path("wrong.yaml").write_text("base: gtcrn\nsettings: {window: hann}")
    (right,) = check_reference(engine("backend", "gtcrn"), 256, *map(read_audio, pair))
    assert right.passed
    wrong = cli("audit", "wrong.yaml", "--reference", *pair, "--out", "kept")
    assert wrong.returncode == 1 and "| reference | **FAIL** |" in wrong.stdout
    assert "Its worst fault: it does not sound as its author's own code does." in wrong.stdout.split("|")[0]
    assert Path("kept/audit.md").read_text() == wrong.stdout
    assert (
        json.loads(Path("kept/audit.json").read_text())["audits"][0]["checks"][0]["figures"]["withBlockMs"]
        == 32
    )


def test_a_reference_that_keeps_its_delay_is_aligned():
    noise = np.random.default_rng(0).normal(0, 0.05, 32_000)
    soundfile.write("in.wav", noise, 16_000, "FLOAT")
    soundfile.write("out.wav", np.pad(noise, (300, 0))[:32_000], 16_000, "FLOAT")
    figures = audited("passthrough", (Path("in.wav"), Path("out.wav")))[1]["reference"].figures
    assert figures == {"settledDb": 100, "wholeDb": 100, "lagSamples": 300}


def test_what_cannot_be_audited_says_so():
    blocked = cli("audit", "quail-l")
    assert blocked.returncode == 3 and "Set AIC_SDK_LICENSE" in blocked.stdout
    for name in ("raw", "files:."):
        with pytest.raises(InputError, match="has no engine to audit"):
            audited(name)


def test_every_built_in_has_a_published_audit_and_carries_its_findings():
    published = from_plain(AuditSummary, json.loads((ROOT / "results/audits/audit.json").read_text()))
    audits = {audit.id: audit for audit in published.audits}
    assert list(audits) == built_in_enhancers()
    for name, audit in audits.items():
        assert failed(audit) == set(built_ins("backend")[name].findings), name
        assert all(finding in audit.caveat for finding in built_ins("backend")[name].findings.values())
