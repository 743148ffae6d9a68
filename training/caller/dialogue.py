"""Who speaks when in a simulated call, before any room or line."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from nulltest.audio.levels import from_db
from nulltest.audio.samples import Samples
from training.caller.acoustics import wander
from training.caller.sounds import place
from training.caller.speech import RATE, Voice
from training.caller.traffic import Traffic


@dataclass(frozen=True)
class Dialogue:
    caller: Samples
    agent: Samples
    turns: list[tuple[int, int]]  # The caller's.
    change: int  # The sample, between turns, from which the caller may be quieter or someone else.


def dialogue(rng: Generator, traffic: Traffic, callers: tuple[Voice, Voice], agent_voice: Voice) -> Dialogue:
    length = traffic.seconds * RATE
    caller, agent = np.zeros(length, np.float32), np.zeros(length, np.float32)
    turns: list[tuple[int, int]] = []
    change, change_due = length, rng.uniform(0.15, 0.8) * length
    spread_db, barges_in = rng.uniform(1.5, 4.5), rng.choice([0.05, 0.15, 0.5])
    # Some gain controls let the start of each turn through much louder than the rest.
    surge_db = rng.uniform(3, 16) if rng.random() < 0.2 else 0
    now = _samples(rng.uniform(0, 1) ** 1.5 * traffic.longest_wait_s + traffic.shortest_wait_s)
    agent_is_next = rng.random() < traffic.greeted
    if traffic.speaks_at_once:
        place(caller, opening := callers[0].opening(rng), 0)
        turns.append((0, min(len(opening), length)))
        now, agent_is_next = len(opening) + _samples(rng.uniform(0.3, 2)), True
    while now < length:
        if agent_is_next:
            reply = agent_voice.phrase(rng, rng.uniform(0.7, 8) if turns else rng.uniform(2, 8))
            gap = _samples(rng.uniform(0, 2.5) if rng.random() < 0.85 else rng.uniform(2, 8))
            if len(reply) > 1.5 * RATE and rng.random() < barges_in * (1 if turns else 0.5):
                gap = -int(rng.integers(RATE // 4, len(reply) - RATE // 2))
            place(agent, reply, now)
            now += len(reply) + gap
        now = max(now, turns[-1][1] + RATE // 4) if turns else now
        if turns and now > change_due and change == length:
            change = (turns[-1][1] + now) // 2
        voice, is_hello = callers[now > change], traffic.says_hello and not turns
        turn = voice.phrase(rng, rng.uniform(0.25, 1.2)) if is_hello else _turn(rng, voice, spread_db)
        turn *= from_db(-surge_db / 2) * 10 ** (surge_db / 20 * np.exp(-np.arange(len(turn)) / RATE / 0.7))
        place(caller, turn, now)
        if now < length:
            turns.append((now, min(now + len(turn), length)))
        now += len(turn) + _samples(rng.uniform(0.2, 3) if rng.random() < 0.92 else rng.uniform(4, 15))
        now = max(now, int(np.flatnonzero(agent[::40]).max(initial=0)) * 40)
        agent_is_next = rng.random() < 0.8
        if agent_is_next and turns and rng.random() < barges_in / 2:  # The agent cuts in.
            now = max(turns[-1][1] - int(rng.integers(3 * RATE)), turns[-1][0])
    return Dialogue(caller, agent, turns, min(change, length))


def _turn(rng: Generator, voice: Voice, spread_db: float) -> Samples:
    """A short answer is often the quietest thing that a caller says."""
    if rng.random() < 0.33:
        return voice.phrase(rng, rng.uniform(0.16, 0.6)) * from_db(rng.normal(-1.5, spread_db + 0.5))
    parts = []
    for _ in range(rng.choice([1, 1, 1, 2, 2, 3, 4]) if rng.random() < 0.96 else rng.integers(6, 18)):
        phrase = voice.phrase(rng, np.exp(rng.uniform(np.log(0.4), np.log(5))))
        trailing_off = np.geomspace(1, from_db(-rng.uniform(0, 6)), len(phrase), dtype=np.float32)
        parts += [phrase * trailing_off, np.zeros(_samples(rng.uniform(0, 0.7)), np.float32)]
    turn = np.concatenate(parts[:-1])
    return turn * wander(rng, len(turn), 1.5, 0.7) * from_db(rng.normal(1.5, spread_db))


def _samples(seconds: float) -> int:
    return int(seconds * RATE)
