"""What training minimizes: errors frame by frame, and the two that a caller feels."""

import torch
from torch import Tensor
from torch.nn.functional import avg_pool1d, max_pool1d, softplus
from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy

from training.caller.examples import Examples

_INTERRUPTING_FRAMES = 8  # With an endpointer's wait for silence, these make half a second.
_REPLY_FRAMES = 125
_ENDING_FRAMES = 20  # One high score in these makes the agent answer late.
# Losing the caller is worse than an interruption, and worst when nobody else speaks.
_CALLER_WEIGHT, _LONE_CALLER_WEIGHT, _ENDING_WEIGHT, _GUESS_WEIGHT = 0.8, 3.0, 3.0, 0.5
_MISS_WEIGHT, _INTERRUPTION_WEIGHT, _FALSE_TURN_WEIGHT = 0.2, 0.15, 0.04


def loss_of(decision: Tensor, guesses: Tensor, examples: Examples) -> Tensor:
    caller, turns = examples.targets[..., 0], examples.turns.long()
    in_turn = (turns > 0).float()
    ending = _lately(in_turn, _ENDING_FRAMES) * (1 - in_turn) * (1 - caller)
    busy = _lately(in_turn, 6)
    is_alone = examples.targets[..., 1].amax(1, keepdim=True) == 0
    weights = 1 + torch.where(
        is_alone, _LONE_CALLER_WEIGHT * caller, _CALLER_WEIGHT * caller + _ENDING_WEIGHT * ending
    )
    return (
        cross_entropy(decision, caller, weights)
        + _GUESS_WEIGHT * cross_entropy(guesses, examples.targets)
        + _MISS_WEIGHT * _misses(decision, turns * (caller > 0.5))
        + _INTERRUPTION_WEIGHT * _false_runs(decision, torch.maximum(busy, 1 - examples.replying))
        + _FALSE_TURN_WEIGHT * _false_runs(decision, busy)
    )


def _lately(flags: Tensor, frames: int) -> Tensor:
    return max_pool1d(torch.nn.functional.pad(flags, (frames, 0)), frames + 1, 1)


def _misses(decision: Tensor, turns: Tensor) -> Tensor:
    """Each turn, however short, needs a few high scores in a row."""
    runs = avg_pool1d(decision, 3, 1, 1)
    blank = torch.full((len(turns), int(turns.max()) + 1), torch.inf)
    best = blank.scatter_reduce(1, turns, runs, "amax", include_self=False)[:, 1:]
    return softplus(-best[best.isfinite()]).sum() / best.isfinite().sum().clamp(min=1)


def _false_runs(decision: Tensor, excused: Tensor) -> Tensor:
    """No stretch may hold a run of high scores, but where that is excused."""
    runs = avg_pool1d(decision, _INTERRUPTING_FRAMES, 1) - 30 * max_pool1d(excused, _INTERRUPTING_FRAMES, 1)
    return softplus(max_pool1d(runs, _REPLY_FRAMES, ceil_mode=True)).mean()
