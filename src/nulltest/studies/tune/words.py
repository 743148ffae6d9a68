"""The choice of what feeds the recognizer, by weighted word errors."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from nulltest.results.tune.feeds import RecognizerFeed, WordArm, WordTotals
from nulltest.results.tune.trial import trial
from nulltest.results.word_errors import LoopChange, WerChange, heeding_loops
from nulltest.run.engine import Engine
from nulltest.run.forecast import announce_sending
from nulltest.run.streams import Stream
from nulltest.scoring.choosing import Counts, fewest_errors, wins
from nulltest.scoring.text import Normalizer
from nulltest.scoring.verdicts import Values
from nulltest.scoring.words import align
from nulltest.studies.tune.contest import Contest
from nulltest.studies.tune.halves import Half, Halves

_COLUMNS = _ERRORS, _JUDGED, _WORDS, _LOOPS, _CLIPS = range(5)


class _Feed(NamedTuple):
    backend: Engine


@dataclass(frozen=True)
class WordChoice:
    contest: Contest
    recognizer: Engine
    normalizer: Normalizer
    margin: float

    def choose(self, halves: Halves, backends: Sequence[Engine]) -> tuple[Engine, RecognizerFeed]:
        """The backend, and the evidence. Today's is the first of `backends`."""
        today, weights = backends[0], self.contest.weights
        choosing = self._tables("Words: choosing", halves.choosing, backends)
        counts = {backend: _judged(table) for backend, table in choosing.items()}
        challenger = fewest_errors(counts.pop(today), counts, weights)
        held_out = self._tables(
            "Words: held out", halves.held_out, [today, challenger] if challenger else [today]
        )
        judged = loops = None
        if challenger:
            own, baseline, family = held_out[challenger], held_out[today], self.contest.family
            if np.nansum(own[_LOOPS]) or np.nansum(baseline[_LOOPS]):
                loops = trial(_loops(own), _loops(baseline), weights, family, margin=0)
            judged = heeding_loops(
                trial(_judged(own), _judged(baseline), weights, family, self.margin), loops
            )
        chosen = challenger if challenger and wins(judged) else today
        return chosen, RecognizerFeed(
            backend=chosen.id,
            challenger=challenger.id if challenger else None,
            trial=WerChange.of(judged, halves.held_out.seconds()) if judged else None,
            loop_change=LoopChange.of(loops),
            speakers=halves.sizes(),
            choosing=self._arms(choosing, halves.choosing),
            held_out=self._arms(held_out, halves.held_out),
        )

    def _count(self, stream: Stream, _: _Feed) -> Values:
        heard = stream.transcript(self.recognizer).text
        alignment = align(stream.item.clip.reference or "", heard, self.normalizer)
        counts = alignment.counts
        looped = alignment.loop_errors() or 0
        return np.array(
            [counts.errors, counts.errors - looped, counts.ref_words, looped > 0, 1], dtype=np.float64
        )

    def _tables(self, title: str, half: Half, backends: Sequence[Engine]) -> dict[Engine, Values]:
        announce_sending(self.contest.session, half.inputs, backends, [self.recognizer])
        found = list(self.contest.over(title, half, list(map(_Feed, backends)), self._count))
        return {
            backend: half.table(((item, counts[index]) for item, counts in found), len(_COLUMNS))
            for index, backend in enumerate(backends)
        }

    def _arms(self, tables: Mapping[Engine, Values], half: Half) -> list[WordArm]:
        return [
            WordArm(
                backend=backend.id,
                wer=self.contest.figure(Counts(table[_ERRORS], table[_WORDS])),
                judged_wer=self.contest.figure(_judged(table)),
                loops=int(np.nansum(table[_LOOPS])),
                failed=bool(np.isnan(table).any()),
                conditions={
                    name: WordTotals(sums[_ERRORS], sums[_WORDS]) for name, sums in half.totals(table).items()
                },
            )
            for backend, table in tables.items()
        ]


def _judged(table: Values) -> Counts:
    return Counts(table[_JUDGED], table[_WORDS])


def _loops(table: Values) -> Counts:
    return Counts(table[_LOOPS], table[_CLIPS])
