import random

import jiwer
import kaldialign
from hypothesis import given
from hypothesis import strategies as st

from nulltest import WordCounts, count_errors, normalize
from nulltest.scoring.readings import passages
from nulltest.scoring.text import find_normalizer
from nulltest.scoring.words import align, align_hypotheses

sentences = st.lists(st.sampled_from(["a", "one", "cat", "dog", "the", "two"]), max_size=30)
SAID_AND_WRITTEN = [
    ("four one five five five five oh one three two", "415-555-0132"),
    ("nineteen ninety nine", "$19.99"),
    ("the fifth of may", "5 May"),
    ("check book", "checkbook"),
    ("a t m", "ATM"),
    ("eighty two seventeen", "8217"),
    ("[noise] w- we had", "we'd"),
    ("please send it to my home", "Please send it to my home."),
]
pairs = st.lists(st.sampled_from(SAID_AND_WRITTEN), max_size=8)
texts = st.lists(st.sampled_from([text for pair in SAID_AND_WRITTEN for text in pair]), max_size=6).map(
    ", ".join
)


def align_words(reference, hypothesis):
    return count_errors(" ".join(reference), " ".join(hypothesis))


@given(sentences.filter(bool), sentences)
def test_with_one_reading_the_counts_are_those_of_two_outside_scorers(reference, hypothesis):
    counts = align_words(reference, hypothesis)
    assert counts.errors == kaldialign.edit_distance(reference, hypothesis)["total"]
    other = jiwer.process_words(" ".join(reference), " ".join(hypothesis))
    assert counts == WordCounts(other.substitutions, other.deletions, other.insertions, len(reference))


@given(texts, texts)
def test_the_reference_alone_sets_the_word_count_and_readings_only_remove_errors(reference, hypothesis):
    counts, plain = count_errors(reference, hypothesis), normalize(reference)
    assert counts.ref_words == len(plain) >= counts.substitutions + counts.deletions
    assert count_errors(reference, "") == WordCounts(0, len(plain), 0, len(plain))
    heard = find_normalizer().read(hypothesis, False).words
    assert counts.errors <= kaldialign.edit_distance(plain, heard)["total"]


@given(pairs)
def test_a_right_transcript_has_no_error_in_any_order_of_phrases(chosen):
    assert count_errors(*(", ".join(pair[side] for pair in chosen) for side in (0, 1))).errors == 0


def test_a_long_call_has_the_errors_that_were_planted():
    said, written = (" ".join(pair[side] for pair in SAID_AND_WRITTEN) for side in (0, 1))
    wrong = written.replace("0132", "0182").replace("my ", "")
    counts = count_errors(f"{said} " * 100, f"{written} {wrong} " * 50)
    assert (counts.substitutions, counts.deletions, counts.insertions) == (50, 50, 0)


def test_cutting_at_anchors_finds_what_one_search_finds(monkeypatch):
    draw = random.Random(0)
    chosen = draw.choices([*SAID_AND_WRITTEN, *SAID_AND_WRITTEN[-1:] * 4], k=30)
    reference = " ".join(said for said, _ in chosen)
    words = " ".join(written for _, written in chosen).split()
    hypothesis = " ".join(draw.choice(["", "cat", "7"]) if draw.random() < 0.15 else word for word in words)
    errors = count_errors(reference, hypothesis).errors
    monkeypatch.setattr(passages, "_ANCHOR_WORDS", 10_000)
    monkeypatch.setattr(passages, "_LONG_PASSAGE", 10_000)
    assert count_errors(reference, hypothesis).errors == errors > 0


def test_the_steps_show_the_reading_that_agrees_best():
    steps = align("room four eight two one please", "Room 4831.", find_normalizer()).steps()
    assert [step.heard for step in steps] == ["room", "four", "eight", "three", "one", ""]
    assert [step.said for step in steps if not step.agrees] == ["two", "please"]


def test_between_two_hypotheses_brackets_count_on_both_sides():
    assert align_hypotheses("yes [music]", "yes", find_normalizer()).counts == WordCounts(0, 1, 0, 2)


def test_an_empty_reference_has_insertions_and_no_rate():
    counts = count_errors("", "Thank you.")
    assert (counts.insertions, counts.wer) == (2, None)
    assert (counts + count_errors("a b c d", "a b c d")).wer == 0.5
