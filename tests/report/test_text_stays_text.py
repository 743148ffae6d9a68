import csv
import io
import json
import shutil
from pathlib import Path

import pytest
from markdown_it import MarkdownIt
from support import DEMO, FAULTS, OFFLINE, cli

from nulltest.report.markup import escape

AWKWARD = "=1+1 | <script>*a*</script> [b](c) `d` $e$ _f_ &amp; \\"


def rendered(markdown):
    return MarkdownIt("commonmark").enable("table").render(markdown)


def test_escaped_text_is_shown_as_it_was_typed():
    (_, inline, _) = MarkdownIt("commonmark").parse(escape(AWKWARD))
    assert [(child.type, child.content) for child in inline.children] == [("text", AWKWARD)]


@pytest.mark.parametrize("study", ["run", "vad"])
def test_what_a_user_named_stays_text_in_markdown_and_csv(study):
    quoted = json.dumps(AWKWARD)
    Path("engine.yaml").write_text(f"base: wiener\nid: {quoted}\nlicense: {quoted}\ncaveat: {quoted}")
    Path("condition.yaml").write_text(f"name: {quoted}\nsteps: [gain: {{db: -3}}]")
    noise = shutil.copytree(DEMO / "noise", "<b>noise|")
    options = [
        "--corpus",
        DEMO,
        "--noise",
        noise,
        "--vad",
        OFFLINE["vad"],
        "--clips",
        1,
        "--backend",
        "engine.yaml",
    ]
    options += ["--condition", "condition.yaml", "--condition", "noise_snr5"]
    assert cli(study, *options, *["--stt", f"{FAULTS}:Loudness"] * (study == "run")).returncode == 0
    page = rendered(Path("out/report.md").read_text())
    assert not any(tag in page for tag in ("<script", "<b>", "<a ", "<em>", "<code>"))
    assert page.count("&lt;script&gt;*a*") >= 5
    cells = [
        cell
        for row in csv.reader(io.StringIO(cli("report", "out", "--format", "csv").stdout))
        for cell in row
    ]
    assert f"'{AWKWARD}" in cells and AWKWARD not in cells
