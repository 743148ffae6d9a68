"""Gradient descent, with a checkpoint to resume from."""

import math
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy

from training.caller.examples import Examples
from training.caller.network import Network, blank_state

_FRAMES_A_STEP = 20_000
_LEARNING_RATE, _WARM_UP_STEPS, _SAVED_EVERY = 5e-3, 60, 200
# A missed caller is worse than an interruption, and a short turn has few frames to be heard in.
_CALLER_WEIGHT, _TURN_WEIGHT = 1.0, 15.0


def _loss(network: Network, examples: Examples) -> Tensor:
    decision, guesses, _ = network(examples.features, blank_state(len(examples.features)))
    caller = examples.targets[..., 0]
    of_turn = (examples.turn_frames > 0) * _TURN_WEIGHT / examples.turn_frames.clamp(min=8)
    weights = 1 + caller * (_CALLER_WEIGHT - 1 + of_turn)
    return cross_entropy(decision, caller, weights) + 0.5 * cross_entropy(guesses, examples.targets)


def _drawn(pools: list[Examples], rng: np.random.Generator) -> Examples:
    sizes = np.array([pool.turn_frames.numel() for pool in pools])
    pool = pools[rng.choice(len(pools), p=sizes / sizes.sum())]
    calls, frames = pool.turn_frames.shape
    chosen = torch.from_numpy(rng.integers(calls, size=_FRAMES_A_STEP // frames))
    return Examples(*(part[chosen].float() for part in pool))


def fit(pools: list[Examples], steps: int, seed: int, checkpoint: Path) -> Network:
    torch.manual_seed(seed)
    torch.set_flush_denormal(True)
    network = Network()
    optimizer = torch.optim.AdamW(network.parameters(), betas=(0.9, 0.98), weight_decay=0.02)
    done, losses = 0, []
    if checkpoint.exists():
        done, weights, moments = torch.load(checkpoint)
        network.load_state_dict(weights)
        optimizer.load_state_dict(moments)
    for step in range(done + 1, steps + 1):
        pace = min(step / _WARM_UP_STEPS, 0.5 + 0.5 * math.cos(math.pi * step / steps))
        optimizer.param_groups[0]["lr"] = _LEARNING_RATE * pace
        optimizer.zero_grad()
        loss = _loss(network, _drawn(pools, np.random.default_rng([seed, step])))
        loss.backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 0.5)
        optimizer.step()
        losses.append(loss.item())
        if step % _SAVED_EVERY == 0 or step == steps:
            unfinished = checkpoint.with_suffix(".part")
            torch.save((step, network.state_dict(), optimizer.state_dict()), unfinished)
            unfinished.replace(checkpoint)
            print(f"Step {step} of {steps}: loss {np.mean(losses[-_SAVED_EVERY:]):.4f}", flush=True)
    return network.eval()
