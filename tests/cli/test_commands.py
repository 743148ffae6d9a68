import csv
import io
import json
from pathlib import Path

import kaldialign
import pytest
from support import ROOT, arm, cli, engine, rows_of

from nulltest import WordCounts, count_errors, normalize

COUNTS = {"wer", "werSubstitutions", "werInsertions", "werDeletions", "werRefWords"}


def test_the_three_published_commands(standard, whisper, monkeypatch, tmp_path):
    with monkeypatch.context() as patch:
        patch.setenv("NULLTEST_DOWNLOADS", str(tmp_path / "downloads"))
        fetched = cli("fetch", "--manifest", "data/manifest.json", module="nulltest.data", cwd=ROOT)
    assert fetched.returncode == 0 and "fetched" in fetched.stdout
    line = "--condition babble_snr5 --backend gtcrn --backend raw --stt faster-whisper:base.en --out out/"
    assert cli(*line.split(), module="nulltest.run").returncode == 0
    report = cli("out/", "--format", "md", module="nulltest.report").stdout
    assert report == Path("out/report.md").read_text()
    assert (
        report.index("raw audio")
        < report.index("## Pooled")
        < report.index("## By condition")
        < report.index("## Licences")
    )

    summary = json.loads(Path("out/benchmark.json").read_text())
    assert json.loads(cli("report", "out", "--format", "json").stdout) == summary
    # The outside scorer knows only one reading of a text.
    one_reading = json.loads(cli("report", "out", "--format", "json", "--normalizer", "english-1").stdout)
    for backend in summary["backends"]:
        assert COUNTS | {"id", "label", "license", "vadF1", "vadFalseAlarm", "rtf", "latencyMs"} <= set(
            backend
        )
        assert set(backend["conditions"]["babble_snr5"]) >= COUNTS
        texts = [
            (row["reference"], row["hypothesis"]) for row in rows_of("out") if row["backend"] == backend["id"]
        ]
        assert backend["wer"] == sum((count_errors(*pair) for pair in texts), WordCounts()).wer
        pairs = [[normalize(text, normalizer="english-1") for text in pair] for pair in texts]
        errors = sum(kaldialign.edit_distance(*pair)["total"] for pair in pairs)
        assert arm(one_reading, backend["id"])["wer"] == errors / sum(
            len(reference) for reference, _ in pairs
        )
    raw, gtcrn = arm(summary, "raw"), arm(summary, "gtcrn")
    # Whether Whisper loops on a clip depends on the kind of CPU, and one loop takes the WER past 100%.
    steady = [row for row in rows_of("out") if row["backend"] == "raw" and not row["loop"]]
    words = sum(row["werRefWords"] for row in steady)
    assert len(steady) >= 8 and 0.1 < sum(row["wer"] * row["werRefWords"] for row in steady) / words < 0.6
    assert raw["vadFalseAlarm"] > 0.8
    assert gtcrn["werDelta"] == pytest.approx(gtcrn["judgedWer"] - raw["judgedWer"])
    assert gtcrn["werDeltaInterval"][0] < gtcrn["werDelta"] < gtcrn["werDeltaInterval"][1]
    assert gtcrn["latencyMs"] == 16 and gtcrn["rtf"] > 0
    table = list(csv.DictReader(io.StringIO(cli("report", "out", "--format", "csv").stdout)))
    assert [float(row["wer"]) for row in table] == [raw["wer"], gtcrn["wer"]] * 2


def test_the_demo_decides_with_only_the_packages_and_moonshine(monkeypatch, tmp_path):
    engine("recognizer", "moonshine")
    monkeypatch.setenv("NULLTEST_MIRROR", str(tmp_path))
    done = cli("demo")
    assert done.returncode == 0
    assert done.stdout.startswith("On synthetic speech") and "out/demo/report.md" in done.stdout
    summary = json.loads(Path("out/demo/benchmark.json").read_text())
    canceller = arm(summary, "echo-canceller")
    assert (canceller["verdict"], canceller["clusters"], summary["clusteredBy"]) == ("better", 8, "speaker")
    assert arm(summary, "wiener")["conditions"]["echo_ser0"]["verdict"] != "better"
    noisy = arm(summary, "raw")["conditions"]["noise_snr10"]
    assert noisy["wer"] < 0.25 and noisy["vadF1"] > 0.9


def test_the_lists_name_what_exists():
    engines = cli("engines").stdout
    assert "fastenhancer-l" in engines and "blocked" in engines and "faster-whisper:base.en" in engines
    assert "telephony_loss10" in cli("conditions").stdout


def test_one_engine_is_described_with_its_settings_and_caveats():
    described = cli("engines", "DeepFilterNet3:12db").stdout
    assert "attenuation_limit_db: 12" in described and "DNS Challenge 4" in described
    assert "It turns quiet speech far down." in " ".join(described.split())


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("run --backend gtcrm", "Did you mean 'gtcrn'?"),
        ("engines gtcrm", "Did you mean 'gtcrn'?"),
        ("run --condition telefony", "Did you mean 'telephony'?"),
        ("run --backend absent.py:Mine", "absent.py: no such file"),
        ("run absent.yaml", "absent.yaml: No such file"),
        ("run --corpus absent", "absent"),
        ("report absent", "holds no run.json"),
        ("score absent absent", "absent: No such file"),
        ("reprot", "report"),
    ],
)
def test_bad_input_exits_with_2_and_writes_nothing(arguments, message):
    done = cli(*arguments.split())
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr
    assert not Path("out").exists()
