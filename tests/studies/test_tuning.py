"""`nulltest tune` as a user runs it, on calls whose right answer is known."""

import json
import os
import shutil
from pathlib import Path

import numpy as np
import pytest
import soundfile
from plain_reports import answer, read_summary, render
from support import FAULTS, FIXTURES, ROOT, cli, flags

from nulltest import InputError
from nulltest.data.conversations import compose
from nulltest.data.corpus import Corpus
from nulltest.data.sounds import choose_sounds
from nulltest.data.synthetic import FOLDER as DEMO
from nulltest.data.synthetic import demo_corpus
from nulltest.engines.endpointers.settings import find_endpointer
from nulltest.engines.registry import find_engine
from nulltest.live import FrontEnd
from nulltest.live.file import read_front_end
from nulltest.studies.config import read_settings
from nulltest.studies.tune.candidates import candidate_specs, name_from
from nulltest.studies.tune.config import TuneConfig, weighted_conditions
from nulltest.studies.tune.halves import halves_of, split_speakers
from nulltest.studies.tune.study import run_tuning

STORED, FIRST = FIXTURES / "format-1", FIXTURES / "first-tuning"
# A whine holds the detector open unless all of it goes, and the recognizer does best with half of it.
ENGINES = '''
import numpy as np

WHINE = np.tile(np.float32([1, -1]), 256)

class Notch:
    id, label = "notch", "<b>Notch"
    sample_rate, block_size, algorithmic_latency_ms = 16_000, 512, 32.0

    def reset(self):
        self.last = np.zeros(512, dtype=np.float32)

    def process(self, block):
        before, self.last = self.last, block - WHINE * (block @ WHINE / 512)
        return before

class Level:
    sample_rate, block_size = 16_000, 512

    def reset(self):
        pass

    def process(self, block):
        return min(1.0, 20 * float(block.std()))

class Deaf(Level):
    """To the whine."""

    def process(self, block):
        return super().process(block[::2])

class Fussy:
    id, sample_rate = "fussy", 16_000

    def transcribe(self, samples):
        return "one two three four" if 0.05 < samples[:512].std() < 0.15 else "one"

class Stuck(Fussy):
    def transcribe(self, samples):
        heard = super().transcribe(samples)
        return heard if heard == "one" else heard + " five six seven eight nine" * 3 + " again" * 200
'''
STUDY = """
corpus: calls.csv
backends: engines.py:Notch
today: today.yaml
vad: engines.py:Level
stt: engines.py:Fussy
max_latency: 700
jobs: 1
"""
SPEECH = ((1.024, 2.048), (2.368, 3.008))  # One turn, with a pause of 320 ms.


@pytest.fixture(scope="module")
def tuned(tmp_path_factory):
    folder, rows = tmp_path_factory.mktemp("tuning"), ["audio,text,speaker"]
    for speaker in range(14):
        call = np.tile([0.2, -0.2], 60_000)
        for start, end in SPEECH:
            said = np.arange(round(16_000 * start), round(16_000 * end))
            call[said] += 0.1 * np.sin(said * (0.1 + speaker / 100))
        soundfile.write(folder / f"{speaker}.wav", call, 16_000)
        (folder / f"{speaker}.labels.txt").write_text(
            "".join(f"{start}\t{end}\tspeech\n" for start, end in SPEECH)
        )
        rows.append(f"{speaker}.wav,one two three four,caller {speaker}")
    files = {"calls.csv": "\n".join(rows), "engines.py": ENGINES, "study.yaml": STUDY}
    files |= {"today.yaml": "vad: engines.py:Level", "deaf.yaml": "vad: engines.py:Deaf"}
    for name, text in files.items():
        (folder / name).write_text(text)
    done = cli("tune", "study.yaml", cwd=folder, env=os.environ | {"NULLTEST_CACHE": str(folder / "cache")})
    return folder, done


@pytest.fixture
def again(tuned, monkeypatch):
    monkeypatch.setenv("NULLTEST_CACHE", str(tuned[0] / "cache"))
    return lambda **options: run_tuning(tuned[0] / "study.yaml", **options)


def deaf(tuned):
    """The options of a user who runs the detector that does not hear the whine, and tries nothing else."""
    return {
        "today": tuned[0] / "deaf.yaml",
        "vad": f"{tuned[0]}/engines.py:Deaf",
        "backends": "raw",
        "stt": "none",
    }


def test_it_finds_each_listeners_own_feed_and_live_gives_what_it_measured(tuned):
    folder, done = tuned
    assert done.returncode == 0, done.stderr
    assert " ".join(done.stdout.split()).startswith(
        "Change to this: clean the detector's audio with <b>Notch and clean the recognizer's audio with <b>Notch, 50%"
    )
    summary = json.loads((folder / "out/tuning/tuning.json").read_text())
    words, turns = summary["recognizer"], summary["detector"]
    assert [arm["wer"]["value"] for arm in words["choosing"]] == [0.75, 0, 0.75]
    assert [arm["backend"] for arm in words["heldOut"]] == ["raw", "notch@0.5"]
    assert (words["trial"]["werDelta"], words["trial"]["clusters"]) == (-0.75, 7)
    # On raw audio the turn never ends, and the endpointer is open before it and after it.
    assert (turns["untuned"]["faults"]["value"], turns["heldOut"][0]["faults"]["value"]) == (3, 0)
    # Today's 500 ms are 16 frames, and the enhancer lags by one more.
    assert summary["budgets"]["latencyMs"]["value"] == 544
    assert (
        summary["budgets"]["rtf"]["value"] == summary["backends"][1]["rtf"] + summary["detectors"][0]["rtf"]
    )
    assert (
        "&lt;b&gt;Notch" in (report := (folder / "out/tuning/report.md").read_text()) and "<b>" not in report
    )

    front = FrontEnd.from_file(folder / "out/tuning/front-end.yaml")
    call = soundfile.read(folder / f"{summary['speakers']['heldOut'][0].split()[1]}.wav", dtype="int16")[0]
    start, end = (event for event in front.push(call).events if "turn" in event.kind)
    assert (start.since, end.time) == pytest.approx((1.024, 3.008 + 0.544))
    assert end.audio[:512].std() == pytest.approx(0.1, abs=1e-4)


def test_a_feed_is_chosen_by_judged_errors_and_refused_if_it_loops_more(tuned, again):
    said = "one two three four" + " five six seven eight nine" * 3 + " and so on" * 5
    for speaker in range(14):
        shutil.copy(tuned[0] / f"{speaker}.wav", f"{speaker}.wav")
    rows = [f"{speaker}.wav,{said},caller {speaker}" for speaker in range(14)]
    Path("long.csv").write_text("\n".join(["audio,text,speaker", *rows]))
    summary = again(corpus=Path("long.csv").resolve(), stt=f"{tuned[0]}/engines.py:Stuck")
    words = summary["recognizer"]
    assert (words["challenger"], words["backend"], words["trial"]["cause"]) == (
        "notch@0.5",
        "raw",
        "more loops",
    )
    assert words["trial"]["werDelta"] == pytest.approx((16 - 33) / 34) and words["loopChange"]["delta"] == 1
    assert words["heldOut"][1]["wer"]["value"] == pytest.approx(200 / 34, abs=1e-4)


def test_a_tight_rtf_budget_leaves_raw_and_says_so(again):
    summary = again(max_rtf=1e-9)
    headline, points = answer(summary)
    assert headline.startswith("Nothing here fixes it") and not summary["budgets"]["rtf"]["met"]
    assert "The worst remaining fault: your agent stops talking by mistake 200 times" in headline
    assert summary["frontEnd"]["recognizer_backend"] == summary["frontEnd"]["detector_backend"] == "raw"
    assert "Not tried for the detector, as too slow for --max-rtf: notch@0.5 and notch." in points
    assert "Warning: your agent would not answer 7 of the 7 held-out turns." in points


def test_budgets_that_no_setting_meets(tuned, again):
    done = cli(
        "tune", tuned[0] / "study.yaml", *flags(deaf(tuned)), "--max-latency", 300, "--max-cutoffs", "5%"
    )
    said = " ".join(done.stdout.split())
    assert done.returncode == 1 and said.startswith("Nothing here fixes it")
    assert "It misses the budget for cutoffs (100.0%, where 5.0% is allowed)" in said
    assert "What you have misses the budget for the mean wait (512 ms, where 300 ms is allowed)" in said


def test_another_detector_is_preferred_to_an_enhancer_and_keeps_todays_endpointer(tuned, again):
    Path("mine.yaml").write_text(
        "{base: livekit, smoothing: 0.1, leave_threshold: 0.3, turn_silence_ms: 600.5}"
    )
    Path("front.yaml").write_text(f"vad: {tuned[0]}/engines.py:Level\nendpointer: mine.yaml")
    summary = again(today=Path("front.yaml"), vad=f"{tuned[0]}/engines.py:Deaf", stt="none", out="first")
    written = read_front_end(Path("first/front-end.yaml"))
    assert written.vad.name.endswith(":Deaf") and summary["detector"]["advice"] == "tuned"
    assert written.endpointer[0].behaviour() == find_endpointer("mine.yaml")[0].behaviour()

    # That file is what the user runs next, and nothing beats it.
    summary = again(today="first/front-end.yaml", stt="none", out="second/deeper")
    assert answer(summary)[0] == "Keep what you have. No other set-up did better."
    kept = read_front_end(Path("second/deeper/front-end.yaml"))
    assert (kept.vad.adapter, kept.endpointer[0].behaviour()) == (
        written.vad.adapter,
        written.endpointer[0].behaviour(),
    )
    assert summary["frameworks"] is None and "```" not in render(summary, "md")


def test_an_enhancer_that_the_user_runs_is_the_one_to_beat(tuned, again):
    notch = f"{tuned[0]}/engines.py:Notch"
    Path("front.yaml").write_text(
        f"{{vad: '{tuned[0]}/engines.py:Level', detector_backend: '{notch}', recognizer_backend: '{notch}'}}"
    )
    summary = again(today="front.yaml")
    assert [arm["backend"] for arm in summary["recognizer"]["heldOut"]] == ["notch", "notch@0.5"]
    assert (summary["detector"]["advice"], summary["detector"]["backend"]) == ("preset", "notch")
    assert (
        answer(summary)[0].startswith("Change to this: clean the recognizer's audio")
        and summary["frameworks"]
    )


def test_a_setup_stays_unless_another_is_shown_to_beat_it(tuned, again):
    summary = again(**deaf(tuned))
    assert summary["detector"]["againstPreset"]["faultsDelta"] == 0 and summary["frameworks"] is None
    # It takes 512 ms, so here it yields to a quicker one with no more faults, but only on enough speakers.
    summary = again(**deaf(tuned), max_latency=450)
    assert summary["detector"]["advice"] == "tuned" and summary["budgets"]["latencyMs"]["value"] == 416
    assert "Your agent then answers after 416 ms, down from 512." in answer(summary)[0]
    assert again(**deaf(tuned), max_latency=450, speakers=8)["detector"]["advice"] == "preset"


def test_a_dry_run_counts_the_calls_that_the_run_makes_and_writes_nothing(tuned):
    forecast = run_tuning(tuned[0] / "study.yaml", dry_run=True, out="out")
    made = int(tuned[1].stdout.partition("Engine calls: ")[2].partition(".")[0])
    assert sum(forecast["callsLeft"].values()) == made - 2  # The run also timed its two streaming engines.
    assert "Work: " in tuned[1].stderr and not Path("out").exists()


def test_private_is_an_option_as_in_the_other_studies(tuned, again):
    for option, names_the_corpus in (([], True), (["--private"], False)):
        done = cli("tune", tuned[0] / "study.yaml", "--stt", "none", *option)
        assert done.returncode == 0
        assert ("calls.csv" in Path("out/tuning/report.html").read_text()) == names_the_corpus


def test_under_pipecats_rules_the_endpointer_is_pipecats(tuned, again):
    Path("front.yaml").write_text(f"vad: {tuned[0]}/engines.py:Level\nendpointer: pipecat:vad")
    summary = again(today="front.yaml", framework="Pipecat", stt="none")
    own = FrontEnd.from_file("out/tuning/front-end.yaml").settings
    assert (own.rules, own.leave, own.silence_ms, own.turn_silence_ms) == ("pipecat", own.threshold, 200, 600)
    assert summary["detector"]["untuned"]["preset"] == "pipecat:vad"
    strategy = summary["frameworks"]["pipecat"]["SpeechTimeoutUserTurnStopStrategy"]
    assert strategy["user_speech_timeout"] == 0.4


def test_with_few_speakers_even_a_clear_winner_leaves_raw(again):
    summary = again(speakers=8)
    assert (summary["recognizer"]["challenger"], summary["detector"]["challenger"]) == ("notch@0.5", "notch")
    headline, points = answer(summary)
    assert headline.startswith("Keep what you have, for now") and points[0].startswith("Too few speakers: 4")
    assert read_front_end(Path("out/tuning/front-end.yaml")).detector_backend.name == "raw"


def test_an_enhancer_that_fails_is_reported_and_never_chosen(tuned, again):
    done = cli(
        "tune", tuned[0] / "study.yaml", "--backend", f"{FAULTS}:DiesOnLongClips", "--speakers", 2, "--mix", 1
    )
    assert done.returncode == 3 and "process died" in done.stderr
    front_end = read_front_end(Path("out/tuning/front-end.yaml"))
    assert front_end.recognizer_backend.name == front_end.detector_backend.name == "raw"


def test_earlier_files_are_kept_and_another_studys_folder_is_refused(again):
    again(out="out", speakers=2)
    Path("out/front-end.yaml").write_text(edited := Path("out/front-end.yaml").read_text() + "# Mine\n")
    Path("out/report.md").write_text("Notes")
    for _ in range(2):
        again(out="out", speakers=2)
    (kept,) = Path("out/earlier").iterdir()
    assert [(kept / name).read_text() for name in ("front-end.yaml", "report.md")] == [edited, "Notes"]
    shutil.copytree(STORED / "matrix", "matrix")
    with pytest.raises(InputError, match="holds another study's results"):
        again(out="matrix")


def test_no_conversation_mixes_the_halves_and_the_seed_decides_them():
    corpus, sounds = demo_corpus(), choose_sounds(voices=DEMO / "voices")
    ((clean, _),) = weighted_conditions(read_settings(TuneConfig, None, {"conditions": "clean"}))
    splits = [split_speakers(corpus, seed) for seed in range(9)]
    assert len({tuple(split.choosing) for split in splits}) > 1 and splits[0] == split_speakers(corpus, 0)
    halves = halves_of(
        corpus.clips,
        splits[0],
        [clean],
        sounds,
        0,
        lambda clips: compose(Corpus("", clips), sounds.voices, 0).clips,
    )
    heard = [
        sorted({piece.clip.speaker for item in half.inputs for piece in item.clip.pieces}) for half in halves
    ]
    assert heard == [splits[0].choosing, splits[0].held_out]
    assert sorted(heard[0] + heard[1]) == [
        "cori",
        "john",
        "ljspeech",
    ]


@pytest.mark.parametrize(
    ("name", "moved"),
    [
        ("deepfilternet3:12db@0.5", "deepfilternet3:12db@0.5"),
        ("mine.yaml@25%", "../study/mine.yaml@0.25"),
        ("pipecat:mine.py:Filter", "pipecat:../study/mine.py:Filter"),
        ("gtcrn:mine.onnx", "gtcrn:../study/mine.onnx"),
        (f"{FAULTS}:Sound", f"{FAULTS}:Sound"),
    ],
)
def test_the_file_names_an_engine_from_its_own_folder(name, moved):
    Path("study").mkdir()
    for file in ("mine.yaml", "mine.py", "mine.onnx"):
        Path("study", file).write_text("base: wiener")
    assert name_from(Path("out"), find_engine("backend", name, Path("study")), Path("study")) == moved


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "max_cutoffs: 5",
            "line 1, key max_cutoffs: 5 could be a share or a percentage. Write it as 5% or 0.05",
        ),
        ("max latency: 1.2", "line 1, key max_latency: looks like seconds"),
        ("mixes: [0.5, 50]", r"key mixes\[2\]: should be less than or equal to 1"),
        (
            "weights:\n  clean: 1\n  babel_snr5: 2",
            "line 3, key weights.babel_snr5: .* Did you mean 'babble_snr5'",
        ),
        ("conditions: clean\nweights: {reverb: 2}", "line 2, .*'reverb' is not among the conditions"),
        ("weights:\n  clean: -1", "line 2, key weights.clean: should be greater than or equal to 0"),
        ("weights: {clean: 70%, reverb: 30}", "some are percentages and some are not"),
        ("weights: [clean]", "'clean' has no weight"),
        ("weights: {clean: 0, no_speech: 1}", "no condition with speech has a weight"),
        ("stt: [moonshine, sphinx]", "line 1, key stt: the tuner takes one recognizer"),
        ("today: livkit", "line 1, key today: Unknown endpointer"),
        ("today: absent.yaml", "line 1, key today: .*absent.yaml"),
        ("today: pipecat\nframework: livekit", "line 2, key framework: .* follows the rules of pipecat"),
        ("marks: marks.json", "line 1, key marks: give the calls"),
        (
            f"corpus: {DEMO}\nmarks: marks.json\nmax_latency: 900",
            "line 3, key max_latency: marks only choose",
        ),
        ("vad: silero:segments", "cannot run in a live call"),
        ("backends: files:.", "cannot run in a live call"),
        ("endpointer: pipecat", "line 1, key endpointers?: the tuner chooses the endpointer"),
        (f"corpus: {DEMO}\nspeakers: 1", "has one speaker"),
        (f"corpus: {DEMO}\nstt: none", "nothing to tune. No recognizer was asked for. .* --compose"),
    ],
)
def test_a_mistake_in_the_config(text, message):
    Path("study.yaml").write_text(text)
    with pytest.raises(InputError, match=message):
        run_tuning("study.yaml")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("format: 2\nnew: 1", "line 1, key format: is 2, and this nulltest reads up to 1"),
        ("vad: rms\ndetector_backend: gtcrn@50", "line 2, key detector_backend: .* from 0 to 1"),
        (
            "endpointer:\n  base: livekit\n  silence_ms: 0.9",
            "line 3, key endpointer.silence_ms: looks like seconds",
        ),
        ("endpointer: livkit", "line 1, key endpointer: Unknown endpointer"),
        ("recognizer_backend: files:.", "line 1, key recognizer_backend: .* cannot run in a live call"),
        ("backend: gtcrn", "line 1, key backend: unknown key"),
    ],
)
def test_a_mistake_in_a_front_ends_file(text, message):
    Path("front.yaml").write_text(text)
    with pytest.raises(InputError, match=message):
        FrontEnd.from_file("front.yaml")


def test_the_stored_formats_open():
    study = read_settings(TuneConfig, STORED / "tune.yaml", {})
    weights = {condition.name: weight for condition, weight in weighted_conditions(study)}
    assert weights == {"clean": 3, "babble_snr5": 1, "low_level": 0.5}
    assert [spec.id for spec in candidate_specs(study)] == ["raw", "wiener@0.5", "wiener", "gtcrn@0.25"]
    assert (study.values.max_cutoffs, study.values.framework) == (0.15, "pipecat")
    parts = read_front_end(STORED / "front-end.yaml")
    assert (parts.recognizer_backend.wet, parts.detector_backend.id, parts.vad.id) == (0.25, "wiener", "rms")
    assert (parts.endpointer[0].min_volume, parts.endpointer[0].silence_ms) == (0.6, 900)


def test_a_folder_of_the_first_tuner_opens_whole():
    def holds(found, stored):
        if isinstance(stored, dict):
            return all(key in found and holds(found[key], value) for key, value in stored.items())
        if isinstance(stored, list):
            return len(found) == len(stored) and all(map(holds, found, stored))
        return found == stored

    summary = read_summary(FIRST)
    assert holds(summary, json.loads((FIRST / "tuning.json").read_text()))
    report = render(summary, "md")
    assert all(figure in report for figure in ("12.7 (9.5 to 16.0)", "-2.2 (-8.5 to +4.0)", "45 of the 45"))
    assert read_front_end(FIRST / "front-end.yaml").recognizer_backend.id == summary["recognizer"]["backend"]


def test_a_tunings_folder_gives_its_report_again_and_a_private_page(tuned):
    shutil.copytree(tuned[0] / "out/tuning", "tuning")
    assert cli("report", "tuning").stdout == Path("tuning/report.md").read_text()
    assert read_summary(Path("tuning")) == json.loads(Path("tuning/tuning.json").read_text())
    assert "calls.csv" in Path("tuning/report.html").read_text()
    assert cli("report", "tuning", "--format", "html", "--private").returncode == 0
    assert "calls.csv" not in Path("tuning/report.html").read_text()


def test_what_a_tunings_folder_cannot_give():
    shutil.copytree(FIRST, folder := Path("tuning"))
    with pytest.raises(InputError, match="keeps no rows"):
        read_summary(folder, margin=3)
    with pytest.raises(InputError, match="Use --format json"):
        render(read_summary(folder), "csv")
    record = folder / "tuning.json"
    record.write_text(record.read_text().replace('"loops": 0', '"loops": "none"'))
    with pytest.raises(InputError, match=r"tuning.json: was changed .*loops"):
        read_summary(folder)


def test_the_default_conditions_are_the_manuals_and_have_no_other_voices():
    conditions = [each for each, _ in weighted_conditions(read_settings(TuneConfig, None, {}))]
    manual = " ".join((ROOT / "docs/cutoffs.md").read_text().split())
    assert "`{}`, `{}` and `{}` alike".format(*(each.name for each in conditions)) in manual
    assert not {"babble", "competing"} & {
        name for each in conditions for step in each.definition() for name in step
    }


def test_the_manuals_config_is_read():
    manual = (ROOT / "docs/cutoffs.md").read_text()
    Path("tune.yaml").write_text(manual.rpartition("```yaml")[2].partition("```")[0])
    weighted = weighted_conditions(read_settings(TuneConfig, Path("tune.yaml"), {}))
    assert [weight for _, weight in weighted] == [0.6, 0.3, 0.1]
