from pathlib import Path

import numpy as np
import pytest
import soundfile
from praatio import textgrid
from support import corpus_at, mirrored

from nulltest import InputError
from nulltest.data.labels.textgrid import read_textgrid

SPEECH = ((8000, 24_000), (32_000, 40_000))  # 0.5 to 1.5 s, and 2 to 2.5 s.
RTTM = "SPEAKER a 1 0.5 1.0 <NA> <NA> x <NA> <NA>\nSPEAKER a 1 2 0.5 <NA> <NA> y <NA> <NA>\n"
TEXTGRID = """File type = "ooTextFile"
Object class = "TextGrid"

0
3
<exists>
2
"IntervalTier"
"notes"
0
3
1
0
3
"a quiet room"
"IntervalTier"
"words"
0
3
5
0
0.5
""
0.5
1.5
"hello"
1.5
2
"<eps>"
2
2.5
"<unk>"
2.5
3
"sil"
"""


def labels_of(files, audio=("a",), channel=None, encoding="utf-8"):
    for name in audio:
        Path(f"c/{name}").parent.mkdir(parents=True, exist_ok=True)
        soundfile.write(f"c/{name}.wav", np.zeros(24_000), 8000)
    for name, text in files.items():
        Path("c", name).write_bytes(text.encode(encoding))
    return {clip.id: clip.labels for clip in corpus_at("c", channel=channel).clips}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.rttm", RTTM),
        ("all.RTTM", "\ufeff;; made by hand\r\n\r\n" + RTTM.lower().replace(" ", "\t").replace("\n", "\r\n")),
        (
            "a.rttm",
            RTTM + "SPKR-INFO a 1 <NA> <NA> <NA> unknown x <NA>\nSPEAKER a 1 0.7 0.2 <NA> <NA> y <NA>",
        ),
        ("a.rttm", RTTM.replace(" a ", " before-renaming ")),
        ("a.TextGrid", TEXTGRID),
        ("a.TextGrid", TEXTGRID.replace("\n5\n", "\n4\n").removesuffix('\n2.5\n3\n"sil"\n')),
        ("a.TextGrid", TEXTGRID.replace("0.5", "5e-01").replace("2.5", "2,5")),
        ("a.TextGrid", TEXTGRID.replace('"hello"', '"say ""1""!\n2" ! 3 words')),
        ("a.ctm", "a A 0.5 0.5 one\na A 1 0.5 two -6.2\na A 1.5 0.5 <sil>\na A * * <ALT>\na A 2 0.5 three"),
        ("a.txt", "2.000000\t2.500000\tyes\n\\\t100\t4000\n0,5\t1,5\n1.8\t1.8\ta point\n0\t0.5\tnoise"),
        ("a.labels.txt", "Start;End;Label\n0.5;1.5;speech\n2;2.5;speech"),
        ("a.txt", 'Call 7\n\n"Start (s)"\t"End (s)"\n"5E-01"\t"1.5E+00"\n"2"\t"2.5"'),
        ("a.txt", "0.5,1.5,yes\n,,\n1.5,2,noise\n2,2.5"),
        ("a.txt", "0,5 1,5 yes\n2 2,5"),
        ("a.scv", "a,0,0.5,0,0.5,1.5,1,1.5,2,0,2,2.5,1,2.5,3,0"),
        ("1-2.alignment.txt", 'a ",ONE,TWO,,THREE," "0.5,1,1.5,2,2.5,3"'),
    ],
)
def test_every_format_gives_the_same_speech(name, text):
    assert labels_of({name: text})["a"].speech == SPEECH


def test_a_textgrid_as_praat_saves_it_with_accents():
    assert (
        labels_of({"a.TextGrid": TEXTGRID.replace("hello", "grüß")}, encoding="utf-16")["a"].speech == SPEECH
    )


@pytest.mark.parametrize("form", ["long_textgrid", "short_textgrid"])
def test_a_textgrid_that_praatio_wrote_is_read_whole_or_refused(form):
    grid = textgrid.Textgrid()
    grid.addTier(textgrid.PointTier("word stress", [(1, "H*")], 0, 3))
    grid.addTier(textgrid.IntervalTier("Mary", [(0.5, 1.5, 'say "item [2]"')], 0, 3))
    grid.addTier(textgrid.IntervalTier("John", [(2, 2.5, "7")], 0, 3))
    grid.save("whole", form, includeBlankSpaces=True)
    whole = Path("whole").read_text().rstrip()
    assert labels_of({"a.TextGrid": whole})["a"].speech == SPEECH
    for length in range(len(whole)):
        Path("cut").write_text(whole[:length])
        with pytest.raises(InputError):
            read_textgrid(Path("cut"))


def test_a_uem_limits_what_is_scored_and_shows_that_a_silent_recording_was_heard():
    found = labels_of({"x.rttm": RTTM, "x.uem": "a 1 1 2.25\nb 1 0 3"}, audio="abc")
    assert (found["a"].speech, found["a"].scored) == (
        ((16_000, 24_000), (32_000, 36_000)),
        ((16_000, 36_000),),
    )
    assert (found["b"].speech, found["c"]) == ((), None)


def test_a_channel_gets_its_own_labels():
    both = RTTM + "SPEAKER a 2 0 0.25 <NA> <NA> z <NA> <NA>"
    assert [labels_of({"a.rttm": both}, channel=channel)["a"].speech for channel in (0, 1)] == [
        SPEECH,
        ((0, 4000),),
    ]


def test_a_transcript_that_opens_with_numbers_is_not_labels():
    assert labels_of({"a.txt": "10 20 is the code"})["a"] is None


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"a.rttm": RTTM + "SPEAKER a 1 soon 1"}, "a.rttm, line 3: 'soon' is not a time"),
        ({"a.rttm": RTTM.replace(" ", ",")}, "a.rttm, line 1: expected 'SPEAKER file"),
        ({"a.txt": "1.5\t0.5"}, "a.txt, line 1: ends at 0.5, before it starts"),
        ({"a.txt": "0.5\t1\n1,200.5\t1,204.5"}, "a.txt, line 2: '1,200.5' is not a time"),
        ({"a.txt": "0,5\t1\n1 200,5\t1 204,5"}, "a.txt, line 2: '1 200,5' is not a time"),
        ({"a.txt": "0.5\t1\n#DIV/0!\t2"}, "a.txt, line 2: '#DIV/0!' is not a time"),
        ({"a.rttm": RTTM, "a.uem": ""}, "a.uem: is empty"),
        ({"a.scv": "a,0,1"}, "a.scv, line 1: expected"),
        ({"a.TextGrid": "nothing"}, "a.TextGrid: not a TextGrid"),
        ({"a.TextGrid": TEXTGRID.partition("2.5")[0]}, "a.TextGrid, line 30: ends before .* cut off"),
        ({"a.TextGrid": TEXTGRID.replace("\n5\n", "\n4\n")}, "line 33: holds more than its sizes say"),
        ({"a.TextGrid": TEXTGRID.replace("\n0.5\n1.5", "\n-0.5\n1.5")}, "'-0.5' is not a time"),
        ({"a.alignment.txt": ""}, "a.alignment.txt: is empty"),
        ({"a.alignment.txt": 'a ",ONE" "1,2"\na ",ONE" "1,3"'}, "line 2: aligns 'a' again"),
        ({"a.rttm": RTTM, "b.rttm": RTTM}, "labels a.wav, and so does"),
    ],
)
def test_bad_labels_name_the_file_and_the_line(files, message):
    with pytest.raises(InputError, match=message):
        labels_of(files)


def test_one_name_in_two_folders_is_not_guessed():
    with pytest.raises(InputError, match="could be"):
        labels_of({"all.rttm": RTTM}, audio=("x/a", "y/a"))


def test_the_ami_labels_equal_pyannotes():
    from pyannote.database.util import load_rttm

    folder = mirrored("data/vad/ami")
    theirs = load_rttm(folder / "debug.development.rttm")
    for clip in corpus_at(folder).clips:
        expected = [list(segment) for segment in theirs[clip.id].get_timeline().support()]
        assert np.array(clip.labels.speech) / 16_000 == pytest.approx(np.array(expected), abs=1e-4)
