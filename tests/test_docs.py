"""The manual's examples run as written, and its links lead somewhere."""

import json
import re
import runpy
import shlex
import shutil
from pathlib import Path

import pytest
import soundfile
from support import ROOT, cli, make_calls, noisy_call, pinned, rows_of

from nulltest.conditions.condition import find_condition, preset_names
from nulltest.conditions.steps import STEPS
from nulltest.engines.endpointers.settings import PRESETS, Endpointer, find_endpointer
from nulltest.engines.registry import find_engine
from nulltest.engines.spec import EngineFile
from nulltest.results.turns.figures import TurnFigure
from nulltest.studies.config import CallsConfig, MatrixConfig, VadConfig, read_settings

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def text_of(page):
    return (ROOT / "docs" / page).read_text()


def blocks(page, *languages):
    return re.findall(rf"^```(?:{'|'.join(languages)})\n(.*?)^```", text_of(page), re.M | re.S)


def write_files(page):
    """A block that opens with a file's name in a comment is that file."""
    for block in blocks(page, "python", "yaml"):
        if named := re.match(r"# (\S+)\n", block):
            Path(named[1]).write_text(block)


def commands(page):
    lines = (shlex.split(line, comments=True) for block in blocks(page, "sh") for line in block.splitlines())
    return [words[1:] for words in lines if words[:1] == ["nulltest"]]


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
    write_files("calls.md")
    service.hear = lambda audio: whisper.transcribe(audio.at(16_000).samples)
    check, listen, label, judge, rescore, echo = commands("calls.md")
    assert "8,000 Hz (5)" in cli(*check).stdout
    assert cli(*listen).stdout.startswith("No verdict")
    assert "## Where to listen" in Path("out/report.md").read_text()
    assert cli(*label).returncode == 0 and len(list(Path("drafts").glob("*.txt"))) == 10
    assert cli(*judge).stdout.startswith("No verdict")
    for index, clip in enumerate(clips):
        Path(f"drafts/call {index}.ch0.txt").write_text(clip.reference)
    done = cli(*judge)
    assert done.returncode == 0 and "Warning" not in done.stdout and "likely range" in done.stdout
    assert 0 < json.loads(Path("out/benchmark.json").read_text())["backends"][0]["wer"] < 0.25
    assert "whisper-english" in cli(*rescore).stdout
    assert len(service.requests) == 15
    assert cli(*echo).returncode == 0
    assert {row["draws"][0]["farEnd"] for row in rows_of("echo")} == {"the agent's channel"}


def test_the_live_example_answers_a_caller(standard, capsys):
    write_files("live.md")
    soundfile.write("call.wav", noisy_call().samples[:160_000], 16_000)
    runpy.run_path("agent.py")
    assert re.fullmatch(r"Answer at 7\.\d\d s, to \d+ samples\n", capsys.readouterr().out)


def test_the_configs_of_the_manual_are_read():
    write_files("running.md")
    write_files("conditions.md")
    write_files("turns.md")
    assert find_endpointer("patient.yaml")[1].id == "smart-turn"
    assert len(read_settings(MatrixConfig, Path("study.yaml"), {}).backends([])) == 3
    assert len(find_condition("car.yaml").steps) == 5


def test_every_setting_step_and_preset_is_in_the_manual():
    manual = "".join(page.read_text() for page in PAGES)
    names = [*MatrixConfig.model_fields, *VadConfig.model_fields, *STEPS, *preset_names()]
    names += [
        *CallsConfig.model_fields,
        *Endpointer.model_fields,
        *EngineFile.model_fields,
        *TurnFigure,
        *PRESETS,
    ]
    assert [name for name in names if f"`{name}`" not in manual] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in headings]
