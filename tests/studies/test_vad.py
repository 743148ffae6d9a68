import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import soundfile
from plain_reports import answer, read_summary, render
from pyannote.core import Annotation, Segment
from pyannote.database.util import load_rttm, load_uem
from pyannote.metrics.detection import DetectionErrorRate
from sklearn import metrics
from support import DEMO, FAULTS, calls_of, cli, engine, files_of, mirrored, result

from nulltest import InputError, run_matrix, run_vad
from nulltest.audio.reading import read_audio
from nulltest.data.synthetic import demo_corpus
from nulltest.results.vad.tracks import unpack

OFFLINE = {"corpus": DEMO, "noise": DEMO / "noise"}
SILERO = "silero:faster-whisper"


def recording(name, seconds, labels):
    Path("c").mkdir(exist_ok=True)
    noise = np.random.default_rng(0).uniform(-0.1, 0.1, round(16_000 * seconds))
    soundfile.write(f"c/{name}.wav", noise, 16_000)
    Path(f"c/{name}.txt").write_text(labels)


def test_the_command_on_the_ten_set_equals_a_plain_script_with_scikit_learn():
    folder = mirrored("data/vad/ten-vad")
    detector = engine("detector", "ten", window_ms=20)
    done = cli("vad", "--corpus", folder, "--window", 20)
    assert done.returncode == 0 and "RMS against Silero: worse" in done.stdout
    assert done.stdout.startswith("Use Silero") and "The worst remaining fault" in done.stdout
    scores, truth = [], []
    for path in sorted(folder.glob("*.wav")):
        samples = read_audio(path).samples
        marks = np.full(len(samples), -1)
        for start, end, label in np.array(path.with_suffix(".scv").read_text().split(",")[1:], float).reshape(
            -1, 3
        ):
            marks[round(start * 16_000) : round(end * 16_000)] = label
        detector.reset()
        for start in range(0, len(samples) - 319, 320):
            score, frame = detector.process(samples[start : start + 320]), marks[start : start + 320]
            if np.mean(frame >= 0) > 0.5:
                scores.append(score)
                truth.append(np.mean(frame == 1) > 0.5)
    summary = json.loads(Path("out/vad.json").read_text())
    ten = result(summary, "ten", 20)
    assert (ten["frames"], ten["speechPrior"]) == (len(truth), np.mean(truth))
    assert ten["auc"] == pytest.approx(metrics.roc_auc_score(truth, scores), abs=1e-9)
    assert ten["ap"] == pytest.approx(metrics.average_precision_score(truth, scores), abs=1e-9)
    assert ten["f1"] == pytest.approx(metrics.f1_score(truth, np.array(scores) >= 0.5), abs=1e-9)
    assert ten["documentedWindow"] is False and ten["rtf"] > 0 and 10 < ten["lagMs"] < 80
    assert ten["aucWithoutLag"] > ten["auc"]
    hashes = {item["id"]: item["weightsSha256"] for item in summary["detectors"]}
    assert len(hashes["ten"]) == 64 and hashes["silero"].startswith("1a153a22")
    assert json.loads(cli("report", "out", "--format", "json").stdout) == summary
    assert cli("report", "out").stdout == Path("out/report.md").read_text()
    assert Path("out/plots/vad-roc.png").read_bytes().startswith(b"\x89PNG")


def test_the_detection_error_on_ami_equals_pyannotes():
    folder = mirrored("data/vad/ami")
    summary = run_vad(corpus=folder, vad=SILERO, windows=32)
    references, regions = load_rttm(next(folder.glob("*.rttm"))), load_uem(next(folder.glob("*.uem")))
    metric = DetectionErrorRate()
    for row, scores in zip(files_of("out"), unpack(Path("out/frames/track-1.npz")), strict=True):
        said = Annotation()
        for index in np.flatnonzero(scores[: row["length"] // 512] >= 0.5):
            said[Segment(0.032 * index, 0.032 * (index + 1))] = "speech"
        metric(references[row["id"]], said, uem=regions[row["id"]])
    found = result(summary, SILERO, 32)
    assert found["detectionErrorRate"] == pytest.approx(abs(metric), abs=1e-6)
    assert found["missedSeconds"] == pytest.approx(metric["miss"], abs=1e-4)
    assert found["aucInterval"] is None and summary["clusteredBy"] == "recording"


def test_the_recipe_is_stratified_repeats_and_writes_no_audio():
    options = OFFLINE | {
        "librivad": "small",
        "vad": ["rms", f"{FAULTS}:Energy"],
        "windows": [20, 50],
        "clips": 2,
    }
    summary = run_vad(**options, jobs=2)
    rms = result(summary, "rms", 20)
    assert len(rms["cells"]) == 2 * 3 * 6 and summary["corpus"]["files"] == (6 + 3) * 3 * 6
    assert all(
        sum(stratum["frames"] for stratum in strata) == rms["frames"] for strata in rms["strata"].values()
    )
    by_snr = [stratum["auc"] for stratum in rms["strata"]["snr"]]
    assert by_snr == sorted(by_snr) and by_snr[-1] > 0.9
    # A joined clip belongs with its first part, and 18 mixtures of a clip are no more evidence than one.
    assert {found["clusters"] for found in summary["comparisons"]} == {6}
    assert rms["fileAuc"]["median"] == np.median([row["auc"]["rms/raw/20"] for row in files_of("out")])
    assert not [file for file in Path().rglob("*") if file.suffix in (".wav", ".flac")]
    assert run_vad(**options, jobs=1) == summary
    assert calls_of("out") == {} and not Path("out/earlier").exists()
    run_vad(**options | {"windows": [20, 30, 50]})
    assert set(calls_of("out")) == {"rms"}
    assert read_summary(next(Path("out/earlier").iterdir())) == summary


def test_a_generators_tree_is_read_with_its_strata():
    for index, clip in enumerate(demo_corpus().clips[:6]):
        samples, stem = clip.load().samples, f"{index}-1-0000" + "_+_0001" * (index % 2)
        style = "LibriSpeechConcat" if index % 2 else "LibriSpeech"
        labels = Path(f"t/Files/Labels/{style}/test-clean/{index}/1/{stem}.npy")
        labels.parent.mkdir(parents=True)
        np.save(labels, clip.labels.on_frames(1, len(samples))[0].astype(np.int16))
        places = [
            f"Results/{style}/test-clean/{noise}/{snr}"
            for noise in ("SSN_noise", "City_noise")
            for snr in (-5, 20)
        ]
        for place in (*places, f"Files/Datasets/{style}/test-clean/{index}/1"):
            Path("t", place).mkdir(parents=True, exist_ok=True)
            soundfile.write(f"t/{place}/{stem}.wav", samples, 16_000)
    summary = run_vad(corpus="t", vad="rms")
    strata = result(summary, "rms")["strata"]
    assert {key: {stratum[key] for stratum in strata[key]} for key in strata} == {
        "style": {"single", "joined"},
        "family": {"ssn", "city"},
        "snr": {"-5", "20"},
    }
    assert summary["corpus"]["files"] == 24 and summary["clusteredBy"] == "speaker"
    assert run_vad(corpus="t", vad="rms", speakers=2)["corpus"]["files"] == 8
    shutil.move("t/Results", "moved")
    assert run_vad(corpus="moved", labels="t/Files/Labels", vad="rms")["results"] == summary["results"]
    np.save(labels, np.load(labels)[:-160])
    with pytest.raises(InputError, match=rf"{labels.name.replace('+', '.')}: the labels run to"):
        run_vad(corpus="moved", labels="t/Files/Labels", vad="rms")


def test_an_enhancer_is_compared_with_raw_and_passthrough_equals_it():
    summary = run_vad(**OFFLINE, conditions="noise_snr0", vad="rms", backends=["wiener", "passthrough"])
    raw, wiener, same = (
        result(summary, "rms", backend=name)["auc"] for name in ("raw", "wiener", "passthrough")
    )
    (found,) = summary["comparisons"]
    assert same == raw and (found["backend"], found["baselineBackend"]) == ("wiener", "raw")
    assert found["aucDelta"] == wiener - raw != 0


def test_a_detector_that_was_trained_on_the_test_is_marked_and_never_chosen(standard):
    summary = run_vad(speakers=5, clips=1, conditions="clean", vad=["caller", "rms"])
    text = render(summary, "md")
    assert "| Caller (ours) ⚠ |" in text and "follows one caller" in text
    result(summary, "caller")["auc"] = 1.0
    assert answer(summary).headline.startswith("No other detector could be compared with RMS.")
    summary["results"] = [result(summary, "caller")]
    assert answer(summary).headline.startswith("This run cannot judge Caller (ours)")


def test_the_recipes_noises_count_as_data_of_the_test():
    Path("mine.yaml").write_text(f"adapter: {FAULTS}:Energy\ntrained_on: ESC-50")
    run_vad(**OFFLINE, librivad="small", vad="mine.yaml", clips=1, speakers=2)
    run = json.loads(Path("out/run.json").read_text())
    run["noises"][0]["sounds"][0]["name"] = "ESC-50"
    Path("out/run.json").write_text(json.dumps(run))
    assert "cannot judge" in answer(read_summary(Path("out"))).headline


def test_carried_state_runs_through_every_file_and_is_keyed_on_the_whole_list():
    Path("on.yaml").write_text(f"adapter: {FAULTS}:Counts\ncarries_state: true")
    for clips in (1, 2):
        run_vad(**OFFLINE, clips=clips, vad=["on.yaml", f"{FAULTS}:Counts"], jobs=2)
        ids = [row["id"] for row in files_of("out")]
        carried, fresh = (unpack(Path(f"out/frames/track-{number}.npz")) for number in (1, 2))
        in_order = np.concatenate([carried[ids.index(name)] for name in sorted(ids)]) * 2**20
        assert np.array_equal(in_order, np.arange(len(in_order)) + 1)
        assert {scores[0] * 2**20 for scores in fresh} == {1}
    with pytest.raises(InputError, match="only `nulltest vad`"):
        run_matrix(**OFFLINE, vad="on.yaml")


def test_the_ablation_is_one_command(standard):
    done = cli("vad", "--experiment", "ablation", "--condition", "noise_snr5", "--window", 20, "--window", 40)
    assert done.returncode == 0 and "the added zeros" in done.stdout
    summary = json.loads(Path("out/vad.json").read_text())
    assert {found["baselineVad"] for found in summary["comparisons"]} == {"silero:paper"}
    auc = {
        (item["vad"].removeprefix("silero:"), item["windowMs"]): item["auc"] for item in summary["results"]
    }
    assert auc["paper-no-means", 20] == auc["paper", 20]  # One chunk has no mean to take.
    assert len({auc[name, 40] for name, _ in auc}) == 6
    assert auc["paper-no-zeros", 20] > auc["paper", 20] + 0.05


@pytest.mark.parametrize(("labels", "said"), [("0\t1", "every frame"), ("0\t1\tnoise", "no frame")])
def test_labels_of_one_class_give_null_metrics(labels, said):
    recording("a", 1, labels)
    done = cli("vad", "--corpus", "c", "--vad", "rms", "--vad", SILERO)
    assert done.returncode == 0 and f"the labels mark {said} as speech" in done.stdout
    rms = result(json.loads(Path("out/vad.json").read_text()), "rms")
    assert (rms["frames"], rms["auc"], rms["ap"], files_of("out")[0]["auc"]["rms/raw/16"]) == (
        62,
        None,
        None,
        None,
    )


def test_labels_longer_than_the_audio_are_named_before_any_engine_runs():
    recording("a", 1, "0.5\t1.02")
    recording("b", 1, "500\t900")
    done = cli("vad", "--corpus", "c", "--vad", "rms")
    assert done.returncode == 2 and "b.txt: the labels run to 900.000 s" in done.stderr
    assert "a.txt" not in done.stderr and not Path("out").exists()


def test_audio_shorter_than_a_frame_is_named():
    recording("blip", 0.005, "0\t0.005")
    alone = cli("vad", "--corpus", "c", "--vad", "rms")
    assert alone.stdout.startswith("Nothing could be scored") and "blip" in alone.stdout
    recording("long", 1, "0.25\t0.5")
    summary = run_vad(corpus="c", vad=["rms", SILERO])
    assert result(summary, "rms")["frames"] == 62 and "blip" in summary["corpus"]["notes"][0]


def test_a_detector_that_returns_nan_fails_alone_and_names_the_file():
    faulty = [word for name in ("NanDetector", "NanOnLongClips") for word in ("--vad", f"{FAULTS}:{name}")]
    done = cli("vad", "--corpus", DEMO, "--vad", "rms", *faulty)
    summary = json.loads(Path("out/vad.json").read_text())
    assert done.returncode == 3 and "returned nan" in done.stderr and demo_corpus().clips[0].id in done.stderr
    assert [item["status"] for item in summary["results"]] == ["ok", "failed", "partial"]
    assert result(summary, "nandetector")["auc"] is None
    (found,) = summary["comparisons"]
    assert found["verdict"] not in ("better", "tie")
    assert found["clusters"] == result(summary, "nanonlongclips")["files"] < 9


def test_a_changed_track_is_noticed():
    run_vad(**OFFLINE, vad="rms")
    Path("out/frames/track-1.npz").write_bytes(b"")
    with pytest.raises(InputError, match=r"track-1.npz: is missing or was changed"):
        read_summary(Path("out"))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"vad": "selero"}, "Did you mean 'silero'"),
        ({"windows": 0.02}, "--window: should be greater than or equal to 5"),
        ({"librivad": "huge"}, "--librivad: should be 'small'"),
        ({"librivad": "small", "conditions": "clean"}, "Leave out --condition"),
        ({"experiment": "Ablation", "vad": "rms"}, "its own detectors"),
        ({"labels": "."}, "Give --corpus too"),
        ({"corpus": DEMO / "voices"}, "no recording has speech labels"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(InputError, match=message):
        run_vad(**options)
