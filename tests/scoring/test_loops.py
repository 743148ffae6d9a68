"""What is a loop, and how much of it a verdict counts. The answers were worked out by hand."""

import jiwer
import pytest
from hypothesis import given
from hypothesis import strategies as st

from nulltest.scoring.text import find_normalizer
from nulltest.scoring.words import align


def distinct(count, letter="w"):
    return " ".join(f"{letter}{'bcdfghjklm'[at % 10]}{'x' * (at // 10)}o" for at in range(count))


def errors(reference, hypothesis, language="en"):
    """Plain, and judged."""
    alignment = align(reference, hypothesis, find_normalizer(language))
    plain = alignment.counts.errors
    judged = plain - (alignment.loop_errors() or 0)
    assert alignment.is_loop == (judged < plain)
    return plain, judged


@pytest.mark.parametrize(
    ("reference", "hypothesis", "plain", "judged"),
    [
        ("no", "no " * 200, 199, 15),
        ("", "thank you " * 100, 200, 17),
        # The speech that a loop took the place of is still lost.
        (distinct(40), "the " * 220, 220, 40),
        (distinct(10), (distinct(10) + " ") * 8, 70, 15),
    ],
)
def test_a_loop_is_cut_short_but_never_free(reference, hypothesis, plain, judged):
    assert errors(reference, hypothesis) == (plain, judged)


def test_a_longer_loop_never_counts_less():
    assert [errors("no", "no " * (1 + extra))[1] for extra in range(40)] == [*range(15), *[15] * 25]


def test_a_background_talker_counts_in_full_beside_a_loop():
    caller, talker = distinct(20), distinct(80, "t")
    assert errors(caller, f"{talker} {caller}") == (80, 80)
    assert errors(caller, f"{talker} {caller} {'again ' * 150}") == (230, 96)


def test_each_loop_of_a_whole_call_is_cut_and_nothing_else():
    first, second = distinct(150), distinct(150, "s")
    heard = f"{first} {'you ' * 200} {distinct(30, 't')} {second} {'bye now ' * 60}"
    assert errors(f"{first} {second}", heard) == (350, 16 + 30 + 17)


@pytest.mark.parametrize(
    ("said", "heard"),
    [
        ("five " * 24, "five " * 26),
        ("", "my card is " + "five " * 16),
        ("", "can you hear me " * 4),
    ],
)
def test_what_people_really_repeat_is_no_loop(said, heard):
    talker = distinct(30, "t")
    plain, judged = errors(f"hello {said}", f"hello {heard} {talker}")
    assert plain == judged >= 30


@pytest.mark.parametrize(
    ("language", "said", "phrase", "judged"),
    [("zh", "我想查询余额", "谢谢观看", 19), ("ja", "はい", "ご視聴ありがとうございました", 29)],
)
def test_a_loop_of_characters(language, said, phrase, judged):
    assert errors(said, said + phrase * 40, language) == (40 * len(phrase), judged)


words = st.lists(st.sampled_from(["cat", "dog", "the", "sun"]), min_size=1, max_size=8)


@given(words, words, st.integers(30, 90))
def test_a_loop_counts_as_jiwer_counts_the_shortened_text(said, phrase, times):
    heard = ["start", *(phrase * times)]
    plain, judged = errors(" ".join(said), " ".join(heard))

    def counted(length):
        found = jiwer.process_words(" ".join(said), " ".join(heard[: 1 + length]))
        return found.substitutions + found.deletions + found.insertions

    assert plain == counted(len(heard))
    assert counted(16) <= judged <= counted(15 + max(len(said), len(phrase)))
