"""The manual's examples run as written, and its links lead somewhere."""

import json
import re
import runpy
import shlex
import shutil
from pathlib import Path

import pytest
import soundfile
import typer
from msgspec.structs import replace
from support import ROOT, cli, make_calls, noisy_call, pinned, rows_of
from typer.testing import CliRunner

import nulltest
import nulltest.live
from nulltest.base.options import FLAGS
from nulltest.cli import app
from nulltest.conditions.condition import find_condition, preset_names
from nulltest.conditions.steps import STEPS
from nulltest.engines.endpointers.settings import PRESETS, Endpointer, find_endpointer
from nulltest.engines.registry import find_engine
from nulltest.engines.spec import EngineFile
from nulltest.live.file import FrontEndFile
from nulltest.results.diagnosis.marks import blank_marks
from nulltest.results.diagnosis.records import fair_order, read_diagnosis
from nulltest.results.plain import to_json
from nulltest.results.turns.figures import TurnFigure
from nulltest.studies.config import SEED, MatrixConfig, read_settings

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def text_of(page):
    return (ROOT / "docs" / page).read_text()


def blocks(page, *languages):
    return re.findall(rf"^```(?:{'|'.join(languages)})\n(.*?)^```", text_of(page), re.M | re.S)


def write_files(page):
    """A block that opens with a file's name in a comment is that file."""
    for block in blocks(page, "python", "yaml"):
        if named := re.match(r"# ([\w.]+)[,\n]", block):
            Path(named[1]).write_text(block)


def commands(page):
    """The arguments of each nulltest command, up to any operator of the shell."""
    lines = [line for block in blocks(page, "sh", "console") for line in block.splitlines()]
    typed = (re.match(r"(?:\$ )?nulltest ([^|>]*)", line) for line in lines)
    return [shlex.split(found[1], comments=True) for found in typed if found]


def printed_by(*words):
    """Runs a command in this process, which saves starting an interpreter."""
    done = CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done.stdout


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_command_and_option_exists(page):
    for words in commands(page):
        command = typer.main.get_command(app)
        while hasattr(command, "commands"):
            command = command.commands[words.pop(0)]
        command.make_context(command.name, words)


def test_from_bare_calls_with_a_background_voice_to_code_for_the_agent():
    pinned("data/harper-valley/LICENSE")
    export, diagnose, settle, tune = commands("background-voices.md")
    assert "Wrote 5 files" in printed_by(*export, "--speakers", 5, "--clips", 1)
    assert "The likely cause is background voices." in " ".join(printed_by(*diagnose, "--jobs", 1).split())
    assert "Start marking" in Path("out/report.html").read_text()
    stored = read_diagnosis(Path("out"))
    marks = {moment.id: "not the caller" for moment in fair_order(stored.calls, SEED)}
    Path("marks.json").write_text(
        to_json(replace(blank_marks(stored.calls, stored.run.setups, SEED), marks=marks))
    )
    assert printed_by(*settle, "--jobs", 1).startswith("Change from Silero to Caller")
    assert printed_by(*tune, "--jobs", 1).startswith("Change to this")
    assert 'FrontEnd(vad="caller"' in Path("out/tuning/report.md").read_text()


def test_the_engines_of_the_manual_run(standard, whisper):
    write_files("own-engine.md")
    shutil.copy(pinned("models/gtcrn/gtcrn_simple.onnx"), ".")
    assert find_engine("backend", "strict.yaml").settings == {"threshold": 0.01}
    # The measures, more speakers and a second worker would only make this slower.
    quick = {"run": ["--no-measures", "--jobs", 1], "vad": ["--speakers", 2, "--jobs", 1]}
    outcomes = [cli(*words, *quick.get(words[0], [])) for words in commands("own-engine.md")]
    assert [done.returncode for done in outcomes] == [0] * 5
    assert "not verified to stream" in outcomes[-1].stdout
    assert "gate" in outcomes[0].stdout and "loudness" in outcomes[1].stdout


def test_from_a_folder_of_calls_to_a_verdict(standard, whisper, service):
    clips = standard.clips[:5]
    make_calls(clips)
    write_files("denoising.md")
    service.hear = lambda audio: whisper.transcribe(audio.at(16_000).samples)
    _, check, listen, label, judge, echo = commands("denoising.md")
    rescore, share = commands("options.md")
    assert "8,000 Hz (5)" in printed_by(*check)
    assert cli(*listen).stdout.startswith("No verdict")
    assert "## Where to listen" in Path("out/report.md").read_text()
    assert cli(*label).returncode == 0 and len(list(Path("drafts").glob("*.txt"))) == 10
    assert cli(*judge).stdout.startswith("No verdict")
    for index, clip in enumerate(clips):
        Path(f"drafts/call {index}.ch0.txt").write_text(clip.reference)
    done = cli(*judge)
    assert done.returncode == 0 and "Warning" not in done.stdout and "likely range" in done.stdout
    assert 0 < json.loads(Path("out/benchmark.json").read_text())["backends"][0]["wer"] < 0.25
    assert "whisper-english" in printed_by(*rescore)
    assert "call 0" not in Path(printed_by(*share).strip()).read_text()
    assert len(service.requests) == 15
    assert cli(*echo).returncode == 0
    assert {row["draws"][0]["farEnd"] for row in rows_of("echo")} == {"the agent's channel"}


def test_the_live_example_answers_a_caller(standard, capsys):
    write_files("live.md")
    soundfile.write("call.wav", noisy_call().samples[:160_000], 16_000)
    runpy.run_path("agent.py")
    assert re.fullmatch(r"Answer at 7\.\d\d s, to \d+ samples\n", capsys.readouterr().out)


def test_the_configs_of_the_manual_are_read():
    for page in ("options.md", "built-ins.md", "cutoffs.md"):
        write_files(page)
    assert find_endpointer("today.yaml")[0].turn_silence_ms == 700
    assert len(read_settings(MatrixConfig, Path("study.yaml"), {}).backends([])) == 3
    assert len(find_condition("car.yaml").steps) == 5


@pytest.mark.parametrize(
    ("page", "names"),
    [
        # Every other key of a config is its option's name, as tests/cli/test_options.py checks.
        ("options.md", [*FLAGS, *nulltest.__all__]),
        ("live.md", nulltest.live.__all__),
        ("built-ins.md", [*Endpointer.model_fields, *PRESETS]),
        ("own-engine.md", list(EngineFile.model_fields)),
        ("method.md", list(TurnFigure)),
        ("formats.md", list(FrontEndFile.model_fields)),
    ],
)
def test_the_manual_has_every_name_that_no_command_lists(page, names):
    assert [name for name in names if not re.search(f"`{name}[`(]", text_of(page))] == []


def test_every_condition_and_step_is_listed_with_its_settings():
    listed = dict(re.findall(r"^  (\S+) *(.*)", printed_by("conditions"), re.M))
    assert set(listed) == {*preset_names(), *STEPS}
    assert listed["echo"] == "ser_db, delay_ms: 40, drive: 2"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in headings]
