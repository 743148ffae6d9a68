"""report.html in real Chromium, opened from disk."""

import json
import re
import shutil
from pathlib import Path

import pytest
from pages import AWKWARD, scrolls_sideways
from plain_reports import read_summary, write_page, write_report
from playwright.sync_api import expect
from support import FAULTS, FIXTURES, OFFLINE, ROOT

from nulltest.audio.writing import write_audio
from nulltest.data.synthetic import demo_corpus
from nulltest.report.document import Answer, Report, Section, Table
from nulltest.report.page.assembly import Origin
from nulltest.report.page.assembly import page as assembled
from nulltest.report.page.parts import Parts
from nulltest.studies.matrix.study import run_matrix

ENGINES = f"""
class Quarter:
    id, label, sample_rate, block_size = "quarter", {AWKWARD!r}, 16_000, 320
    algorithmic_latency_ms = 0.0

    def reset(self): pass
    def process(self, block): return block / 4

class Parrot:
    id, sample_rate = "parrot", 16_000

    def transcribe(self, samples):
        return "please pay <script>alert(1)</script>" if samples.std() > 0.02 else "please say the bill now"
"""


@pytest.fixture(scope="module")
def heard(tmp_path_factory):
    """A run whose first enhancer leaves a quarter of its input, with markup wherever a user can put text."""
    home = tmp_path_factory.mktemp("heard")
    (home / "engines.py").write_text(ENGINES)
    write_audio(home / "call.flac", demo_corpus().clips[0].load())
    clip = {"audio_filepath": "call.flac", "id": AWKWARD, "text": "please pay the bill"}
    (home / "calls.jsonl").write_text(json.dumps(clip))
    (home / "call.rttm").write_text("SPEAKER call 1 0.0 1.5 <NA> <NA> caller <NA> <NA>\n")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("NULLTEST_CACHE", str(home / "cache"))
        summary = run_matrix(
            **OFFLINE | {"corpus": home / "calls.jsonl"},
            conditions=["clean", "noise_snr10", "noise_snr0"],
            backends=[f"{home}/engines.py:Quarter", f"{FAULTS}:Raises"],
            stt=f"{home}/engines.py:Parrot",
            jobs=1,
            out=home / "out",
        )
    write_report(summary, home / "out")
    return home / "out"


@pytest.fixture(scope="module")
def published(tmp_path_factory):
    folder = shutil.copytree(ROOT / "results/v1", tmp_path_factory.mktemp("published") / "v1")
    write_page(json.loads((folder / "benchmark.json").read_text()), folder)
    return folder


def with_a_clip(page):
    page.locator(".map tbody tr").nth(1).locator("button").nth(1).click()
    expect(page.locator("#play")).to_be_enabled()
    return page


def test_the_tracks_decode_to_the_input_the_output_and_their_difference(opened, heard):
    page = with_a_clip(opened(heard))
    page.get_by_role("button", name="Play").click()
    raw, enhanced, residual = page.evaluate("started")
    seconds = json.loads((heard / "utterances.jsonl").read_text().splitlines()[0])["seconds"]
    assert [track["seconds"] for track in (raw, enhanced, residual)] == pytest.approx(
        [seconds] * 3, abs=0.001
    )
    assert [enhanced["level"], residual["level"]] == pytest.approx(
        [raw["level"] / 4, raw["level"] * 0.75], rel=0.1
    )
    brightness = page.locator(".spectrogram").evaluate_all(
        "all => all.map(c => c.getContext('2d').getImageData(0, 0, c.width, c.height).data.reduce((a, b) => a + b))"
    )
    assert brightness[0] > brightness[2] > brightness[1]
    assert page.locator("canvas.trace").count() == 2
    expect(page.locator("#remarks")).to_contain_text("from 0 to 1, with the threshold of 0.5 dashed; grey is")


def test_a_spectrogram_puts_a_tone_at_its_frequency(opened, heard):
    loudest_row = opened(heard).evaluate(
        """() => {
          const levels = spectrogram(Float32Array.from({length: 16000}, (_, i) => Math.sin(2 * Math.PI * i * 3 / 16)));
          const column = Array.from({length: 128}, (_, row) => levels[row * COLUMNS + 400]);
          return column.indexOf(Math.max(...column));
        }"""
    )
    assert (127 - loudest_row) * 62.5 == 3000


def test_switching_tracks_keeps_the_position(opened, heard):
    page = with_a_clip(opened(heard))
    page.locator("#position").evaluate(
        "slider => { slider.value = 1.25; slider.dispatchEvent(new Event('input')); }"
    )
    page.get_by_role("radio").nth(1).check()
    expect(page.locator("#clock")).to_have_text("0:01.3")
    # In one step, so that the clip cannot end in between.
    started, volumes = page.evaluate(
        "() => { byId('play').click(); radios()[2].click(); byId('play').click(); return [started, volumes]; }"
    )
    assert [track["offset"] for track in started] == [1.25] * 3
    assert len({track["when"] for track in started}) == 1
    assert volumes == [0, 0, 1]
    assert float(page.locator("#position").input_value()) >= 1.25


def test_the_keyboard_reaches_a_cell_plays_it_and_comes_back(opened, heard):
    page = opened(heard)
    for key in ("Tab", "Tab", "ArrowDown", "End", "ArrowLeft", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#cell-title")).to_have_text(f"{AWKWARD} in noise_snr10")
    expect(page.locator("#play")).to_be_enabled()
    for key in ("3", "Tab", "Tab", "Space"):
        page.keyboard.press(key)
    expect(page.get_by_role("radio").nth(2)).to_be_checked()
    assert len(page.evaluate("started")) == 3
    page.keyboard.press("Escape")
    expect(page.locator(".map tbody tr").nth(1).locator("button").nth(2)).to_be_focused()
    assert page.locator(".map button[tabindex='0']").count() == 1


def test_the_diff_marks_the_words_and_text_stays_text(opened, heard):
    page = with_a_clip(opened(heard))
    enhanced = page.locator("#diffs p").nth(1)
    assert enhanced.locator("del").all_inner_texts() == ["pay"]
    assert enhanced.locator("ins").all_inner_texts() == ["say", "now"]
    expect(enhanced).to_contain_text(f"{AWKWARD} 2 errors in 4 words")
    expect(page.locator("#diffs p").first).to_contain_text("script")
    expect(page.locator("#choices")).to_contain_text(AWKWARD)
    expect(page.locator("section", has_text="Licences and caveats").locator("td").nth(4)).to_have_text(
        AWKWARD
    )
    assert page.locator("img, main a, em, script:not([type])").count() == 1
    assert page.title().startswith("Does an enhancer help")


def test_the_policy_forbids_any_other_script(browser, heard):
    page = browser.new_page(offline=True)
    page.goto((heard / "report.html").as_uri())
    page.evaluate(
        "document.body.append(Object.assign(document.createElement('script'), {text: 'window.ran = 1'}))"
    )
    assert page.evaluate("window.ran") is None


def test_the_map_shows_the_summary_and_colours_only_verdicts(opened, published):
    page, summary = opened(published), json.loads((published / "benchmark.json").read_text())
    labels = {backend["id"]: backend["label"] for backend in summary["backends"]}
    tiles = page.locator(".map button").evaluate_all(
        """all => all.map(tile => [
          DATA.cells[tile.dataset.cell].title, [tile.textContent, getComputedStyle(tile).backgroundColor]])"""
    )
    tiles, fills = dict(tiles), {}
    for cell in (*summary["pooled"], *summary["cells"]):
        if cell["verdict"] and cell["backend"] != "passthrough":
            where = f"in {cell['condition']}" if "condition" in cell else "over all conditions"
            text, fill = tiles[f"{labels[cell['backend']]} {where}"]
            mark = {"better": ["▼"], "worse": ["▲"], "tie": ["="], "cannot tell": []}[cell["verdict"]]
            assert text.rstrip("↻!").split() == [*mark, f"{100 * cell['werDelta']:+.1f}"]
            fills.setdefault(cell["verdict"], set()).add(fill)
    assert fills["cannot tell"] == {"rgb(244, 245, 247)"}
    assert fills["worse"] == {"rgb(253, 217, 174)"}
    expect(page.locator("#answer")).to_be_in_viewport(ratio=1)
    assert f"**{page.locator('#answer').inner_text()}**" in (published / "report.md").read_text()


def test_the_forest_plot_draws_each_interval_where_its_scale_says(opened, published):
    page, summary = opened(published), json.loads((published / "benchmark.json").read_text())
    middle = "all => all.map(each => [Number(each.textContent), each.x.baseVal[0].value])"
    (low, left), *_, (high, right) = page.locator(".forest .scale text").evaluate_all(middle)
    line = page.locator(".forest .line", has_text="GTCRN").first.locator(".interval")
    drawn = line.evaluate("line => [line.x1.baseVal.value, line.x2.baseVal.value]")
    ends = next(each for each in summary["backends"] if each["id"] == "gtcrn")["werDeltaInterval"]
    assert [low + (x - left) / (right - left) * (high - low) for x in drawn] == pytest.approx(
        [100 * end for end in ends], abs=0.05
    )
    titles = page.locator("main h2").all_inner_texts()
    assert titles[:5] == ["Map", "Intervals", "Kinds of error", "WER against SNR", "Accuracy against cost"]


def test_a_table_of_counts_opens_its_clips_without_words_or_audio(opened, published):
    page = opened(published, width=360)
    assert not scrolls_sideways(page)
    page.locator(".map button.worse").last.click()
    expect(page.locator("#facts")).to_contain_text("worse")
    expect(page.locator("#remarks")).to_contain_text("keeps only their counts. No audio was kept")
    assert page.locator("#diffs :is(del, ins)").count() == 0


def test_the_charts_and_the_clips_fit_a_phone(opened, heard):
    page = with_a_clip(opened(heard, width=360))
    # A tick that lost its first digit would be a wrong number.
    room = page.locator(".scatter text.end").evaluate_all(
        "all => all.map(tick => tick.getBoundingClientRect().x - tick.closest('figure').getBoundingClientRect().x)"
    )
    assert min(room) >= 0
    assert not scrolls_sideways(page) and not scrolls_sideways(page, "dialog")


@pytest.mark.parametrize(
    ("name", "has_plots"), [("matrix", False), ("merged", False), ("vad", True), ("turns", True)]
)
def test_every_study_of_format_1_has_a_page_that_fits_a_phone(opened, name, has_plots):
    folder = shutil.copytree(FIXTURES / "format-1" / name, Path(name))
    markdown = write_report(read_summary(folder), folder).read_text()
    page = opened(folder, width=360)
    assert not scrolls_sideways(page)
    titles = {line[3:] for line in markdown.splitlines() if line.startswith("## ")}
    assert titles | {"Provenance"} <= set(page.locator("main h2").all_inner_texts())
    widths = page.locator("img").evaluate_all("all => all.map(image => image.naturalWidth)")
    assert len(widths) == markdown.count("![") and all(widths) and bool(widths) == has_plots
    # However many columns of words a table has, its first figure shows without scrolling.
    edges = page.locator("tbody tr:first-child").evaluate_all(
        "rows => rows.map(row => row.querySelector('.figure')?.getBoundingClientRect().right ?? 0)"
    )
    assert 0 < max(edges) <= 360 and page.locator("#calls, .audible").count() == 0


def test_the_tuners_page_shows_its_answer_and_its_code_on_a_phone(opened):
    summary = read_summary(FIXTURES / "first-tuning")
    summary["corpus"]["name"] = AWKWARD
    markdown = write_report(summary, Path("out")).read_text()
    page = opened("out", width=360)
    assert f"**{page.locator('#answer').inner_text()}**" in markdown and not scrolls_sideways(page)
    assert page.locator("pre").all_text_contents() == re.findall(r"```python\n(.*?)```", markdown, re.S)
    assert AWKWARD in page.locator("main").inner_text() and "**" not in page.locator("body").inner_text()


def test_a_long_table_sorts_by_any_column_and_goes_back(opened):
    rows = [
        ["b10", "▲ 1,200 (of 3)", "2 min"],
        ["B9", "– (of 1)", "45 s"],
        ["a", "▼ -3.5", "1.5 h"],
        ["c", "= 80", "900 ms"],
        ["d", "+9.0 to +99.0", "100 s"],
    ]
    tables = [Table(["Name"], ["Change", "Length"], own) for own in (rows, rows[:2])]
    report = Report("Title", Answer("Headline", []), [Section("Tables", tables)])
    Path("report.html").write_text(assembled(report, {}, Origin({}, None), "", False, Parts()))
    page = opened(".")
    long, short = page.locator("table").all()

    def order_after(*keys):
        for key in keys:
            page.keyboard.press(key)
        return " ".join(long.locator("td:first-child").all_inner_texts())

    long.get_by_role("button", name="Name").focus()
    assert order_after("Enter") == "a B9 b10 c d"
    assert order_after("ArrowRight", "Enter") == "a d c b10 B9"
    assert order_after("Enter") == "b10 c d a B9"
    assert long.locator("[aria-sort]").all_inner_texts() == ["Change"]
    assert order_after("Enter") == "b10 B9 a c d"
    assert order_after("ArrowRight", "Enter") == "c B9 d b10 a"
    assert short.get_by_role("button").count() == 0
