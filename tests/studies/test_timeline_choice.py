"""What a turn page keeps of more calls than it has room for."""

from dataclasses import dataclass
from types import SimpleNamespace

import numpy as np

from nulltest.audio import opus
from nulltest.report.page.moment_kinds import WORDINGS
from nulltest.results.timelines.records import MomentKind
from nulltest.scoring.turns import Openings
from nulltest.studies.timelines import choice as limits
from nulltest.studies.timelines.calls import Asked, FollowedCall, FollowedSetup
from nulltest.studies.timelines.choice import Choice
from nulltest.studies.timelines.drawing import expected_bytes

SECOND, HOUR = 16_000, 3600


@dataclass(eq=False)
class Item:
    """All that the choice asks of an input."""

    clip: SimpleNamespace
    condition: SimpleNamespace
    facts: SimpleNamespace


def call(number, seconds, **moments):
    facts = SimpleNamespace(seconds=seconds, far_end_sha256="0")
    item = Item(SimpleNamespace(id=f"call {number}"), SimpleNamespace(name="clean"), facts)
    scores = np.zeros(seconds * SECOND // 512, np.float32)
    spans = {MomentKind(kind): [(a * SECOND, b * SECOND) for a, b in own] for kind, own in moments.items()}
    setup = FollowedSetup("raw", "silero", "livekit", 0.5, 512, scores, Openings(*np.zeros((6, 0))), spans)
    return FollowedCall(item, (), None, [setup])


def can_be_heard(choice, call, start, end):
    seconds = {second for first, last in choice.pieces(call) for second in range(first, round(last))}
    return seconds >= set(range(start, end))


def test_forty_hours_fit_with_the_sample_first_and_then_every_figure():
    common = [(start, start + 1) for start in range(10, HOUR - 10, 30)]
    calls = [call(number, HOUR, interruption=common, wait=[(20, 21)]) for number in range(39)]
    calls.append(call(39, HOUR, unheard=[(3000, 3001)], wait=[(2000, 2004)]))
    starts = [100 + 17 * place for place in range(200)]
    asked = [
        Asked(f"{start}", calls[start % 40].item, start * SECOND, (start + 5) * SECOND, ((0, 30 * SECOND),))
        for start in starts
    ]
    choice = Choice(calls, asked)

    assert 100 < len(choice.sample) < 200
    assert [each.asked for each in choice.sample] == asked[: len(choice.sample)]
    for _, own, (start, _), reference in choice.sample:
        assert can_be_heard(choice, own, int(start) - 2, int(start) + 7)
        assert reference == (0, 5) and can_be_heard(choice, own, 0, 5)
    # The one moment of its kind, and the longest wait.
    assert calls[39] in choice.drawings
    assert can_be_heard(choice, calls[39], 2998, 3003) and can_be_heard(choice, calls[39], 1998, 2006)
    sound = sum(
        opus.expected_bytes(end - start, bitrate)
        for each in calls
        for start, end in choice.pieces(each)
        for bitrate in (limits.CALLER_BITRATE, limits.AGENT_BITRATE)
    )
    drawn = sum(expected_bytes(drawing, HOUR) for drawing in choice.drawings.values())
    assert 20e6 < sound * 4 / 3 + drawn < 23.5e6 and 5 < len(choice.drawings) < 40


def test_calls_that_fit_are_kept_whole_in_pieces_of_a_minute():
    calls = [call(0, 131), call(1, 7, wait=[(1, 2)])]
    choice = Choice(calls, [])
    assert list(map(choice.pieces, calls)) == [[(0, 60), (60, 120), (120, 131)], [(0, 7)]]
    assert choice.drawings.keys() == set(calls)


def test_a_moment_is_never_its_own_reference():
    only = call(0, 30)
    spans = ((4 * SECOND, 9 * SECOND), (20 * SECOND, 21 * SECOND))
    asked = [Asked("a", only.item, 5 * SECOND, 6 * SECOND, own) for own in (spans, spans[:1])]
    assert [each.reference for each in Choice([only], asked).sample] == [(20, 21), None]


def test_the_page_has_words_for_every_kind_of_moment():
    assert WORDINGS.keys() == set(MomentKind)
