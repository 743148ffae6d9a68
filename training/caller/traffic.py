"""The kinds of call that are simulated, how many of each, and the rounds of training on them."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Traffic:
    seconds: int
    with_background: float = 0.66  # The share of the calls.
    greeted: float = 0.75  # The share in which the agent speaks first.
    lowest_dbfs: float = -39
    speaks_at_once: bool = False


@dataclass(frozen=True)
class Round:
    batches: int  # It draws on so many of the first.
    steps: int
    learning_rate: float


SECONDS_A_BATCH = 1280
_USUAL = Traffic(40)
_LONG = Traffic(160)  # So that the network's state is seen to settle.
# Without these two, the network takes a caller who speaks first, quietly or at once, for someone in the background.
_OPENINGS = Traffic(16, with_background=0.2, greeted=0.35, lowest_dbfs=-52)
_AT_ONCE = Traffic(16, with_background=0.12, lowest_dbfs=-34, speaks_at_once=True)

_FIRST = ([_USUAL] * 7 + [_LONG]) * 20 + [_OPENINGS] * 24
BATCHES = _FIRST + [_AT_ONCE] * 14
ROUNDS = Round(len(_FIRST), 8000, 4e-3), Round(len(BATCHES), 1600, 1e-3)
