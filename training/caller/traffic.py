"""The kinds of call that are simulated, how many of each, and the rounds of training on them."""

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Penalties:
    """The weights in the loss of the faults that a caller feels."""

    miss: float
    interruption: float
    first_miss: float = 0  # On top of `miss`, so that a doubtful first voice gets a hearing.
    late_end: float = 0
    stopped_greeting: float = 0  # On top of `interruption`.
    first_echo: float = 0
    cutoff: float = 0


@dataclass(frozen=True)
class Traffic:
    seconds: int
    with_background: float = 0.66  # The share of the calls.
    greeted: float = 0.75  # The share in which the agent speaks first.
    with_far_end: float = 0.65
    with_echo: float = 0.42  # Of those with a far end.
    dbfs: tuple[float, float] = (-39, -10)  # The range of the callers' levels.
    shortest_wait_s: float = 0.1  # Before the first word.
    longest_wait_s: float = 3.5
    speaks_at_once: bool = False
    says_hello: bool = False  # The caller's first turn is a word or two.
    background_chats: bool = False  # It pauses and changes its level, more than a reader does.
    is_crowded: bool = False  # The background is six voices, not far under the caller.
    level_changes: bool = False  # In every call, on a line that lets scraps of other speech through.


@dataclass(frozen=True)
class Round:
    batches: int  # It trains on so many, from the start of BATCHES.
    steps: int
    frames_a_step: int
    learning_rate: float
    penalties: Penalties


SECONDS_A_BATCH = 1280
_USUAL = Traffic(40)
_LONG = Traffic(160)  # So that the network's state is seen to settle.
_OPENINGS = Traffic(16, with_background=0.2, greeted=0.35, dbfs=(-52, -10))
_FIRST = ([_USUAL] * 7 + [_LONG]) * 20 + [_OPENINGS] * 24

# The second round is about what the first gets wrong. Above all that is whose the first voice on a line is.
_BACKGROUND_FIRST = Traffic(16, with_background=0.95, greeted=0.92, dbfs=(-34, -15), longest_wait_s=7)
_LEVEL_CHANGES = Traffic(80, with_background=0.15, dbfs=(-30, -10), longest_wait_s=7, level_changes=True)
_CROWD = Traffic(40, with_background=1, greeted=0.9, dbfs=(-34, -14), longest_wait_s=7, is_crowded=True)
_HARD = {
    _BACKGROUND_FIRST: 28,
    replace(_BACKGROUND_FIRST, background_chats=True): 26,
    Traffic(16, with_background=0.2, greeted=0, dbfs=(-45, -12), says_hello=True): 6,
    Traffic(16, with_background=0.08, dbfs=(-34, -14), speaks_at_once=True): 10,
    Traffic(40, greeted=0.9, dbfs=(-34, -14), longest_wait_s=7, background_chats=True): 26,
    _LEVEL_CHANGES: 20,
    Traffic(16, with_background=0.2, greeted=1, with_far_end=1, with_echo=0.8, longest_wait_s=1.5): 12,
    _CROWD: 18,
    Traffic(16, with_background=0.08, greeted=0, dbfs=(-34, -14), speaks_at_once=True): 4,
}
# Without these, a quiet caller who speaks first would be taken for the background.
_QUIET_FIRST = Traffic(16, with_background=0, greeted=0, dbfs=(-46, -28), shortest_wait_s=1.1)
_HARD_ONCE = [traffic for traffic, count in _HARD.items() for _ in range(count)]
# A batch's place in this list seeds it.
BATCHES = _FIRST + _HARD_ONCE * 2 + [_QUIET_FIRST] * 24 + [_CROWD] * 20 + [_LEVEL_CHANGES] * 16
ROUNDS = (
    Round(len(_FIRST), 8000, 10_000, 4e-3, Penalties(miss=0.2, interruption=0.15)),
    Round(
        len(BATCHES),
        3400,
        20_000,
        2e-3,
        Penalties(
            miss=0.25,
            interruption=0.45,
            first_miss=0.4,
            late_end=0.1,
            stopped_greeting=0.55,
            first_echo=0.12,
            cutoff=0.05,
        ),
    ),
)
