"""From bare recordings of real calls to a diagnosis, and on to a verdict from marks."""

import json
import shlex
import shutil
from pathlib import Path

import numpy as np
import pytest
import soundfile
from msgspec.structs import replace
from support import FAULTS, cli, pinned

from nulltest import InputError, compare_runs, run_turns
from nulltest.conditions.condition import find_condition
from nulltest.data.corpora.finding import Reading, read_built_in
from nulltest.data.corpus import subset
from nulltest.data.sounds import choose_sounds
from nulltest.report.render import answer, render
from nulltest.report.terminal import to_terminal
from nulltest.report.writing import write_page
from nulltest.results.diagnosis.marks import blank_marks
from nulltest.results.diagnosis.records import fair_order, read_diagnosis
from nulltest.results.diagnosis.settling import settle
from nulltest.results.plain import to_json, to_plain
from nulltest.results.stored import read_summary
from nulltest.scoring.frames import intersection, spans_from_seconds
from nulltest.studies.config import SEED

PARTIES = {"channel": 0, "agent_channel": 1, "jobs": 1}
QUICK = {**PARTIES, "private": True}  # A private run cuts no excerpts.
SECONDS = 40


class Calls:
    """Seven Harper Valley calls with a voice in the caller's room, and two of them untouched."""

    def __init__(self, home):
        pinned("data/librispeech-alignments/words_and_indices.txt")
        self.home, self.folder = home, home / "zqx calls"
        clips, sounds = subset(read_built_in(Reading()).clips, 7, 1, SEED), choose_sounds(None, None, None)

        def channels(clip, condition):
            signal = find_condition(condition).apply(clip, sounds, SEED)
            return np.column_stack([signal.audio.samples, signal.far_end.samples])[: SECONDS * 8000]

        self.voiced = [channels(clip, "room_talker_snr12") for clip in clips]
        self.untouched = [channels(clip, "clean") for clip in clips[:2]]
        self.speech = {f"zqx{number}": clip.labels.speech for number, clip in enumerate(clips)}
        write(self.voiced, self.folder)

    def true_marks(self, count, seed=SEED):
        stored = read_diagnosis(self.home / "out")

        def mark(moment):
            said = intersection(self.speech[moment.call.id], spans_from_seconds([(moment.start, moment.end)]))
            return "caller" if sum(end - start for start, end in said) >= 1600 else "not the caller"

        marks = {moment.id: mark(moment) for moment in fair_order(stored.calls, seed)[:count]}
        return replace(blank_marks(stored.calls, stored.run.setups, seed), marks=marks)


def write(calls, folder="calls"):
    Path(folder).mkdir()
    for number, samples in enumerate(calls):
        soundfile.write(f"{folder}/zqx{number}.wav", samples, 8000, "FLOAT")


def said(out="out"):
    summary = read_summary(Path(out))
    return " ".join(to_terminal(answer(summary), summary.corpus.notes).split())


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    calls = Calls(tmp_path_factory.mktemp("zqx"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("NULLTEST_CACHE", str(calls.home / "cache"))
        calls.forecast = run_turns(corpus=calls.folder, **PARTIES, dry_run=True, out=calls.home / "out")
        options = ["--corpus", "zqx calls", "--channel", 0, "--agent-channel", 1, "--jobs", 1]
        calls.printed = cli("turns", *options, cwd=calls.home).stdout
    return calls


@pytest.fixture
def calls(made, monkeypatch):
    monkeypatch.setenv("NULLTEST_CACHE", str(made.home / "cache"))
    return made


def test_the_answer_names_the_fault_its_cause_and_the_next_command(calls):
    assert calls.forecast["callsLeft"] == {"silero": 7, "caller": 7}
    headline = " ".join(calls.printed.partition("\n\n")[0].split())
    assert headline.startswith("Your agent would stop talking in ")
    assert headline.endswith("The likely cause is background voices.")
    assert "false" not in calls.printed.lower()
    assert (
        "\n    nulltest turns --corpus 'zqx calls' --channel 0 --agent-channel 1 --marks marks.json\n"
        in calls.printed
    )
    silero, caller = read_summary(calls.home / "out").results
    assert silero.interrupted.value > 0.7 and caller.interrupted.value < silero.interrupted.value / 2


def test_the_report_is_rebuilt_from_the_folder_and_a_private_page_names_nothing(calls):
    out = Path(shutil.copytree(calls.home / "out", "copy"))
    summary = read_summary(out)
    assert render(summary, "md") == (out / "report.md").read_text()
    assert render(summary, "json") == (out / "diagnosis.json").read_text()
    assert "raw,silero,livekit,interrupted," in render(summary, "csv")
    assert "zqx" in (out / "report.html").read_text()
    page = write_page(summary, out, private=True).read_text()
    assert "background voices in all 7 calls" in page and "zqx" not in page and len(page) < 100_000
    with pytest.raises(InputError, match=r"is a diagnosis of calls with no speech labels.*--marks"):
        compare_runs(out, out)


def test_marks_give_a_verdict_with_no_engine_call_after_the_calls_are_renamed(calls):
    write(reversed(calls.voiced), "zqx moved")
    Path("zqx moved/marks.json").write_text(to_json(calls.true_marks(None)))
    summary = run_turns(corpus="zqx moved", **QUICK, marks="zqx moved/marks.json")
    assert json.loads(Path("out/run.json").read_text())["engineCalls"] == {}
    (found,) = summary["comparisons"]
    assert found["falseInterruptions"]["verdict"] == "better" and found["falseInterruptions"]["delta"] < -0.5
    assert said().startswith(("Change from Silero to Caller", "Keep Silero for now"))
    assert "False interruptions with Caller (ours): about " in said()
    assert "zqx" not in write_page(read_summary(Path("out")), Path("out")).read_text()


def test_a_few_marks_hold_what_the_full_labels_say(calls):
    rows = read_diagnosis(calls.home / "out").calls
    truth = settle(rows, calls.true_marks(None))
    samples = [settle(rows, calls.true_marks(25, seed)) for seed in range(40)]
    for figure in ("false_interruptions", "missed", "overall"):
        intervals = [getattr(each, figure).interval for each in samples]
        assert sum(least <= getattr(truth, figure).delta <= most for least, most in intervals) >= 38


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        ({}, {"corpus": "calls"}, "was marked on other calls"),
        ({}, {"speakers": 6}, "some were added, removed or changed"),
        ({}, {"endpointers": "silero"}, r"settles the disputes between silero \(raw, livekit\) and caller"),
        ({}, {"seed": 1}, f"--seed {SEED}"),
        ({"sample": "0"}, {}, "now disagree at other moments"),
        ({"marks": {"x": "caller"}}, {}, "'x' is no disputed moment"),
        ({"marks": {"x": "maybe"}}, {}, 'A mark is "caller"'),
        ({"marks": {}}, {}, "holds no marks yet"),
        ({"nulltest": None}, {}, "is not a file of marks"),
    ],
)
def test_marks_of_anything_else_are_refused(calls, change, options, message):
    write(calls.untouched)
    Path("marks.json").write_text(json.dumps(to_plain(calls.true_marks(20)) | change))
    with pytest.raises(InputError, match=f"marks.json: .*{message}"):
        run_turns(**{"corpus": calls.folder, **QUICK, "marks": "marks.json", **options})
    assert not Path("out").exists()


def test_untouched_calls_raise_no_alarm_and_a_cause_in_some_calls_is_counted(calls):
    write(calls.untouched)
    summary = run_turns(corpus="calls", **QUICK)
    assert (summary["findings"], summary["fault"]) == ([], None)
    assert said().startswith("No large fault shows in these 2 calls")
    write([*calls.untouched, calls.voiced[2], calls.untouched[0]], "some")
    run_turns(corpus="some", **QUICK)
    assert said().startswith("In 1 of the 3 calls, your agent would stop talking in")
    assert "background voices in 1 of the 3 calls (zqx2.wav)" in said()
    assert "same audio as another: 1, such as zqx3.wav" in said()


@pytest.mark.parametrize(
    ("change", "options", "opening", "more"),
    [
        (lambda call: call[:, 0], {}, "These recordings have one channel", "a channel each"),
        (lambda call: call[:, [0, 0]], {}, "These recordings hold the same sound", "a channel each"),
        (lambda call: call * [1, 0], {}, "The agent's channel is silent in all 2 calls", "your recorder"),
        (
            lambda call: call,
            {"agent_channel": None},
            "Your agent would take",
            "--channel 0 --agent-channel 1",
        ),
        (lambda call: call[:, ::-1], {}, "The channels look swapped", "--channel 1 --agent-channel 0"),
    ],
)
def test_other_channels_get_an_answer_that_names_the_cause(calls, change, options, opening, more):
    write(map(change, calls.voiced[:2]))
    run_turns(corpus="calls", **QUICK | options, vad="silero")
    assert said().startswith(opening) and more in said()
    assert "swapped" in opening or "The likely cause is background voices" in said()


def test_a_few_odd_calls_are_named_and_spoil_nothing(calls):
    first, second, *rest = calls.voiced
    write([second[:, ::-1], first[:, 0], *rest[:3]])
    summary = run_turns(corpus="calls", **QUICK, vad="silero")
    assert summary["fault"] == {"measure": "interrupted", "cause": "voices"}
    assert "swapped in 1 of the 4 calls (zqx0.wav)" in said() and "one channel: 1, such as zqx1.wav" in said()
    assert shlex.split(said().partition("listens for the caller alone: ")[2])[8:12] == [
        *("--vad", "silero", "--vad", "caller")
    ]
    with pytest.raises(
        InputError, match=r"zqx0.wav: has channels that differ.*--channel 0 --agent-channel 1"
    ):
        run_turns(corpus="calls")


def test_labels_that_are_few_or_drawn_by_a_detector_open_the_answer(calls):
    write(calls.voiced[:3])
    for call in read_diagnosis(calls.home / "out").calls[:2]:
        drawn = "".join(f"{start}\t{end}\tspeech\n" for start, end, _ in call.hearings[0].turns)
        Path(f"calls/{call.id}.labels.txt").write_text(drawn)
    assert run_turns(corpus="calls", **QUICK, endpointers="livekit")["study"] == "turns"
    assert said().startswith("Do not rely on these figures: in 2 of the 2 calls")
    assert "Only 2 of your 3 calls have speech labels" in said()
    assert run_turns(corpus="calls", **QUICK, ignore_labels=True)["findings"][0]["calls"] == 3


def test_a_detector_that_fails_is_named(calls):
    write(calls.voiced[:1])
    summary = run_turns(corpus="calls", **QUICK, vad=["silero", f"{FAULTS}:NanDetector"])
    assert summary["failures"][0]["rows"] == 1 and said().startswith("Nothing was measured")


def test_harmless_music_is_not_blamed_for_a_caller_who_talks_over_the_agent(calls):
    clip = next(clip for clip in read_built_in(Reading()).clips if clip.id.startswith("baf6"))
    signal = find_condition("music_snr10").apply(clip, choose_sounds(None, None, None), SEED)
    write([np.column_stack([signal.audio.samples, signal.far_end.samples])])
    summary = run_turns(corpus="calls", **QUICK, vad="silero")
    assert [each["cause"] for each in summary["findings"]] == ["noise"]
    assert summary["fault"] == {"measure": "interrupted", "cause": None}
