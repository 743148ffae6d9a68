"""Calls as they come: Harper Valley's layout, a file for each party, and long calls by their turns."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import soundfile
from support import FAULTS, ROOT, cli, corpus_at, pinned

from nulltest import InputError
from nulltest.base.progress import Progress
from nulltest.data.caller_turns import by_turns
from nulltest.data.corpora.finding import Reading, read_built_in, read_corpus
from nulltest.data.corpus import Corpus
from nulltest.data.synthetic import demo_corpus
from nulltest.scoring.frames import frames_inside
from nulltest.studies.config import MatrixConfig, TurnsConfig, VadConfig, read_settings
from nulltest.studies.draft import draft
from nulltest.studies.material import open_corpus
from nulltest.studies.matrix.study import MatrixStudy
from nulltest.studies.records import corpus_record

LATE, BABY, UNTRANSCRIBED = "0002f70f7386445b", "22bbed2fb6f14a78", "75cafd7d45174350"
PARTS = ("audio/caller/{}.wav", "audio/agent/{}.wav", "transcript/{}.json", "metadata/{}.json")


@pytest.fixture(scope="module")
def harper():
    pinned("data/harper-valley/LICENSE")
    return read_built_in(Reading())


def call_of(corpus, name):
    return next(clip for clip in corpus.clips if clip.id == name)


def copy_calls(*names):
    for part in (part.format(name) for name in names for part in PARTS):
        Path("hv/data", part).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(pinned(f"data/harper-valley/data/{part}"), f"hv/data/{part}")


def opened(model=MatrixConfig, **options):
    settings = read_settings(model, None, options)
    return MatrixStudy(settings, Progress()).corpus if model is MatrixConfig else open_corpus(settings)


def test_harper_valley_has_its_callers_and_their_words(harper):
    assert (len(harper.clips), len({clip.speaker for clip in harper.clips})) == (30, 16)
    assert "CC BY 4.0" in harper.license and not harper.problems
    call = call_of(harper, LATE)
    assert call.speaker == "44"
    assert call.reference.startswith("hi my name is patricia brown i lost my debit card")
    assert not any("this is harper valley national bank" in clip.reference for clip in harper.clips)


def test_both_parties_labels_fit_their_audio_on_one_clock(harper):
    def lag_ms(audio, speech):
        loudness = np.sqrt(np.abs(audio.samples[: len(audio) // 80 * 80]).reshape(-1, 80).mean(axis=1))
        labelled = frames_inside(speech, 160, len(loudness))
        return 10 * max(range(-250, 251), key=lambda lag: np.roll(labelled, lag) @ loudness)

    for clip in harper.clips[::3]:
        caller, agent = clip.load(), clip.far_end()
        assert len(caller) == len(agent)
        assert abs(lag_ms(caller, clip.labels.speech)) <= 50 and abs(lag_ms(agent, clip.agent_speech())) <= 50
    # Its agent's file is 2.05 s shorter, and its first words are 1.669 s into that file.
    call = call_of(harper, LATE)
    own = soundfile.read(call.agent_side.source.path(), dtype="float32")[0]
    assert np.array_equal(call.far_end().samples[2051 * 8 :], own[:-8])
    assert call.agent_speech()[0][0] == 3720 * 16


def test_sounds_are_not_speech_and_what_nobody_transcribed_is_not_scored(harper):
    def at(spans, seconds):
        return any(start <= seconds * 16_000 < end for start, end in spans)

    assert not at(call_of(harper, LATE).labels.speech, 50.4)  # [noise]
    assert not at(call_of(harper, BABY).agent_speech(), 26)  # On the agent's line, while the caller dictates.
    call = call_of(harper, UNTRANSCRIBED)  # It ends in "yourself as well bye bye", with no human text.
    assert not at(call.labels.scored, 63.5) and at(call.labels.scored, 60)
    assert by_turns(Corpus("", [call])).clips[-1].span[1] < 63
    assert not at(call_of(harper, "4f0acc4b464b4c36").labels.scored, 45.5)  # "Thank you", written as [noise].


def test_a_copy_of_harper_valley_reads_as_the_built_in_one_but_counts_as_private(harper):
    copy_calls(LATE)
    built_in = replace(harper, clips=[call_of(harper, LATE)])
    for folder in ("hv", "hv/data"):
        copy = corpus_at(folder)
        assert corpus_record(copy).sha256 == corpus_record(built_in).sha256 and copy.license is None
        assert copy.clips[0].source.ignores_offset == built_in.clips[0].source.ignores_offset
    with pytest.raises(InputError, match="Leave out --channel"):
        corpus_at("hv", channel=1)


def test_the_manual_shows_what_the_check_prints(harper):
    shown = (ROOT / "docs/inputs.md").read_text().partition("$ nulltest ")[2].partition("```")[0]
    command, *lines = shown.splitlines()
    assert len(lines) > 3 and set(lines) <= set(cli(*command.split()).stdout.splitlines())


def test_a_folder_wins_over_the_built_in_name(harper):
    assert opened(VadConfig, corpus="harper-valley").license
    copy_calls(LATE)
    Path("hv").rename("harper-valley")
    assert len(opened(VadConfig, corpus="harper-valley").clips) == 1


def damage(path, how, other):
    content = Path(path).read_bytes()
    damaged = {"empty": b"", "cut off": content[: len(content) // 2], "mislabelled": other}
    Path(path).write_bytes(damaged[how])


@pytest.mark.parametrize("how", ["empty", "cut off", "mislabelled"])
@pytest.mark.parametrize("part", PARTS)
def test_a_damaged_file_of_harper_valley_is_named(part, how):
    copy_calls(LATE)
    damage(path := f"hv/data/{part.format(LATE)}", how, b'{"sid": 1}')
    (problem,) = read_corpus(Path("hv"), Reading()).problems
    assert problem.startswith(path)


def test_the_turns_of_a_call_hold_all_its_words_and_audio(harper):
    call = call_of(harper, LATE)
    turns = by_turns(Corpus("", [call])).clips
    assert [turn.reference for turn in turns[1:]] == [
        "my debit card",
        "yes my debit card",
        "no that was going to be it",
        "bye",
    ]
    assert turns[1].id == f"{LATE}@21.000" and {(one.speaker, one.recording) for one in turns} == {
        (call.speaker, call.recording)
    }
    assert np.array_equal(np.concatenate([turn.load().samples for turn in turns]), call.load().samples)
    assert np.array_equal(np.concatenate([turn.far_end().samples for turn in turns]), call.far_end().samples)
    every = by_turns(harper).clips
    assert " ".join(turn.reference for turn in every) == " ".join(clip.reference for clip in harper.clips)
    assert all(turn.labels.speech and turn.agent_speech() for turn in every)


def test_only_the_study_of_words_gets_turns(harper):
    copy_calls(LATE)
    Path("processed").mkdir()
    assert len(opened(corpus="hv").clips) == len(opened(corpus="hv", clips=1).clips) == 5
    whole = [opened(model, corpus="hv") for model in (TurnsConfig, VadConfig)]
    whole.append(opened(corpus="hv", backends="files:processed"))
    assert [[clip.id for clip in corpus.clips] for corpus in whole] == [[LATE]] * 3


def test_a_draft_is_of_a_whole_call(harper):
    copy_calls(LATE)
    soundfile.write("long.wav", opened(VadConfig, corpus="hv").clips[0].load().samples, 8000)
    reply = {"start": 1, "end": 2, "text": "hello"}, {"start": 40, "end": 41, "text": "bye"}
    Path("calls").mkdir()
    shutil.move("long.wav", "calls")
    Path("calls/long.json").write_text(json.dumps({"text": "hello bye", "segments": reply}))
    options = {"corpus": "calls", "stt": f"{FAULTS}:Loudness", "backends": "wiener", "jobs": 1}
    assert len(opened(**options).clips) == 2
    draft(read_settings(MatrixConfig, None, options | {"out": "drafts"}), None, Progress())
    assert [file.name for file in Path("drafts").glob("*.txt")] == ["long.txt"]


def test_a_corrected_transcript_is_not_replaced_by_the_timed_one():
    copy_calls(LATE)
    Path("drafts").mkdir()
    Path(f"drafts/{LATE}.txt").write_text("other words")
    assert [clip.reference for clip in opened(corpus="hv", labels="drafts").clips] == ["other words"]


def test_without_an_agent_a_long_silence_ends_a_turn_and_a_short_call_stays_whole():
    said = tuple(
        (16_000 * start, 16_000 * end, text) for start, end, text in [(1, 2, "a"), (3, 4, "b"), (9, 10, "c")]
    )
    for seconds, expected in ((31, [((0, 5), "a b"), ((5, None), "c")]), (30, [(None, "a b c")])):
        soundfile.write("call.wav", np.zeros(8000 * seconds), 8000)
        call = replace(corpus_at("call.wav").clips[0], reference="A, b c.", stretches=said)
        turns = by_turns(Corpus("", [call])).clips
        assert [(turn.span, turn.reference.lower().replace(",", "").strip(".")) for turn in turns] == expected


def sides():
    """A caller, and an agent who answers."""
    one, other = (clip.load().at(8000).samples[:24_000] for clip in demo_corpus().clips[:2])
    return np.pad(one, (0, 24_000)), np.pad(other, (24_000, 0))


def save(names, sounds):
    for name, samples in zip(names, sounds, strict=True):
        Path("c", name).parent.mkdir(parents=True, exist_ok=True)
        soundfile.write(Path("c", name), samples, 8000, "FLOAT")


def assert_is_the_call(corpus, caller, agent):
    (clip,) = corpus.clips
    assert np.array_equal(clip.load().samples, caller) and np.array_equal(clip.far_end().samples, agent)


@pytest.mark.parametrize(
    "names",
    [
        ("caller/1.wav", "agent/1.wav"),
        ("may/Callers/1.wav", "may/Agents/1.WAV"),
        ("1_caller.wav", "1_agent.wav"),
        ("1/customer.wav", "1/agent.wav"),
        ("caller/1-caller.wav", "agent/1-agent.wav"),
    ],
)
def test_two_files_whose_names_say_who_is_who(names):
    save(names, sides())
    assert_is_the_call(corpus_at("c"), *sides())
    assert_is_the_call(corpus_at("c", agent_channel=1), *sides())
    with pytest.raises(InputError, match="Leave out --channel"):
        corpus_at("c", channel=1)


@pytest.mark.parametrize("names", [("1-in.wav", "1-out.wav"), ("1_RX.wav", "1_TX.wav")])
def test_two_files_whose_names_do_not_say_who_calls(names):
    first, second = sides()
    save(names, sides())
    with pytest.raises(InputError, match=rf"{names[0]} and {names[1]}: .* --channel 0 if .* --channel 1 if"):
        corpus_at("c")
    assert_is_the_call(corpus_at("c", channel=0), first, second)
    assert_is_the_call(corpus_at("c", channel=1), second, first)
    assert_is_the_call(corpus_at("c", agent_channel=0), second, first)
    Path("c", names[1]).with_suffix(".txt").write_text("hello")
    assert_is_the_call(corpus_at("c"), second, first)


@pytest.mark.parametrize("header", ["caller,agent", "Caller Audio,Agent Audio", "audio,far_end"])
def test_two_columns_of_a_table(header):
    caller, agent = sides()
    save(["a.wav", "b.wav"], [caller, agent[:-8000]])
    Path("c/calls.csv").write_text(f"{header},text\na.wav,b.wav,hello\n")
    assert_is_the_call(corpus_at("c"), caller, np.pad(agent[:-8000], (0, 8000)))
    Path("c/calls.csv").write_text("rx,tx,text\na.wav,b.wav,hello\n")
    with pytest.raises(InputError, match="name them 'caller' and 'agent'"):
        corpus_at("c")


@pytest.mark.parametrize("how", ["empty", "cut off", "mislabelled"])
@pytest.mark.parametrize("names", [("{}_caller.wav", "{}_agent.wav"), ("{}-in.wav", "{}-out.wav")])
def test_a_damaged_side_is_named(names, how):
    for call in "12":
        save([name.format(call) for name in names], sides())
    damage(path := f"c/{names[1].format(2)}", how, b"<html>Sign in</html>")
    (problem,) = read_corpus(Path("c"), Reading(channel=0)).problems
    assert problem.startswith(path)


SUBTITLES = "1\n00:00:00,000 --> 00:00:03,000\nCaller: my card\n\n2\n00:00:03,000 --> 00:00:06,000\nAgent: which one\n"


@pytest.mark.parametrize(
    ("names", "transcript", "text"),
    [
        (("1_caller.wav", "1_agent.wav"), "1.srt", SUBTITLES),
        (("1-in.wav", "1-out.wav"), "1-in.srt", SUBTITLES),
        (("caller/1.wav", "agent/1.wav"), "1.txt", "Customer: my card\nPat: which one\n"),
        (
            ("a.wav", "b.wav"),
            "calls.csv",
            'caller,agent,text\na.wav,b.wav,"Caller: my card\nAgent: which one"\n',
        ),
    ],
)
def test_of_a_transcript_of_both_parties_only_the_callers_words_count(names, transcript, text):
    save(names, sides())
    Path("c", transcript).write_text(text)
    corpus = corpus_at("c", is_check=True)
    (clip,) = corpus.clips
    assert clip.reference == "my card" and not corpus.passed_over
    assert not any("several speakers" in note for note in corpus.notes)
    if text == SUBTITLES:
        assert (clip.labels.speech, clip.agent_speech()) == (((0, 48_000),), ((48_000, 96_000),))


def test_a_long_call_with_subtitles_is_scored_by_its_turns():
    caller, agent = (np.tile(side, 6) for side in sides())
    save(["1.wav"], [np.column_stack([caller, agent])])
    cues = (f"00:{6 * turn:02}.000 --> 00:{6 * turn + 3:02}.000\nturn {turn}\n\n" for turn in range(6))
    Path("c/1.vtt").write_text("WEBVTT\n\n" + "".join(cues))
    turns = opened(corpus="c", agent_channel=1).clips
    # The caller opens this call, so the first clip runs on until it holds some of the agent's voice.
    assert [turn.reference for turn in turns] == ["turn 0 turn 1", "turn 2", "turn 3", "turn 4", "turn 5"]
    assert turns[1].id == "1@10.000" and all(turn.far_end().samples.any() for turn in turns)


def test_a_side_whose_partner_is_missing():
    caller, agent = sides()
    save(["caller/1.wav", "agent/1.wav", "caller/2.wav", "agent/3.wav"], [caller, agent, caller, agent])
    corpus = corpus_at("c")
    assert [(clip.id, bool(clip.agent_side)) for clip in corpus.clips] == [
        ("caller/1", True),
        ("caller/2", False),
    ]
    assert corpus.absent[0].startswith("c/agent/3.wav")


def test_files_that_only_look_like_sides_stay_clips():
    def ids(names, sounds, table=None, **reading):
        shutil.rmtree("c", ignore_errors=True)
        save(names, sounds)
        if table:
            Path("c/clips.jsonl").write_text("".join(json.dumps({"audio": name}) + "\n" for name in names))
        clips = corpus_at("c", **reading).clips
        assert not any(clip.agent_side for clip in clips)
        return len(clips)

    caller, agent = sides()
    assert (
        ids(["check-in.wav", "check-out.wav"], [caller[:24_000], agent[24_000:]]) == 2
    )  # Both speak at once.
    assert ids(["check-in.wav", "check-out.wav"], [caller, agent[:30_000]]) == 2
    assert ids(["log-in.wav", "log-out.wav", "a.wav", "b.wav"], [caller, agent] * 2) == 4
    assert ids(["travel_agent.wav", "first_caller.wav"], [caller, agent]) == 2
    assert ids(["1-in.wav", "1-out.wav"], [np.column_stack([caller, agent])] * 2, channel=0) == 2
    assert ids(["1_caller.wav", "1_agent.wav"], [caller, agent], table=True) == 2
