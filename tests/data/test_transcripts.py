"""Transcripts in each format, beside their audio and given to `score`."""

import json
import re
from pathlib import Path

import av
import numpy as np
import pytest
import soundfile
from support import cli, corpus_at, mirrored

from nulltest import InputError, count_errors
from nulltest.data.transcripts.pairs import read_pair
from nulltest.studies.config import MatrixConfig, read_settings
from nulltest.studies.unchecked_drafts import without_unchecked

SRT = "1\n00:00:00,250 --> 00:00:01,000\nmy card\n\n2\n00:00:01,500 --> 00:00:02,000\nis lost\n"
VTT = "WEBVTT\n\n00:00.250 --> 00:01.000\nmy card\n\n00:01.500 --> 00:02.000\nis lost\n"
STM = ";; a call\ncall 1 pat 0.25 1.00 <o,f0,male> my card\ncall 1 pat 1.50 2.00 is lost\n"
WORDS = [("my", 0.25, 0.5), ("card", 0.5, 1.0), ("is", 1.5, 1.75), ("lost", 1.75, 2.0)]
SPEECH = ((4000, 16_000), (24_000, 32_000))
SEGMENTS = [{"start": 0.25, "end": 1.0, "text": " my card"}, {"start": 1.5, "end": 2.0, "text": " is lost"}]
WHISPER = {"text": " my card is lost", "segments": SEGMENTS, "language": "en"}


def assemblyai(words=WORDS, **marks):
    return {
        "status": "completed",
        "audio_url": "call.wav",
        "text": " ".join(word for word, _, _ in words),
        "words": [
            {"text": word, "start": 1000 * start, "end": 1000 * end, **marks} for word, start, end in words
        ],
    }


def items(words):
    return [
        {
            "type": "pronunciation",
            "start_time": str(start),
            "end_time": str(end),
            "alternatives": [{"content": word}],
        }
        for word, start, end in words
    ]


AMAZON = {
    "jobName": "j",
    "results": {"transcripts": [{"transcript": "my card is lost"}], "items": items(WORDS)},
}


def write(files, channels=1):
    Path("c").mkdir(exist_ok=True)
    soundfile.write("c/call.wav", np.outer(np.sin(np.arange(24_000) / 5), [0.1, 0.2][:channels]), 8000)
    for name, content in files.items():
        Path("c", name).write_text(content if isinstance(content, str) else json.dumps(content), "utf-8")


def clips(files, channels=1, **reading):
    write(files, channels)
    return corpus_at("c", **reading).clips


def words(text, name="call.txt"):
    (clip,) = clips({name: text})
    return " ".join(clip.reference.split())


def test_every_shared_case_holds_the_same_ten_words():
    cases = sorted(mirrored("cases/transcripts").iterdir())
    assert len(cases) >= 11
    for case in cases:
        said = words(case.read_text(), name := f"call{case.suffix}")
        counts = count_errors(said, "he asked the handler who was kneading his aching muscles")
        assert (counts.errors, counts.ref_words) == (0, 10), case.name
        Path("c", name).unlink()


@pytest.mark.parametrize(
    ("name", "content", "maker"),
    [
        ("call.srt", SRT, None),
        ("call.txt", SRT, None),
        ("call.srt", SRT.replace("\n\n", "\n").replace(",", "."), None),
        ("call.srt", SRT.replace("\n", "\n\n"), None),
        ("call.srt", VTT, None),
        ("call.vtt", VTT, None),
        ("all.stm", STM.replace("call 1", "\x1b[32mcall 1"), None),
        ("call.json", assemblyai() | {"text": None}, "AssemblyAI"),
        ("call.vtt", VTT.replace("\n", "\n\nNOTE\nTranscription provided by Deepgram\n", 1), "Deepgram"),
        ("all.stm", STM, None),
        ("call.txt", STM, None),
        ("call.txt", "[00:00.250 --> 00:01.000]  my card\n[00:01.500 --> 00:02.000]  is lost", None),
        ("call.txt", "[0.25s -> 1.00s] my card\n[1.50s -> 2.00s] is lost", None),
        ("call.txt", "0:00:00.250,0:00:01.000\nmy card\n\n0:00:01.500,0:00:02.000\nis lost", None),
        ("call.json", WHISPER, "Whisper"),
        ("call.txt", WHISPER, "Whisper"),
        ("call.wav.json", {"segments": SEGMENTS, "word_segments": []}, "Whisper"),
        (
            "call.whisper.json",
            {"text": "my card is lost", "words": [{"word": w, "start": s, "end": e} for w, s, e in WORDS]},
            "Whisper",
        ),
        (
            "call.json",
            {
                "transcription": [
                    {"text": w, "offsets": {"from": s * 1000, "to": e * 1000}} for w, s, e in WORDS
                ]
            },
            "Whisper",
        ),
        (
            "call.json",
            {"text": "my card is lost", "chunks": [{"text": w, "timestamp": t} for w, *t in WORDS]},
            "Whisper",
        ),
        ("call.assemblyai.json", assemblyai(), "AssemblyAI"),
        ("call.json", AMAZON, "Amazon Transcribe"),
    ],
)
def test_each_format_gives_its_words_its_times_and_its_maker(name, content, maker):
    (clip,) = clips({name: content})
    assert (clip.id, clip.reference, clip.drafted_by) == ("call", "my card is lost", maker)
    assert clip.labels.speech == SPEECH and ("model-labelled" in clip.labels.source) == bool(maker)
    assert " ".join(text for _, _, text in clip.stretches) == "my card is lost"


@pytest.mark.parametrize(("name", "text"), [("call.srt", SRT), ("call.vtt", VTT)])
def test_cues_are_where_ffmpeg_finds_them(name, text):
    (clip,) = clips({name: text})
    with av.open(f"c/{name}") as container:
        packets = [packet for packet in container.demux() if packet.size]
        cues = [(16 * each.pts, 16 * (each.pts + each.duration), bytes(each).decode()) for each in packets]
    assert list(clip.stretches) == cues


def test_what_subtitles_hold_besides_words():
    (clip,) = clips(
        {
            "call.vtt": "WEBVTT - a call\nKind: captions\n\nSTYLE\n::cue { color: red }\n\nNOTE by Pat\nand Sam\n\n"
            "a1-2\n0:0:0.0 --> 0:0:0.25 align:start\n[door slams] ♪\n\n"
            "00:00.250 --> 00:01.000\n<v.loud Pat>{\\an8}<i>A&amp;B</i> <00:00.500><c.red>at</c>\n10:30\n2\n\n"
            "NOTE late\n\n00:01.500 --> 00:09.000\n- [inaudible]\n"
        }
    )
    assert clip.reference == "[door slams] ♪ A&B at 10:30 2 [inaudible]"
    assert clip.labels.speech == ((4000, 16_000), (24_000, 48_000))  # The audio ends at 3 s.


def test_rolling_captions_count_each_line_once():
    cues = [" \nmy<00:00.500><c> card</c>", "my card\n ", "my card\nis<00:02.500><c> lost</c>", "is lost\n "]
    text = "".join(f"\n00:0{index}.000 --> 00:0{index}.900\n{cue}\n" for index, cue in enumerate(cues))
    assert words(f"WEBVTT\n{text}", "call.vtt") == "my card is lost"


@pytest.mark.parametrize(
    "text",
    [
        "[00:00:01] my card [00:00:02] is lost",
        "(0:01) my card\n(0:02) is lost",
        "0:01\nmy card\n12:02\nis lost",
        "00:00:01.5 - my card\n00:00:02.5 - is lost",
        "00.00.01 my card\n00.00.02 is lost",
        "00:00:01:12 my card is lost",
        "00:01 - 00:02 my card is lost",
        "my card #00:00:01-5#\nis lost #00:00:02-0#",
        "my card 00:00:02 is lost (00:03)",
        "1:02:03 my card\n1:02:09 is lost",
        "1\nmy card\n\n2\nis lost",
        "1\n00:00:01\nmy card\n\n2\n00:00:02\nis lost",
        "1. Agent: my card\n2. Caller: is lost",
        "SPEAKER_00: my card\nSPEAKER_01: is lost",
        "Speaker 1\nmy card\n\nSpeaker 2\nis lost",
        "00:00:01 Speaker 1\nmy card is lost",
        "Speaker A 00:00:01 my card is lost",
        "Ana María de León  0:01\nmy card\n\nJ. O'Neil  12:30\nis lost",
        "Pat Lee\n00:00:01\nmy card\nSam Roe\n00:00:02\nis lost",
        "00:00:01 Pat Lee\nmy card\n00:00:02 Sam Roe\nis lost",
        "[00:01] Pat: my card is lost",
        "Pat [10:30]: my card is lost",
        "Lee, Pat (10:30):\nmy card is lost",
        "[10:30 AM] Pat: my card\n[10:31 AM] Sam: is lost",
        "[2024-05-01 10:30:01] Caller: my card is lost",
        "Caller: 00:01 my card\nCaller: 00:02 is lost",
        "Pat: my\ncard\nDr. Roe: is lost",
        "pat: my card\nsam: is lost",
        "A: my card\nB: is lost",
        "**Agent (Sam):** my card\n**Caller**: is lost",
        "[Caller] my card\n<agent> is lost",
        "[Pat]: my card is lost",
        ">> PAT: my card is lost",
        "Caller - my card\nAgent - is lost",
        "Caller\tmy card\nAgent\tis lost",
        "Agent\nmy card\nCaller\nis lost",
        "Agent: my card Caller: is lost",
        "客服：my card\n王先生：is lost",
        "my card is lost (call)",
        "00:00:01\tPat Lee\tmy card\n00:00:02\tSam Roe\tis lost",
        "Pat - my\nSam - card\nPat - is lost",
        "(Pat) my\n(Sam) card\n(Pat) is lost",
        "Pat Lee (00:00) my card\nSam Roe (00:01) is lost",
        "Pat Lee, 10:30 AM\nmy card\nSam Roe, 10:31 AM\nis lost",
        "2024-05-01 10:30:01 Pat: my card\n2024-05-01 10:30:04 Sam: is lost",
        "00:00 Caller my card\n00:02 Agent is lost",
        "Pat Lee\nmy card\n\nSam Roe\nis lost",
    ],
)
def test_timestamps_names_and_numbers_are_not_words(text):
    assert words(text) == "my card is lost"


@pytest.mark.parametrize(
    "text",
    [
        "Note: call me at 10:30",
        "10:30 works for me",
        "What time?\n10:30\nThanks",
        "10:30 works\n9:15 does not",
        "He finished in 2:03:59 (a record)",
        "half past ten (10:30), on (415) 555-0132",
        "12:00 pm\n1:00 pm",
        "Call me\nAt 10:30\nplease",
        "He said: no\nShe said: yes",
        "First: the card.\nSecond: the bill.",
        "I told the agent: no",
        "Agent\nAgent\nI want an agent",
        "1\n2\n3",
        "John 3:16",
        "Sure - go ahead",
        "Agent please\nAgent now",
        "(Laughs) no\n(Sighs) yes",
        "Great\nthanks\n\nPerfect\nbye",
        "it was [inaudible 00:01:23] dollars",
        "see https://example.com\n\n  and [noise] more",
        "my room is (B12)",
        "我跟你说过很多次了：不行",
    ],
)
def test_words_that_look_like_them_stay_as_they_are(text):
    assert clips({"call.txt": text})[0].reference == text


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("00:00:01 when\n10:30 works\n00:00:02 Note: fine", "when 10:30 works Note: fine"),
        ("Agent: when?\nCaller: 10:30\nAgent: 10:45?\nNote: late", "when? 10:30 10:45? Note: late"),
        ("[00:01] Yes\n[00:02] Thank You\n[00:03] Agent", "Yes Thank You Agent"),
        ("[00:01] Agent\n[00:02] Operator\n[00:03] a person", "Agent Operator a person"),
        ("Caller: 1\nCaller: 2", "1 2"),
    ],
)
def test_such_words_among_real_timestamps_and_names(text, said):
    assert words(text) == said


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("\nhello\nBilling: it is wrong", "line 3: 'Billing' could be a speaker's name, or words"),
        ("10:30 works\n11:00 too", "line 1: '10:30' could be a timestamp, or words"),
        ("0:01 when\n10:30 works\n0:05 fine", "line 2: '10:30' could be a timestamp"),
        ("Call of 3 May\nAgent: hello", "line 1: comes before the first speaker's name"),
    ],
)
def test_a_text_that_could_mean_either_is_refused_with_its_line(text, cause):
    with pytest.raises(InputError, match=f"call.txt, {cause}"):
        words(text)


def test_a_tables_cells_lose_only_what_is_surely_no_word():
    write(
        {"t.csv": "audio,text,start,end\ncall.wav,[00:01] Caller: hello,0,1\ncall.wav,Billing: wrong ,1,2\n"}
    )
    assert [clip.reference.strip() for clip in corpus_at("c").clips] == ["hello", "Billing: wrong"]


def two_channel_amazon():
    stop = {"type": "punctuation", "alternatives": [{"content": "."}]}
    channels = [
        {"channel_label": "ch_1", "items": items(WORDS[2:])},
        {"channel_label": "ch_0", "items": [*items(WORDS[:2]), stop]},
    ]
    return {"results": {**AMAZON["results"], "channel_labels": {"channels": channels}}}


@pytest.mark.parametrize(
    "files",
    [
        {"call.stm": "call B sam 1.5 2.0 is lost\ncall A pat 0.25 1.0 my card\n"},
        {"call.json": two_channel_amazon(), "call.srt": SRT},
        {
            "call.json": assemblyai()
            | {
                "words": assemblyai(WORDS[:2], channel="1")["words"]
                + assemblyai(WORDS[2:], channel="2")["words"]
            }
        },
        {"call.ch0.json": assemblyai(WORDS[:2]), "call.ch1.srt": SRT.partition("\n\n")[2]},
    ],
)
def test_each_channel_gets_its_own_words(files):
    found = [(clip.id, clip.reference.strip("."), *clip.labels.speech) for clip in clips(files, 2)]
    assert found == [("call.ch0", "my card", SPEECH[0]), ("call.ch1", "is lost", SPEECH[1])]


def test_a_channel_on_which_nobody_spoke():
    silent, spoken = clips({"call.json": assemblyai(channel="2") | {"audio_channels": 2}}, 2)
    assert (silent.reference, silent.labels.speech, spoken.labels.speech) == ("", (), SPEECH)


@pytest.mark.parametrize(("first", "second"), [("<v Agent>", "<v Customer>"), ("Agent: ", "PAT: ")])
def test_the_callers_channel_gets_only_the_callers_words(first, second):
    text = VTT.replace("my", f"{first}my").replace("is", f"{second}is")
    (clip,) = clips({"call.vtt": text}, 2, channel=1)
    assert (clip.reference, clip.labels.speech) == ("is lost", SPEECH[1:])
    write({}, channels=1)
    mixed = corpus_at("c")
    assert mixed.clips[0].reference == "my card is lost" and "name several speakers" in mixed.notes[0]


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        (
            "call.txt",
            "Pat: hello\nSam: hi",
            "line 1: does not say which channel of call.wav has the words of 'Pat'",
        ),
        ("call.ch0.txt", "Caller: hello\nAgent: hi", "line 2: has both the caller's and the agent's words"),
    ],
)
def test_speakers_who_cannot_be_put_on_a_channel(name, text, cause):
    with pytest.raises(InputError, match=f"{name}, {cause}"):
        clips({name: text}, 2, channel=0)


def test_a_typed_transcript_wins_and_leaves_the_clip_as_it_would_be_alone():
    (alone,) = clips({"call.txt": "my cart is lost"})
    assert clips({"call.srt": "broken", "call.json": WHISPER}) == [alone]
    assert "call.srt" in corpus_at("c").notes[0]


def test_times_that_overrun_only_by_rounding_stay_as_they_are():
    best = {"words": [{"word": "cart", "start": 2, "end": 3.05}]}
    (clip,) = clips({"call.json": {"results": {"channels": [{"alternatives": [best]}]}}, "call.txt": "card"})
    assert (clip.reference, clip.labels.speech) == ("card", ((32_000, 48_800),))


def test_whispers_other_files_are_no_persons_transcript():
    (clip,) = clips(
        {"call.txt": "my card\nis lost\n", "call.srt": SRT, "call.vtt": VTT, "call.json": WHISPER}
    )
    assert clip.drafted_by == "Whisper"
    for name in ("call.txt", "call.vtt"):
        Path("c", name).unlink()
    (clip,) = clips({"call.srt": SRT.replace("card", "cart")})
    assert (clip.reference, clip.drafted_by) == ("my cart is lost", None)


def test_two_transcripts_that_differ():
    with pytest.raises(InputError, match=r"call\.vtt: gives call\.wav other words than call\.srt"):
        clips({"call.srt": SRT, "call.vtt": VTT.replace("card", "cart")})


def test_a_number_that_whisper_times_in_pieces_stays_whole():
    pieces = [
        {"word": word, "start": index, "end": index + 1} for index, word in enumerate([" $4", ".95", " yes"])
    ]
    (clip,) = clips({"call.json": {"text": " $4.95 yes", "segments": [{"words": pieces}]}})
    assert clip.stretches == ((0, 32_000, "$4.95"), (32_000, 48_000, "yes"))


def test_sclites_marks():
    said = words(
        "<s> i've { um / uh / @ } (th-) the(2) { card / cart } </s> (call -310)\nno (other)", "all.trn"
    )
    assert said == "i've [um] [uh] [th-] the card"
    assert "name no audio in the folder: 1" in corpus_at("c").notes[0]


def test_a_stretch_that_nobody_transcribed_is_cut_out():
    found = clips({"call.stm": STM + "call 1 gap 1.0 1.25 <o,,unknown> IGNORE_TIME_SEGMENT_IN_SCORING\n"})
    assert [(clip.span, clip.reference, clip.labels.speech) for clip in found] == [
        ((0, 1), "my card", ((4000, 16_000),)),
        ((1.25, None), "is lost", ((4000, 12_000),)),
    ]


REPLIES = {"Whisper": WHISPER, "AssemblyAI": assemblyai(), "Amazon Transcribe": AMAZON}


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        *((f"call.{ending}", " \n", "is empty") for ending in ("srt", "vtt", "stm", "trn", "json")),
        ("call.vtt", "WEBVTT\n", "has no cue"),
        ("call.stm", ";; a call", "only comments"),
        *(
            (name, text[:-cut], "cut off")
            for name, text in (("call.srt", SRT), ("call.vtt", VTT))
            for cut in (8, 11, 16, 24)
        ),
        ("call.srt", SRT[: SRT.index("2\n") + 1], "line 5: '2' belongs to no cue"),
        ("call.srt", SRT.replace("00:00:02", "00:00:01"), "line 6: nothing can last from 1.5 s to 1 s"),
        ("call.stm", STM[:-14], "line 3: expected"),
        ("call.stm", STM[: STM.index("male")], "line 2: expected"),
        ("call.trn", "my card (call)\nis lost (oth", "line 2: expected"),
        *(("call.json", json.dumps(reply)[:-30], "not valid JSON") for reply in REPLIES.values()),
        *(("call.json", json.dumps(reply).replace('"end', '"x'), maker) for maker, reply in REPLIES.items()),
        ("call.json", json.dumps(assemblyai() | {"status": "error"}), "its status is 'error'"),
        ("call.srt", "my card is lost", "has no cue"),
        ("call.vtt", json.dumps(WHISPER), "has no cue"),
        ("call.stm", SRT, "line 1: expected"),
        ("call.trn", STM, "line 2: expected"),
        ("call.json", SRT, "not valid JSON"),
        ("call.txt", '{"turns": ["hello"]}', "holds JSON"),
    ],
)
def test_an_empty_a_cut_off_or_a_mislabelled_file(name, text, cause):
    with pytest.raises(InputError, match=f"{re.escape(name)}.*{cause}"):
        clips({name: text})


def paired(files):
    write(files)
    return [
        {name: text for name, (_, text) in texts.items()}
        for texts in read_pair(*(Path("c", name) for name in files))
    ]


@pytest.mark.parametrize(
    "files",
    [
        {"ref.srt": SRT, "hyp.json": WHISPER},
        {"ref.txt": "my card is lost", "hyp.vtt": VTT},
        {"ref.txt": "Caller: my card\nCaller: is lost", "hyp.txt": "my card is lost"},
        {"ref.stm": STM, "hyp.txt": "call my card is lost"},
        {"ref.stm": STM, "hyp.json": two_channel_amazon()},
        {"ref.txt": "other my card is lost", "other.srt": SRT},
        {"ref.trn": "my card is lost (a_1)", "hyp.txt": "my card is lost (a_1)"},
    ],
)
def test_any_two_formats_can_be_scored_against_each_other(files):
    references, hypotheses = paired(files)
    assert references.keys() == hypotheses.keys()
    assert [text.replace(".", "") for text in (*references.values(), *hypotheses.values())] == [
        "my card is lost"
    ] * 2


def test_stm_against_ctm_is_scored_by_channel_and_only_where_it_was_transcribed():
    stm = "call A pat 0 1 yes\ncall B sam 0 3 no\ncall A gap 1 3 ignore_time_segment_in_scoring"
    ctm = "call A 0.1 0.5 yes\ncall A 2 0.5 maybe\ncall B 2 0.5 no 0.9"
    assert paired({"ref.stm": stm, "hyp.ctm": ctm}) == [{"call.ch0": "yes", "call.ch1": "no"}] * 2


def test_the_score_command_reads_them():
    write({"ref.srt": SRT.replace("card", "cart"), "hyp.json": WHISPER})
    assert json.loads(cli("score", "c/ref.srt", "c/hyp.json", "--format", "json").stdout)["wer"] == 0.25


def test_a_correction_in_the_labels_folder_loses_its_names_and_times():
    Path("drafts").mkdir()
    Path("drafts/call.ch0.txt").write_text("[00:01] Agent: hello\n[00:02] Caller: my card")
    assert clips({}, 2, channel=0, labels=Path("drafts"))[0].reference == "my card"


@pytest.mark.parametrize(
    ("maker", "stt", "is_used"),
    [
        ("Whisper", {}, False),
        ("Whisper", {"stt": "deepgram"}, True),
        ("Whisper", {"stt": "onnx-asr:whisper-base"}, False),
        ("Whisper", {"stt": "moonshine"}, True),
        ("AssemblyAI", {}, True),
        ("AssemblyAI", {"stt": "assemblyai"}, False),
        ("Amazon Transcribe", {}, True),
    ],
)
def test_a_reply_judges_every_recognizer_but_its_own(maker, stt, is_used):
    write({"call.json": REPLIES[maker]})
    corpus = without_unchecked(corpus_at("c"), read_settings(MatrixConfig, None, {"corpus": "c", **stt}))
    assert (corpus.clips[0].reference is not None) == is_used
    assert any(f"{maker}'s own replies" in note for note in corpus.notes) != is_used
