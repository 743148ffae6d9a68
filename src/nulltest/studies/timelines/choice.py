"""Which calls are drawn and which of their seconds can be heard, so that any run's page is under 25 MB.

First comes the sample to mark, in its order. Then comes every figure's first moment, every figure's second, and so on.
What room is left goes to the rest of the calls that are drawn by then, and to further calls.
"""

import heapq
import itertools
import math
import random
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from nulltest.audio import opus
from nulltest.results.timelines.records import TIMED_KINDS, Drawing, Stretch
from nulltest.studies.timelines.calls import Asked, FollowedCall
from nulltest.studies.timelines.drawing import expected_bytes, in_seconds, moments_of, without_waves

SOUND_BYTES = 15_000_000  # In a page's base64 that is 20 MB.
DRAWING_BYTES = 3_500_000
CALLER_BITRATE, AGENT_BITRATE = opus.SPEECH_BITRATE, 12_000
CONTEXT_SECONDS = 2
LONGEST_SECONDS = 10  # Of a moment, as it is played.
_REFERENCE_SECONDS = 5
_SAMPLE_SHARE = 2 / 3  # Of the sound, at most.
_MOST_MOMENTS = 50  # For a figure. Others are kept only with the rest of their call.
_TILE_SECONDS = 2  # Sound is chosen on this grid.
_TILES_A_PIECE = 30  # A browser decodes a whole piece before it plays any of it.


class Chosen(NamedTuple):
    asked: Asked
    call: FollowedCall
    moment: Stretch
    reference: Stretch | None


class Choice:
    def __init__(self, calls: Sequence[FollowedCall], asked: Sequence[Asked]) -> None:
        self.drawings: dict[FollowedCall, Drawing] = {}
        self.sample: list[Chosen] = []
        self._tiles: dict[FollowedCall, set[int]] = {}
        self._too_large: set[FollowedCall] = set()
        self._sound_bytes = self._drawing_bytes = 0

        self._keep_sample(calls, asked)
        for call, moment in _by_rank(calls):
            if self._draws(call):
                self._keep(call, _tiles_of(call, [_with_context(moment)]), SOUND_BYTES)
        for call in [*self.drawings, *calls]:
            if self._draws(call):
                for tile in sorted(_tiles_of(call, [(0, math.inf)])):
                    self._keep(call, {tile}, SOUND_BYTES)

    def has(self, call: FollowedCall) -> bool:
        return call in self.drawings or call in self._tiles

    def pieces(self, call: FollowedCall) -> list[Stretch]:
        """Its kept tiles, with neighbours joined."""
        tiles = sorted(self._tiles.get(call, ()))
        runs = itertools.groupby(enumerate(tiles), lambda at: (at[1] - at[0], at[1] // _TILES_A_PIECE))
        joined = ([tile for _, tile in run] for _, run in runs)
        seconds = call.item.facts.seconds
        return [(run[0] * _TILE_SECONDS, min((run[-1] + 1) * _TILE_SECONDS, seconds)) for run in joined]

    def _keep_sample(self, calls: Sequence[FollowedCall], sample: Sequence[Asked]) -> None:
        """It stops at the first that does not fit. To go on to shorter ones would make the sample unfair."""
        by_input = {call.item: call for call in calls}
        for asked in sample:
            call = by_input[asked.item]
            [moment] = in_seconds([(asked.start, asked.end)], call)
            reference = _reference(in_seconds(asked.reference, call), moment)
            heard = [_with_context(moment), *([reference] if reference else [])]
            if not self._keep(call, _tiles_of(call, heard), _SAMPLE_SHARE * SOUND_BYTES):
                return
            self.sample.append(Chosen(asked, call, moment, reference))

    def _keep(self, call: FollowedCall, tiles: set[int], limit: float) -> bool:
        has_agent = call.item.facts.far_end_sha256 is not None
        bitrates = (CALLER_BITRATE, AGENT_BITRATE) if has_agent else (CALLER_BITRATE,)
        new = tiles - self._tiles.get(call, set())
        cost = len(new) * sum(opus.expected_bytes(_TILE_SECONDS, bitrate) for bitrate in bitrates)
        if new and self._sound_bytes + cost > limit:
            return False
        self._sound_bytes += cost
        self._tiles.setdefault(call, set()).update(new)
        return True

    def _draws(self, call: FollowedCall) -> bool:
        """Whether it is drawn, once that has been tried."""
        if call not in self.drawings and call not in self._too_large:
            drawing = without_waves(call)
            cost = expected_bytes(drawing, call.item.facts.seconds) + len(call.item.clip.id)
            if self._drawing_bytes + cost <= DRAWING_BYTES:
                self.drawings[call] = drawing
                self._drawing_bytes += cost
            else:
                self._too_large.add(call)
        return call in self.drawings


def _with_context(moment: Stretch) -> Stretch:
    start, end = moment
    return start - CONTEXT_SECONDS, min(end, start + LONGEST_SECONDS) + CONTEXT_SECONDS


def _reference(speech: Sequence[Stretch], moment: Stretch) -> Stretch | None:
    """The moment itself is no evidence of how the caller sounds."""
    for start, end in speech:
        if end <= moment[0] or start >= moment[1]:
            return start, min(end, start + _REFERENCE_SECONDS)
    return None


def _tiles_of(call: FollowedCall, stretches: Iterable[Stretch]) -> set[int]:
    seconds = call.item.facts.seconds
    return {
        tile
        for start, end in stretches
        for tile in range(int(max(start, 0) / _TILE_SECONDS), math.ceil(min(end, seconds) / _TILE_SECONDS))
    }


def _by_rank(calls: Sequence[FollowedCall]) -> Iterator[tuple[FollowedCall, Stretch]]:
    """A figure of time has its longest moments first, and a count has a random few."""
    draw = random.Random(0)
    figures: dict[tuple[str | None, ...], list[tuple[float, int, Stretch]]] = defaultdict(list)
    for place, call in enumerate(calls):
        for setup in call.setups:
            for kind, spans in moments_of(call, setup).items():
                for start, end in in_seconds(spans, call):
                    entry = (end - start if kind in TIMED_KINDS else draw.random(), place, (start, end))
                    for condition in (None, call.item.condition.name):
                        best = figures[condition, setup.backend, setup.vad, setup.endpointer, kind]
                        (heapq.heappush if len(best) < _MOST_MOMENTS else heapq.heappushpop)(best, entry)
    pooled_first = sorted(figures, key=lambda figure: figure[0] is not None)
    for rank in itertools.zip_longest(*(sorted(figures[each], reverse=True) for each in pooled_first)):
        for _, place, moment in filter(None, rank):
            yield calls[place], moment
