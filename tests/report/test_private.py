"""What is shared has every figure, and nothing of the calls: a private page, a baseline and the gate's Markdown."""

import base64
import gzip
import html
import json
import re
import shutil
import zipfile
from pathlib import Path

import numpy as np
import pytest
from plain_reports import page_notice, read_summary, render, write_copy, write_page, write_report
from support import DEMO, FIXTURES, ROOT, cli, pinned

from nulltest import InputError, compare_runs, run_matrix, run_tuning, run_turns, run_vad
from nulltest.audio.samples import Audio
from nulltest.audio.writing import write_audio
from nulltest.data.synthetic import demo_corpus
from nulltest.report.gate.comment import comment
from nulltest.report.gate.names import PublicNames
from nulltest.report.markdown import to_markdown
from nulltest.report.vad import plots as vad_plots
from nulltest.results.gate.records import Decision
from nulltest.results.masking import engine_alias
from nulltest.results.matrix.reference_warnings import in_labels
from nulltest.results.migrations import upgraded_run, upgraded_tuning
from nulltest.results.plain import from_plain
from nulltest.results.sharing import shared
from nulltest.results.vad.records import VadSummary

# Whatever a user supplies starts with zqx, and what follows says where it was.
MARKER = re.compile(rb"zqx(folder|file|stray|short|speaker|column|value|said|tag|heard|error|noise|key)")
ENGINES = """
class Gossip:
    id, sample_rate = "gossip", 16_000

    def __init__(self, prompt=None): pass
    def transcribe(self, samples):
        return "zqxheard " * round(300 * float(samples.std()))

class Fussy:
    id, sample_rate, block_size, algorithmic_latency_ms = "fussy", 16_000, 320, 0.0

    def reset(self): pass
    def process(self, block):
        raise ValueError("zqxerror in " + __file__)

class Broken:
    def __init__(self):
        raise ValueError("zqxerror. It needs a key.")
"""


def write_calls(home):
    """Six labelled calls, one with no transcript, and a clip that is shorter than a frame."""
    folder = home / "zqxfolder"
    table, labels = ["audio,speaker,zqxcolumn,phone_number,text"], []
    for index, clip in enumerate(demo_corpus().clips[:6]):
        name, audio = f"zqxfile{index}", Audio(np.pad(clip.load().samples[:40_000], (0, 40_000)), 16_000)
        for place in (folder, home / "zqxfolder-processed"):
            write_audio(place / f"{name}.wav", audio)
        text = "zqxsaid [zqxtag]" if index else ""
        table.append(f"{name}.wav,zqxspeaker{index},zqxvalue{index % 2},zqxvalue555{index},{text}")
        labels.append(f"SPEAKER {name} 1 0.2 2.2 <NA> <NA> zqxspeaker{index} <NA> <NA>")
    write_audio(folder / "zqxshort.wav", Audio(audio.samples[8000:8400], 16_000))
    labels.append("SPEAKER zqxshort 1 0 0.02 <NA> <NA> zqxspeaker0 <NA> <NA>")
    table += ["zqxshort.wav,zqxspeaker0,zqxvalue0,zqxvalue5559,zqxsaid", "zqxfile-absent.wav,a,b,c,d"]
    (folder / "zqxfile.csv").write_text("\n".join(table))
    (folder / "zqxfile.rttm").write_text("\n".join(labels))
    (folder / "zqxstray.txt").write_text("zqxsaid")
    for family, name in (("zqxnoise-a", "fan"), ("zqxnoise-b", "surf")):
        (home / "zqxnoise" / family).mkdir(parents=True)
        shutil.copy(DEMO / f"noise/{name}.flac", home / "zqxnoise" / family / "zqxnoise.flac")
    (home / "zqxfile.py").write_text(ENGINES)
    (home / "zqxfile.yaml").write_text("id: gossip\nadapter: zqxfile.py:Gossip\nsettings: {prompt: zqxkey}")


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """A run of each study, with its whole page."""
    home = tmp_path_factory.mktemp("zqxfolder")
    write_calls(home)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("NULLTEST_CACHE", str(home / "cache"))
        options = options_in(home)
        heard = options | {"stt": str(home / "zqxfile.yaml")}
        backends = [*options["backends"], f"files:{home}/zqxfolder-processed", f"{home}/zqxfile.py:Broken"]
        matrix = {"backends": backends, "group_by": ["zqxcolumn", "speaker"], "measures": False}
        matrix["normalizer"] = "english-1"  # Its warning about tags quotes one.
        for name, summary in {
            "matrix": run_matrix(**heard | matrix, out=home / "matrix"),
            "turns": run_turns(**heard, endpointers="livekit", out=home / "turns"),
            "vad": run_vad(**options, windows=50, out=home / "vad"),
        }.items():
            write_report(summary, home / name)
    return home


def options_in(home):
    return {
        "corpus": home / "zqxfolder",
        "noise": home / "zqxnoise",
        "conditions": ["clean", "noise_snr5"],
        "backends": ["wiener", f"{home}/zqxfile.py:Fussy"],
        "vad": "silero:faster-whisper",
        "jobs": 1,
    }


def opened_up(content):
    """The bytes, and all that is packed or encoded in them."""
    yield content
    if content.startswith(b"\x1f\x8b"):
        yield from opened_up(gzip.decompress(content))
    for encoded in re.findall(rb";base64,([\w+/=]+)", content):
        yield from opened_up(base64.b64decode(encoded))


def markers_in(*files):
    assert files and not any(map(zipfile.is_zipfile, files))
    parts = [part for file in files for part in opened_up(file.read_bytes())]
    found = {name.decode().lower() for part in parts for name in MARKER.findall(part)}
    return found | {"audio" for part in parts if part.startswith(b"OggS")}


def figures_in(page):
    """The answer, and every figure and verdict of the tables and the map, in order."""
    text = re.sub(r"(?s)>Where to listen</h2>.*?</section>", "", page.read_text())  # A table of single clips.
    text = re.sub(r'<a class="audible"[^>]*>', "", text)
    cells = re.findall(
        r'<td class="(?:figure|better|worse|tie)[^"]*">[^<]*|<button data-cell="\d+" class[^ ]*', text
    )
    assert len(cells) > 10
    return re.search(r'<p id="answer">.*', text)[0], cells


def baseline_of(run, out="base"):
    write_copy([run], Path(out), as_baseline=True)
    return Path(out)


def copy_of(run):
    return Path(shutil.copytree(run, "copy"))


@pytest.mark.parametrize(
    ("study", "in_whole_page"),
    [
        ("matrix", "audio folder file stray column value speaker said tag heard error noise"),
        ("turns", "audio folder file stray error noise"),
        ("vad", "folder file stray short error noise"),
    ],
)
def test_a_private_page_has_every_figure_and_no_marker(home, study, in_whole_page):
    run, whole = copy_of(home / study), home / study / "report.html"
    assert markers_in(whole) >= set(in_whole_page.split())
    page = write_page(read_summary(run), run, private=True)
    assert not markers_in(page)
    assert figures_in(page) == figures_in(whole)
    assert "Listed clips left out for want of their audio: 1." in page.read_text()


def test_a_private_run_writes_a_private_page(home, monkeypatch):
    monkeypatch.setenv("NULLTEST_CACHE", str(home / "cache"))
    options = options_in(home) | {"stt": str(home / "zqxfile.yaml"), "normalizer": "english-1"}
    write_report(run_matrix(**options, measures=False, private=True), Path("out"))
    assert not markers_in(Path("out/report.html")) and not Path("out/excerpts").exists()
    assert "tags, which count as words, in 5 of 6 clips. Remove them." in Path("out/report.html").read_text()


def test_a_private_tuning_has_every_figure_and_no_marker(home, monkeypatch):
    monkeypatch.setenv("NULLTEST_CACHE", str(home / "cache"))
    options = options_in(home) | {"stt": str(home / "zqxfile.yaml")}
    for name, private in (("whole", False), ("private", True)):
        summary = run_tuning(**options | {"conditions": "noise_snr5"}, mixes=1, private=private, out=name)
        write_report(summary, Path(name))
    assert markers_in(Path("whole/report.html")) >= {"folder", "error", "noise"}
    assert not markers_in(Path("private/report.html"))
    assert figures_in(Path("private/report.html")) == figures_in(Path("whole/report.html"))
    assert "is private" in page_notice(summary, Path("private"))


def harper_valley_copy(folder):
    parts = ("audio/caller/{}.wav", "audio/agent/{}.wav", "transcript/{}.json", "metadata/{}.json")
    for index, call in enumerate(("0002f70f7386445b", "22bbed2fb6f14a78")):
        for part in parts[: 4 - index]:  # The second has no metadata.
            copy = folder / "data" / part.format(f"zqxfile{index}")
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(pinned(f"data/harper-valley/data/{part.format(call)}"), copy)


def two_file_call(folder):
    caller, agent = (clip.load().samples for clip in demo_corpus().clips[:2])
    write_audio(folder / "zqxfile-caller.wav", Audio(np.pad(caller[:40_000], (0, 80_000)), 16_000))
    write_audio(folder / "zqxfile-agent.wav", Audio(np.pad(agent[:40_000], (60_000, 12_000)), 16_000))
    (folder / "zqxfile-caller.srt").write_text("1\n00:00:00,200 --> 00:00:02,400\nzqxsaid\n")


@pytest.mark.parametrize("study", [run_matrix, run_turns])
@pytest.mark.parametrize(
    ("write", "source", "note"),
    [
        (harper_valley_copy, "Harper Valley's word times", "Calls without"),
        (two_file_call, "SRT cues", "Calls whose two files differ in length: 1. They are taken"),
    ],
)
def test_a_private_page_of_calls_has_every_note_and_no_marker(study, write, source, note):
    write(Path("zqxfolder"))
    Path("zqxfile.py").write_text(ENGINES)
    options = {"stt": "zqxfile.py:Gossip", "measures": False} if study is run_matrix else {"stt": "none"}
    summary = study(
        corpus="zqxfolder", conditions="clean", backends="passthrough", vad="rms", jobs=1, **options
    )
    assert "zqxfile" in " ".join(summary["corpus"]["notes"])
    page = write_page(read_summary(Path("out")), Path("out"), private=True)
    assert not markers_in(page)
    text = html.unescape(page.read_text())
    assert source in text and note in text and "is left out" not in text
    kept = shared(summary)
    assert len(kept["corpus"]["notes"]) == len(summary["corpus"]["notes"])
    assert len(kept.get("warnings", [])) == len(summary.get("warnings", []))


def test_a_run_without_shareable_forms_loses_its_notes_and_keeps_its_warnings(home):
    run = copy_of(home / "matrix")
    record = json.loads((run / "run.json").read_text())
    del record["corpus"]["shareable"]
    record["corpus"]["labels"] = ["model-labelled (Audacity labels)"]
    (run / "run.json").write_text(json.dumps(record))
    page = write_page(read_summary(run), run, private=True)
    assert not markers_in(page)
    for said in (
        "A note is left out",
        "tags, which count as words, in 5 of 6",
        "a detector drew their labels",
    ):
        assert said in page.read_text()


def test_drafted_labels_of_a_stored_run_are_still_warned_of_once_it_is_shared():
    summary = json.loads((FIXTURES / "format-1/vad/vad.json").read_text())
    summary["corpus"] |= {"license": None, "labels": ["model-labelled (Audacity labels)"]}
    assert in_labels(from_plain(VadSummary, shared(upgraded_run(summary))).corpus)


def test_noise_families_of_the_users_are_numbered_in_tables_and_plots():
    text = (ROOT / "results/vad-paper/vad.json").read_text().replace('"office"', '"zqxnoise"')
    summary = shared(upgraded_run(json.loads(text)))
    assert "zqx" not in json.dumps(summary) and "noise 1" in render(summary, "md")
    assert "harmonicity" in vad_plots.figures_of(from_plain(VadSummary, summary))


@pytest.mark.parametrize("study", ["matrix", "turns"])
def test_a_baseline_has_no_marker_and_gates_as_its_run_does(home, study):
    run, base = home / study, baseline_of(home / study)
    assert not markers_in(*(file for file in base.rglob("*") if file.is_file()))
    assert not any(file.stat().st_mode & 0o077 for file in base.iterdir())
    packed, whole = (compare_runs(side, run, pair="raw=wiener") for side in (base, run))

    def unnamed(result):
        records = [*result["results"], *result["gaps"], *result["unpaired"]]
        return [each | dict.fromkeys(("arm", "pairedWith", "id", "reason")) for each in records]

    assert unnamed(packed) == unnamed(whole) and any(each["changed"] for each in whole["results"])
    assert not packed["changedEngines"]
    for result in (packed, whole):
        assert not MARKER.search(to_markdown(comment(from_plain(Decision, result), PublicNames([]))).encode())
    again = baseline_of(base, "again")
    assert all(file.read_bytes() == (again / file.name).read_bytes() for file in base.glob("*.gz"))


def test_the_gate_still_sees_other_noise_and_other_settings_behind_a_baseline(home):
    base, run = baseline_of(home / "matrix"), copy_of(home / "matrix")
    (run / "run.json").write_text((run / "run.json").read_text().replace("zqxkey", "other"))
    assert compare_runs(base, run)["changedEngines"] == [
        {"kind": "stt", "id": "gossip", "parts": ["settings"]}
    ]
    rows = run / "utterances.jsonl"
    rows.write_text(rows.read_text().replace("zqxnoise-a/", "zqxnoise-b/"))
    with pytest.raises(InputError, match="differ in their draws"):
        compare_runs(base, run)


def test_a_baseline_merges_with_a_whole_run_in_either_order(home):
    base, run = baseline_of(home / "matrix"), home / "matrix"
    alone = read_summary(run)

    def rates(summary, part):
        return [(cell["wer"], cell["werDeltaInterval"], cell["verdict"]) for cell in summary[part]]

    assert rates(read_summary(base), "cells") == rates(alone, "cells")
    for order in ((base, run), (run, base)):
        merged = read_summary(*order, group_by=["zqxcolumn", "speaker"])
        assert rates(merged, "groups") == rates(alone, "groups") and merged["suite"] == alone["suite"]


def test_no_earlier_text_stays_where_a_baseline_is_committed(home):
    with pytest.raises(InputError, match="holds a whole run"):
        baseline_of(home / "matrix", copy_of(home / "matrix"))
    shutil.copytree(FIXTURES / "format-1/merged", "base")
    assert (baseline_of(home / "matrix") / "earlier/.gitignore").read_text() == "*\n"


def test_report_replaces_no_file_of_the_users(home):
    Path("base").mkdir()
    Path("base/report.md").write_text("mine")
    for study, with_text in (("matrix", True), ("matrix", False), ("turns", False)):
        with pytest.raises(InputError, match="was not written by nulltest"):
            write_copy([home / study], Path("base"), as_baseline=not with_text)
    assert [file.read_text() for file in Path("base").iterdir()] == ["mine"]


def test_the_terminal_says_what_a_page_holds(home):
    run = copy_of(home / "matrix")
    assert "report.html holds call audio, transcripts" in cli("report", run, "--format", "html").stderr
    assert "report.html is private" in cli("report", run, "--format", "html", "--private").stderr
    study = cli("vad", "--corpus", home / "zqxfolder", "--vad", "rms", "--jobs", 1)
    assert "report.html holds the names of your corpus and its files" in study.stdout


def test_text_that_is_not_listed_is_left_out():
    summary = json.loads((FIXTURES / "format-1/matrix/benchmark.json").read_text())
    summary["corpus"] |= {"license": None, "notes": ["zqxsaid"], "labels": ["zqxsaid"]}
    summary |= {"warnings": ["The references look machine-made: zqxsaid"]}
    records = [summary, summary["corpus"], summary["cells"][0], *summary["backends"], *summary["conditions"]]
    for record in records:
        record["unforeseen"] = ["zqxsaid"]
    assert "zqx" not in json.dumps(shared(summary))


@pytest.mark.parametrize("name", ["v1/benchmark.json", "vad-paper/vad.json", "first-tuning/tuning.json"])
def test_the_list_loses_no_figure_or_verdict_of_a_published_study(name):
    def said(summary):
        text = render(summary, "md")
        return [line for line in text.splitlines() if " was not run: " not in line]

    upgraded, folder = (upgraded_tuning, FIXTURES) if "tuning" in name else (upgraded_run, ROOT / "results")
    summary = upgraded(json.loads((folder / name).read_text()))
    if name.startswith("v1"):  # A summary takes the forms of a merge's warnings from its run.
        summary["shareable"] = upgraded_run(json.loads((ROOT / "results/v1/run.json").read_text()))[
            "shareable"
        ]
        for condition in summary["conditions"]:  # Free text, which the answer quotes and sharing drops.
            condition["description"] = None
    assert said(shared(summary)) == said(summary)


def test_engines_named_by_files_lose_the_names_and_stay_apart():
    files = ["gtcrn:/home/zqx a/m.onnx", "gtcrn:/home/zqx b/m.onnx", "gtcrn:C:\\zqx\\m.onnx@0.5", "files:zqx"]
    files += ["gtcrn:zqx.onnx", "zqx.py:Mine", "zqx.yaml", "zqx/my.py:Mine"]
    aliases = list(map(engine_alias, files))
    assert "zqx" not in "".join(aliases) and len(set(aliases)) == len(files)
    for name in (*aliases, "gtcrn@0.5", "faster-whisper:base.en", "onnx-asr:parakeet-tdt-0.6b-v2", "acme.v2"):
        assert engine_alias(name) == name
