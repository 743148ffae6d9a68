import pytest
from support import DEMO, mirrored

from nulltest import InputError
from nulltest.audio.levels import active_level, to_db
from nulltest.data.standard import standard_corpus
from nulltest.data.synthetic import demo_corpus, eight_voices
from nulltest.scoring.frames import spans_from_seconds
from nulltest.studies.config import SEED


def test_ten_speakers_say_about_190_words_at_one_level(standard):
    assert len({clip.speaker for clip in standard.clips}) == len(standard.clips) == 10
    assert 170 <= sum(len(clip.reference.split()) for clip in standard.clips) <= 210
    for clip in standard.clips:
        assert to_db(active_level(clip.load())) == pytest.approx(-26, abs=0.01)


def test_a_larger_corpus_holds_the_smaller_one(standard):
    assert (
        set(standard.clips)
        < set(standard_corpus(11, 1, SEED).clips)
        < set(standard_corpus(12, 3, SEED).clips)
    )
    assert set(standard.clips) != set(standard_corpus(10, 1, SEED + 1).clips)


def test_labels_equal_the_publishers_layout_on_all_390_clips(standard):
    expected = {}
    for file in mirrored("data/librispeech/LibriSpeech/dev-clean").rglob("*.alignment.txt"):
        for name, words, times in (line.replace('"', "").split() for line in file.read_text().splitlines()):
            ends = [0.0, *map(float, times.split(","))]
            spoken = [ends[index : index + 2] for index, word in enumerate(words.split(",")) if word]
            expected[name] = spans_from_seconds(spoken)
    if not expected:
        mirrored("data/SOURCES.tsv")
    assert len(expected) == 390
    assert {clip.id: clip.labels.speech for clip in standard_corpus(30, 13, SEED).clips} == expected


@pytest.mark.parametrize(
    ("speakers", "clips", "message"), [(31, 1, "has 30 speakers"), (1, 14, "has 13 for each")]
)
def test_asking_for_more_than_there_is_says_how_much_there_is(speakers, clips, message):
    with pytest.raises(InputError, match=message):
        standard_corpus(speakers, clips, SEED)


def test_the_demo_corpus_is_small_and_says_that_it_is_synthetic():
    assert sum(file.stat().st_size for file in DEMO.rglob("*") if file.is_file()) < 2_000_000
    assert demo_corpus().synthetic and "synthetic" in demo_corpus().name
    clips = eight_voices().clips
    assert len(clips) == 16 and len({clip.speaker for clip in clips}) == 8
    for clip in clips:
        clip.check_labels(clip.load().seconds)
