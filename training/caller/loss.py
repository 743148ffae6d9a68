"""What training minimizes: errors frame by frame, and those that a caller feels."""

import torch
from torch import Tensor
from torch.nn.functional import avg_pool1d, max_pool1d, softplus
from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy

from training.caller.examples import Examples
from training.caller.traffic import Penalties

_INTERRUPTING_FRAMES = 8  # With an endpointer's wait for silence, these make half a second.
_REPLY_FRAMES = 125
_CUTTING_FRAMES = 16
_FIRST_ECHO_FRAMES = 16
_ENDING_FRAMES = 20  # One high score in these makes the agent answer late.
# Losing the caller is worse than an interruption, and worst when nobody else speaks.
_CALLER_WEIGHT, _LONE_CALLER_WEIGHT, _ENDING_WEIGHT, _GUESS_WEIGHT = 0.8, 3.0, 3.0, 0.5
_FALSE_TURN_WEIGHT = 0.04


def loss_of(decision: Tensor, guesses: Tensor, examples: Examples, penalties: Penalties) -> Tensor:
    caller, turns = examples.targets[..., 0], examples.turns.long()
    in_turn = (turns > 0).float()
    ending = _lately(in_turn, _ENDING_FRAMES) * (1 - in_turn) * (1 - caller)
    busy = _lately(in_turn, 6)
    is_over = (_lately(in_turn, 3) == 0) & (caller < 0.5)
    is_alone = examples.targets[..., 1].amax(1, keepdim=True) == 0
    weights = 1 + torch.where(
        is_alone, _LONE_CALLER_WEIGHT * caller, _CALLER_WEIGHT * caller + _ENDING_WEIGHT * ending
    )
    return (
        cross_entropy(decision, caller, weights)
        + _GUESS_WEIGHT * cross_entropy(guesses, examples.targets)
        + _misses(decision, turns * (caller > 0.5), penalties)
        + penalties.interruption * _false_runs(decision, torch.maximum(busy, 1 - examples.replying))
        + penalties.stopped_greeting * _false_runs(decision, 1 - _greeting(examples))
        + penalties.first_echo * _first_echoes(decision, examples)
        + penalties.cutoff * _cutoffs(decision, caller, turns)
        + _FALSE_TURN_WEIGHT * _false_runs(decision, busy)
        + penalties.late_end * _late_ends(decision, _lately(turns.float(), _ENDING_FRAMES).long() * is_over)
    )


def _lately(flags: Tensor, frames: int) -> Tensor:
    return max_pool1d(torch.nn.functional.pad(flags, (frames, 0)), frames + 1, 1)


def _greeting(examples: Examples) -> Tensor:
    """With the moment before it, since a run that only reaches into the greeting stops it too."""
    before_any_turn = examples.turns.cumsum(1) == 0
    return (
        _lately((examples.replying * before_any_turn).flip(1), _INTERRUPTING_FRAMES).flip(1) * before_any_turn
    )


def _misses(decision: Tensor, turns: Tensor, penalties: Penalties) -> Tensor:
    """Each turn, however short, needs a few high scores in a row."""
    runs = avg_pool1d(decision, 3, 1, 1)
    best, first = _highest_in_each(runs, turns), _highest_in_each(runs, turns * (turns == 1))
    each, more = (softplus(-highest).sum() / max(len(best), 1) for highest in (best, first))
    return penalties.miss * each + penalties.first_miss * more


def _late_ends(decision: Tensor, endings: Tensor) -> Tensor:
    """A single high score after a turn starts the endpointer's wait again."""
    worst = _highest_in_each(decision, endings)
    return softplus(worst).sum() / max(len(worst), 1)


def _cutoffs(decision: Tensor, caller: Tensor, turns: Tensor) -> Tensor:
    """Within a turn, a stretch without a high score ends it. Only the caller's own pauses may do that."""

    def highest(values: Tensor) -> Tensor:
        return max_pool1d(values, _CUTTING_FRAMES, 1)

    first, last = turns[:, : 1 - _CUTTING_FRAMES], turns[:, _CUTTING_FRAMES - 1 :]
    worst = _highest_in_each(-highest(decision), first * (first == last) * (highest(caller) > 0.9))
    return softplus(worst).sum() / max(len(worst), 1)


def _first_echoes(decision: Tensor, examples: Examples) -> Tensor:
    """An echo is hardest to know when it first comes, and in Pipecat the briefest start stops the agent."""
    echo = examples.targets[..., 2]
    worst = _highest_in_each(decision, (echo * (echo.cumsum(1) <= _FIRST_ECHO_FRAMES)).long())
    return softplus(worst).sum() / len(decision)


def _highest_in_each(values: Tensor, parts: Tensor) -> Tensor:
    """`parts` numbers the frames of each call, with 0 for those in no part."""
    blank = torch.full((len(parts), int(parts.max()) + 1), torch.inf)
    highest = blank.scatter_reduce(1, parts, values, "amax", include_self=False)[:, 1:]
    return highest[highest.isfinite()]


def _false_runs(decision: Tensor, excused: Tensor) -> Tensor:
    """No stretch may hold a run of high scores, but where that is excused."""
    runs = avg_pool1d(decision, _INTERRUPTING_FRAMES, 1) - 30 * max_pool1d(excused, _INTERRUPTING_FRAMES, 1)
    return softplus(max_pool1d(runs, _REPLY_FRAMES, ceil_mode=True)).mean()
