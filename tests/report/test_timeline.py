"""The turn page's timeline and its marking, in real Chromium, on calls whose every sound was placed by hand."""

import json
import re
import shlex
import shutil
from pathlib import Path

import numpy as np
import pytest
import soundfile
from pages import AWKWARD, scrolls_sideways
from playwright.sync_api import expect
from support import cli

from nulltest import run_turns
from nulltest.data.synthetic import demo_corpus
from nulltest.report.writing import write_page
from nulltest.results.stored import read_summary
from nulltest.studies.timelines import choice

RATE, CALLS, SECONDS = 16_000, 6, 31
# agent     1▇▇▇▇▇▇5            11▇▇▇▇▇▇15              21▇▇▇▇▇▇▇▇▇▇▇▇27
# line        2··3.5  6▇▇▇8.5      12··13.5  16▇▇▇18.5    22▇22.15  25▇▇▇▇▇28
#           another voice                                  mm-hm     the caller cuts in
REPLIES = [(1, 5), (11, 15), (21, 27)]
BEHIND, TURNS, MM_HM = [(2, 3.5), (12, 13.5)], [(6, 8.5), (16, 18.5), (25, 28)], (22, 22.15)
NAME = "call <img src=x> &amp; <b>"
ENGINES = f"""
class Keen:
    id, label, sample_rate, block_size, least = "keen", {AWKWARD!r}, 16_000, 320, 0.002

    def reset(self): pass
    def process(self, block): return float(block.std() > self.least)

class Near(Keen):
    id, label, least = "near", "Nearby", 0.03
"""
OPTIONS = {"corpus": "calls", "channel": 0, "agent_channel": 1, "jobs": 1, "endpointers": "livekit"}
NO_STORAGE = "Object.defineProperty(window, 'localStorage', { get() { throw new DOMException('', 'SecurityError'); } })"


def track(speech, stretches, level):
    """Speech with an even level, so that a detector of loudness finds each stretch whole."""
    blocks = speech[: len(speech) // 320 * 320].reshape(-1, 320)
    loud = blocks[blocks.std(axis=1) > 0.02]
    even, samples = (loud / loud.std(axis=1, keepdims=True)).ravel(), np.zeros(SECONDS * RATE)
    for start, end in stretches:
        part = samples[round(start * RATE) : round(end * RATE)]
        part[:] = level * np.resize(even, len(part))
    return samples


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """A diagnosis in `out`, one with little room in `cramped`, and the same calls with labels in `labelled`."""
    home, voices = tmp_path_factory.mktemp("calls"), [clip.load().samples for clip in demo_corpus().clips]
    (home / "calls").mkdir()
    (home / "engines.py").write_text(ENGINES)
    for number in range(CALLS):
        line = track(voices[number], [*TURNS, MM_HM], 0.1) + track(voices[number + 3], BEHIND, 0.01)
        both = np.column_stack([line, track(voices[-1], REPLIES, 0.05)])
        soundfile.write(home / f"calls/{NAME}{number}.wav", both, RATE)
    shutil.copytree(home / "calls", home / "known")
    for call in (home / "known").iterdir():
        call.with_suffix(".txt").write_text(
            "".join(f"{a}\t{b}\tspeech\n" for a, b in sorted([*TURNS, MM_HM]))
        )
    options = OPTIONS | {"vad": [f"{home}/engines.py:{name}" for name in ("Keen", "Near")]}
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("NULLTEST_CACHE", str(home / "cache"))
        patch.chdir(home)
        run_turns(**options, out="out")
        several = {"corpus": "known", "endpointers": ["livekit", "silero", "pipecat:vad"], "speakers": 2}
        run_turns(**options | several, out="labelled")
        patch.setattr(choice, "SOUND_BYTES", 400_000)
        patch.setattr(choice, "DRAWING_BYTES", 25_000)
        patch.setattr(choice, "_TILES_A_PIECE", 1)
        run_turns(**options, out="cramped")
    for name in ("out", "labelled", "cramped"):
        write_page(read_summary(home / name), home / name)
    return home


def played(page, action, parties=2):
    """What an action starts to play: for each party the second of the call, the length and the level."""
    # What was due to play before may start at any time up to the action itself.
    page.evaluate(
        "for (const kind of ['keydown', 'click']) addEventListener(kind, () => (started = []), true)"
    )
    action()
    page.wait_for_function(f"() => started.length >= {parties}")
    return [(each["offset"], each["length"], each["level"]) for each in page.evaluate("started")]


def press(page, key):
    return lambda: page.keyboard.press(key)


def flags_of(page, lane):
    return page.locator(".flags").nth(lane).get_by_role("button")


def marked_by_ear(page):
    """Marks the moment by how loud it is in the browser, which is all that tells the voices apart here."""
    (_, _, level), *_ = played(page, press(page, "h"), 1)
    page.keyboard.press("1" if level > 0.03 else "2")


def saved(page, action):
    with page.expect_download() as download:
        action()
    download.value.save_as(download.value.suggested_filename)
    return Path(download.value.suggested_filename)


def test_a_figure_plays_its_moments_with_the_seconds_around_them(opened, home):
    page = opened(home / "out")
    figure = page.locator("header .audible").first
    expect(figure).to_have_text(f"{3 * CALLS}")
    figure.focus()
    (start, length, line), (_, _, agent) = played(page, press(page, "Enter"))
    expect(page.locator("#figure #place")).to_have_text(f"1 of {3 * CALLS}")
    expect(page.locator("#said")).to_contain_text("Stops the agent at 0:02.0 for")
    # The voice behind fills 1.5 s of what is played, and the agent all but its first second.
    assert start == pytest.approx(0, abs=0.05) and 4.4 < length < 5.6
    assert line == pytest.approx(0.01 * (1.5 / length) ** 0.5, rel=0.2)
    assert agent == pytest.approx(0.05 * (min(length - 1, 4) / length) ** 0.5, rel=0.2)
    page.wait_for_function("() => parseFloat(byId('playhead').style.left) > 0.2")
    assert played(page, press(page, "n"))[0][0] == pytest.approx(10, abs=0.05)
    page.keyboard.press("p")
    assert played(page, press(page, "p"))[0][0] == pytest.approx(23, abs=0.05)
    expect(page.locator("#choose-call option:checked")).to_have_text(f"{NAME}{CALLS - 1}")
    page.keyboard.press("Escape")
    expect(figure).to_be_focused()
    expect(page.locator("#calls #play-call")).to_have_text("Play on")
    expect(page.locator(".lane-name").nth(2)).to_have_text(AWKWARD)
    assert page.locator("img, script:not([type])").count() == 1


def test_the_lanes_draw_each_sound_and_score_where_it_is(opened, home):
    page = opened(home / "out")

    def filled(selector, place, height):
        """Which of a few seconds have ink at that height, from the top."""
        return (
            page.locator(selector)
            .nth(place)
            .evaluate(
                f"path => [3, 7, 10, 14].filter(at => path.isPointInFill({{x: 1000 * at / {SECONDS}, y: {height}}}))"
            )
        )

    assert filled("#lanes .wave", 0, 40) == filled("#lanes .spoken", 0, 50) == [3, 14]
    assert filled("#lanes .wave", 1, 47) == [3, 7] and filled("#lanes .wave", 1, 35) == [7]
    assert filled("#lanes .score", 0, 10) == filled("#lanes .turn", 0, 50)[:2] == [3, 7]
    assert filled("#lanes .score", 1, 10) == filled("#lanes .turn", 1, 50) == [7]
    box = page.locator("#stage").bounding_box()
    click = lambda: page.locator("#stage").click(position={"x": box["width"] * 16 / SECONDS, "y": 40})  # noqa: E731
    assert played(page, click)[0][:2] == pytest.approx((16, 15), abs=0.1)


@pytest.mark.parametrize("run", ["out", "labelled"])
def test_an_mm_hm_under_the_agent_is_a_brief_sound_and_no_fault(opened, home, run):
    page = opened(home / run)
    flags = flags_of(page, 1).evaluate_all("all => all.map(flag => [flag.ariaLabel, flag.className])")
    assert [flag for flag in flags if "0:22" in flag[0]] == [["Brief sound at 0:22.0", "flag plain"]]
    assert played(page, flags_of(page, 1).filter(has_text="Brief").locator("span").click)[0][0] == 20
    expect(page.locator("#said")).to_contain_text("does not stop the reply, and is no fault")


def test_a_labelled_figure_leads_to_the_faults_that_it_counts(opened, home):
    page = opened(home / "labelled", width=360)
    assert page.locator(".start-marking").count() == 0
    wanted = """td .audible[data-moments*='["interruptedReply"]'][data-moments*='"pipecat:vad"']"""
    page.locator(wanted).first.click()
    expect(page.locator("#place")).to_have_text("1 of 4")
    expect(page.locator("#choose-endpointer")).to_have_value("pipecat:vad")
    expect(page.locator("#said")).to_contain_text("the labels say that the caller is silent")
    assert page.locator(".flags").count() == 2 and page.locator(".flag.fault[aria-current=true]").count() == 1
    assert not scrolls_sideways(page) and not scrolls_sideways(page, "#figure")
    # Pipecat opens no turn for the "mm-hm".
    (missed,) = page.locator(
        "#choose-moments option", has_text="Missed turns, up to 0.3 s: Nearby"
    ).all_inner_texts()
    page.select_option("#choose-moments", label=missed)
    expect(page.locator("#said")).to_contain_text(
        "is no fault. No turn opened for it, so the figures count it"
    )
    expect(flags_of(page, 1).filter(has_text=re.compile("Brief|Missed"))).to_have_text(["Brief sound"])


def test_a_page_with_little_room_says_what_it_lacks_and_plays_on_across_its_pieces(opened, home):
    page = opened(home / "cramped")
    expect(page.locator("#calls")).to_contain_text(
        f"has 1 of the 3 minutes of sound in the run's {CALLS} calls. It draws 2 of the calls."
    )
    kept, lost = map(int, re.match(r"1 of (\d+); (\d+) more did not fit", page.inner_text("#place")).groups())
    assert kept + lost == 3 * CALLS and page.locator("#lanes .unheard").count() == 2
    page.click("#replay")
    page.wait_for_function("() => started.length >= 4")
    first, _, second, _ = page.evaluate("started")[:4]
    assert second["when"] == pytest.approx(first["when"] + first["length"]) and second["offset"] == 0
    # The sample is the start of the whole one, and can be heard even in calls that are not drawn.
    own, whole = (each.evaluate("QUESTIONS.map(each => each.id)") for each in (page, opened(home / "out")))
    assert 2 < len(own) < len(whole) and own == whole[: len(own)]
    page.locator("header .start-marking").click()
    for _ in own:
        expect(page.locator("#mark-wave .wave")).to_be_visible()
        marked_by_ear(page)
    expect(page.locator("#all-marked")).to_be_visible()


def test_marks_made_by_ear_give_a_verdict_through_the_command_that_the_page_shows(opened, home, monkeypatch):
    monkeypatch.setenv("NULLTEST_CACHE", str(home / "cache"))
    for name in ("calls", "out"):
        shutil.copytree(home / name, name)
    page = opened("out", width=360)
    page.get_by_role("button", name="Start marking").first.press("Enter")
    views = set()
    for place in range(2 * CALLS):
        expect(page.locator("#mark-title")).to_have_text(f"Moment {place + 1}")
        views.add(re.sub(r"\d+", "", page.locator("#question").inner_text()))
        assert not re.search("keen|near|script|silero", page.locator("#question").inner_html(), re.I)
        assert played(page, press(page, "c"), 1)[0][2] == pytest.approx(0.1, rel=0.2)
        marked_by_ear(page)
    assert len(views) == 1 and not scrolls_sideways(page, "#marking")
    expect(page.locator("#marking .marked")).to_have_text(
        f"{2 * CALLS} marked. That is all that this page has."
    )
    file = saved(page, press(page, "s"))
    assert list(json.loads(file.read_text())["marks"].values()) == ["not the caller"] * 2 * CALLS
    expect(page.locator("#marking .command")).to_be_in_viewport(ratio=1)

    _, *arguments = shlex.split(page.locator("#marking .command").inner_text())
    done = cli(*arguments)
    assert done.returncode == 0 and "Engine calls: 0." in done.stdout, done.stderr
    (comparison,) = json.loads(Path("out/diagnosis.json").read_text())["comparisons"]
    assert comparison["overall"]["verdict"] == "better" and re.match(
        r"Change from .* to\sNearby", done.stdout, re.S
    )
    # The new page has them even in a browser that never saw them.
    expect(opened("out", first=NO_STORAGE).locator("header .marked")).to_contain_text(f"{2 * CALLS} marked")


def test_marks_can_be_changed_and_survive_a_reload_for_their_own_calls_only(opened, home):
    page = opened(home / "out")
    page.locator("header .start-marking").click()
    page.get_by_role("button", name="Not the caller").dblclick()
    page.keyboard.down("3")
    page.keyboard.down("3")  # Held down.
    page.keyboard.up("3")
    page.keyboard.press("ArrowRight")
    expect(page.locator("#mark-title")).to_have_text("Moment 3")
    for key in ("ArrowLeft", "ArrowLeft"):
        page.keyboard.press(key)
    expect(page.locator("#answers [aria-pressed=true]")).to_contain_text("Not the caller")
    page.keyboard.press("1")
    page.reload()
    expect(page.locator("header .marked")).to_have_text('2 marked, 1 as "cannot tell". This page has 12.')
    page.get_by_role("button", name="Go on marking").first.click()
    expect(page.locator("#mark-title")).to_have_text("Moment 3")
    marks = json.loads(saved(page, press(page, "s")).read_text())
    assert list(marks["marks"].values()) == ["caller", "cannot tell"]

    Path("report.html").write_text((home / "out/report.html").read_text().replace(marks["calls"], "0" * 16))
    expect(opened(".").locator("header .marked")).to_contain_text("0 marked")


def test_without_storage_marks_still_save_and_load_and_other_files_are_refused(opened, home):
    page = opened(home / "out", first=NO_STORAGE)
    page.locator("header .start-marking").click()
    for key in "213":
        page.keyboard.press(key)
    expect(page.locator("#marking .not-kept")).to_be_visible()
    text = saved(page, press(page, "s")).read_text()
    page.reload()
    marks = json.loads(text)

    def load(content, name="marks.json"):
        file = {"name": name, "mimeType": "application/json", "buffer": content.encode()}
        page.locator("#marks-file").set_input_files(file)
        return expect(page.locator("#loaded"))

    load(json.dumps(marks | {"calls": "0" * 16})).to_contain_text("was marked on other calls")
    load(json.dumps(marks | {"sample": "0" * 16})).to_contain_text("of other moments")
    load(text.replace("cannot tell", "maybe")).to_contain_text("was changed")
    load(json.dumps(marks | {"formatVersion": 99})).to_contain_text("a later version")
    for number, broken in enumerate([text[:-9], "", "null", json.dumps(marks | {"marks": None})]):
        load(broken, f"<b>{number}").to_contain_text(f"<b>{number} is not a file of marks")
    expect(page.locator("header .marked")).to_contain_text("0 marked")
    load("\ufeff" + text.replace("\n", "\r\n")).to_have_text("Loaded 3 marks from marks.json.")
    assert saved(page, page.locator("#settle .save-marks").click).read_text() == text


@pytest.mark.parametrize("run", ["out", "labelled"])
def test_a_private_page_has_nothing_of_the_calls(opened, home, run):
    folder = shutil.copytree(home / run, Path(run))
    text = write_page(read_summary(folder), folder, private=True).read_text()
    assert not re.search(r"audio/ogg|application/json|data-moments|img src=x&gt; &amp;amp; &lt;b", text)
    assert opened(folder).locator("#calls, #settle, dialog").count() == 0
