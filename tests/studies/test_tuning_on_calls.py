"""From real calls to a proven change, by labels and by marks, and on to its code in the real packages."""

import asyncio
import re
import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest
from live import test_livekit_far_end as livekit
from live import test_pipecat_far_end as pipecat
from msgspec.structs import replace
from phone_line import BARGE_IN_S, run_on_a_quick_clock, talk_over
from plain_reports import answer, render
from support import cli, flags, make_calls, pinned

from nulltest import InputError, run_tuning, run_turns
from nulltest.data.corpora.finding import Reading, read_built_in
from nulltest.results.diagnosis.marks import blank_marks, read_marks
from nulltest.results.diagnosis.records import fair_order, read_diagnosis
from nulltest.results.plain import to_json
from nulltest.results.sharing import shared
from nulltest.scoring.frames import intersection, spans_from_seconds
from nulltest.studies.config import SEED

CALLS = {"corpus": "harper-valley", "speakers": 14, "clips": 1, "jobs": 1}
VOICE = CALLS | {"conditions": "room_talker_snr12"}
NO_ENHANCER = {"backends": "raw", "stt": "none"}


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """A diagnosis of calls with a voice 12 dB down, and 40 marks on it that follow the corpus's labels."""
    pinned("data/librispeech-alignments/words_and_indices.txt")
    home = tmp_path_factory.mktemp("calls")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("NULLTEST_CACHE", str(home / "cache"))
        run_turns(**VOICE, ignore_labels=True, private=True, out=home / "out")
    stored = read_diagnosis(home / "out")
    speech = {clip.id: clip.labels.speech for clip in read_built_in(Reading()).clips}

    def mark(moment):
        said = intersection(speech[moment.call.id], spans_from_seconds([(moment.start, moment.end)]))
        return "caller" if sum(end - start for start, end in said) >= 1600 else "not the caller"

    marks = {moment.id: mark(moment) for moment in fair_order(stored.calls, SEED)[:40]}
    (home / "marks.json").write_text(
        to_json(replace(blank_marks(stored.calls, stored.run.setups, SEED), marks=marks))
    )
    return home


@pytest.fixture(scope="module")
def tunings(home):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("NULLTEST_CACHE", str(home / "cache"))
        return {
            "marks": run_tuning(**VOICE, marks=home / "marks.json", out=home / "marks"),
            "labels": run_tuning(**VOICE, **NO_ENHANCER, out=home / "labels"),
        }


@pytest.fixture(autouse=True)
def _shared_cache(_own_cache_and_folder, home, monkeypatch):
    monkeypatch.setenv("NULLTEST_CACHE", str(home / "cache"))


@pytest.mark.parametrize("way", ["marks", "labels"])
def test_with_a_voice_in_the_room_it_finds_caller_unprompted(tunings, way):
    summary = tunings[way]
    headline = answer(summary)[0]
    assert summary["frontEnd"]["vad"] == "caller" and summary["today"]["vad"] == "silero"
    assert (
        headline.startswith("Change to this: use the detector Caller")
        and "stops talking by mistake" in headline
    )
    assert render(shared(summary), "md") == render(summary, "md")


def test_on_the_same_calls_untouched_caller_gets_no_credit():
    summary = run_tuning(**CALLS, **NO_ENHANCER)
    assert summary["frontEnd"]["vad"] == "silero"
    assert {arm["vad"] for arm in summary["detector"]["choosing"]} == {"silero", "caller"}


@pytest.mark.parametrize(
    ("mark", "status", "opening"),
    [("caller", 1, "Nothing here fixes it."), ("cannot tell", 0, "Keep what you have, for")],
)
def test_marks_that_do_not_favour_caller_leave_silero(home, mark, status, opening):
    marks = read_marks(home / "marks.json")
    Path("marks.json").write_text(to_json(replace(marks, marks=dict.fromkeys(marks.marks, mark))))
    done = cli("tune", *flags(VOICE), "--marks", "marks.json")
    assert (done.returncode, done.stdout[: len(opening)]) == (status, opening)
    assert "The likely cause is background voices" in " ".join(done.stdout.split())
    assert "vad: silero" in Path("out/tuning/front-end.yaml").read_text()
    assert "```" not in Path("out/tuning/report.md").read_text()


def test_marks_prove_nothing_about_other_calls_or_another_setup(home):
    marks = home / "marks.json"
    with pytest.raises(InputError, match="different set of calls"):
        run_tuning(**VOICE | {"speakers": 2}, marks=marks)
    with pytest.raises(
        InputError, match=r"(?s)--framework: is not what .* nulltest turns .* --endpointer pipecat:vad"
    ):
        run_tuning(**VOICE, marks=marks, framework="pipecat")
    Path("own.json").write_text(marks.read_text().replace('"silero"', '"mine.py:Mine"'))
    with pytest.raises(InputError, match="Give the same --vad"):
        run_tuning(**VOICE, marks="own.json")


def test_bare_calls_get_the_next_command(standard):
    make_calls(standard.clips[:2], "my calls")
    with pytest.raises(
        InputError, match=r"--marks .*\n  nulltest turns --corpus 'my calls' --channel 0 --agent-channel 1"
    ):
        run_tuning(corpus="my calls", channel=0, agent_channel=1)


def code_for(framework, home, tunings, way):
    shutil.copy(home / way / "front-end.yaml", ".")
    (code,) = re.findall(f"```python\n# {framework}\n(.*?)```", render(tunings[way], "md"), re.S)
    return code


@pytest.mark.parametrize("way", ["marks", "labels"])
def test_in_pipecat_its_code_stops_the_agent_for_the_caller_and_not_for_echo(standard, home, tunings, way):
    from pipecat.processors.aggregators.llm_context import LLMContext
    from pipecat.processors.filters.identity_filter import IdentityFilter

    async def interruptions():
        line, reply = talk_over(standard)
        names = {name: IdentityFilter() for name in ("stt", "llm", "tts")} | {"context": LLMContext()}
        names["transport"] = SimpleNamespace(
            input=IdentityFilter, output=lambda: pipecat.output_onto(line, 0)
        )
        exec(code_for("Pipecat", home, tunings, way), names)
        return await pipecat.call([names["pipeline"]], line, {0.5: pipecat.said(reply)}, BARGE_IN_S + 2, 8000)

    assert run_on_a_quick_clock(interruptions()) == [pytest.approx(BARGE_IN_S + 1, abs=1)]


@pytest.mark.parametrize("way", ["marks", "labels"])
def test_in_livekit_its_code_stops_the_agent_for_the_caller_and_not_for_echo(standard, home, tunings, way):
    from livekit.agents import NOT_GIVEN

    async def stops():
        (line, reply), moments = talk_over(standard), []
        exec(
            code_for("LiveKit", home, tunings, way), names := dict.fromkeys(("stt", "llm", "tts"), NOT_GIVEN)
        )
        session = names["session"]
        session.input.audio, session.output.audio = livekit.input_from(line, 8000), livekit.output_onto(line)
        await session.start(livekit.greeter(reply), room_options=names["room_options"])
        session.on("agent_state_changed", lambda event: moments.append((event.old_state, line.now())))
        await asyncio.sleep(BARGE_IN_S + 2)
        found = [moment for state, moment in moments if state == "speaking"]
        await session.aclose()
        wait_ms = tunings[way]["frontEnd"]["endpointer"]["turn_silence_ms"]
        assert session.options.endpointing["min_delay"] == wait_ms / 1000
        return found

    assert run_on_a_quick_clock(stops()) == [pytest.approx(BARGE_IN_S + 1, abs=1)]
