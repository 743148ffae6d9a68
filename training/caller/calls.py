"""A simulated call: a caller, an agent, and all that may go wrong behind and between them."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from nulltest.audio.levels import from_db, rms
from nulltest.audio.samples import Samples
from training.caller import sounds
from training.caller.acoustics import (
    HOP,
    colour,
    compressed,
    echo_of,
    gated,
    levelled,
    over_the_line,
    per_sample,
    room,
    speech_level,
    through,
    wander,
)
from training.caller.dialogue import Dialogue, dialogue
from training.caller.speech import RATE, Voice, voices
from training.caller.traffic import Traffic


@dataclass(frozen=True)
class Call:
    heard: Samples
    far_end: Samples  # Zeros if the detector is not given it.
    caller: Samples  # Alone, at an active level of 1 throughout.
    agent: Samples  # Likewise.
    background: Samples  # The other voices in `heard`.
    echo: Samples
    turns: list[tuple[int, int]]


def simulate(rng: Generator, traffic: Traffic) -> Call:
    length = traffic.seconds * RATE
    first, second, agent, *others = voices(rng)
    is_handed_over = rng.random() < 0.12
    said = dialogue(rng, traffic, (first, second if is_handed_over else first), agent)
    caller = _as_picked_up(rng, said, is_handed_over)
    has_background = rng.random() < traffic.with_background
    changes = is_handed_over or traffic.level_changes or rng.random() < (0.12 if has_background else 0.5)
    change_db = _change_db(rng, is_handed_over) if changes else 0
    level = from_db(rng.uniform(*traffic.dbfs))
    gains = np.where(np.arange(length) < said.change, level, level * from_db(change_db)).astype(np.float32)
    quietest = float(gains.min())

    heard = caller * gains + sounds.hiss(rng, length) * level * from_db(-rng.uniform(25, 60))
    if rng.random() < 0.4:
        heard = gated(rng, heard, quietest)
    silence = np.zeros(length, np.float32)
    background = _background(rng, traffic, others) * quietest if has_background else silence
    far_end, echo = _far_end_and_echo(rng, traffic, said.agent)
    if traffic.level_changes and not has_background and rng.random() < 0.4:
        heard += _scraps(rng, said.agent if rng.random() < 0.5 else others[0].talk(rng, length)) * level
    heard += background + echo * level + _other_sounds(rng, length) * quietest
    if rng.random() < 0.1:
        heard = gated(rng, heard, quietest)
    if rng.random() < 0.12:
        heard = levelled(rng, heard, level)
    return Call(over_the_line(rng, heard), far_end, caller, said.agent, background / level, echo, said.turns)


def _as_picked_up(rng: Generator, said: Dialogue, is_handed_over: bool) -> Samples:
    microphone = colour(rng, rng.uniform(2, 7), 450)
    caller = _near_the_phone(rng, said.caller, microphone)
    if said.caller[said.change :].any() and rng.random() < (0.7 if is_handed_over else 0.15):
        moved = _near_the_phone(rng, said.caller, np.convolve(microphone, colour(rng, 2, 100)))
        caller[said.change :] = moved[said.change :]
    if rng.random() < 0.45:
        caller = compressed(rng, caller)
    if rng.random() < 0.25:  # An overdriven microphone.
        caller = np.tanh(caller / np.float32(speech_level(caller) * rng.uniform(1, 5)))
    return caller / np.float32(speech_level(caller))


def _near_the_phone(rng: Generator, dry: Samples, microphone: Samples) -> Samples:
    responses = [microphone, room(rng, rng.uniform(-3, 18))] if rng.random() < 0.5 else [microphone]
    wet = through(dry, *responses)
    return wet / np.float32(speech_level(wet))


def _change_db(rng: Generator, is_handed_over: bool) -> float:
    return float(rng.uniform(0, 10) if rng.random() < 0.2 else -rng.uniform(0 if is_handed_over else 5, 17))


def _background(rng: Generator, traffic: Traffic, others: list[Voice]) -> Samples:
    """Against a caller's level of 1."""
    length = traffic.seconds * RATE
    count = 6 if traffic.is_crowded else rng.choice([1, 2, 3, 6], p=[0.66, 0.06, 0.04, 0.24])
    is_television = count == 1 and rng.random() < 0.2
    speak = others[0].chat if traffic.background_chats else others[0].talk
    talk = _programme(rng, others, length) if is_television else speak(rng, length)
    for other in others[1:count]:
        talk += other.talk(rng, length)
    responses = [colour(rng, rng.uniform(1, 6), 500 if is_television else 300)]
    if rng.random() < (0.9 if is_television else 0.45):
        responses.append(room(rng, rng.uniform(-10, 10)))
    talk = through(talk, *responses) * wander(rng, length, rng.uniform(0, 2), 4)
    down_db = rng.uniform(3.5, 13) if rng.random() < 0.75 else rng.uniform(12, 28)
    talk *= from_db(-(rng.uniform(3.5, 11) if traffic.is_crowded else down_db)) / speech_level(talk)
    return talk * _presence(rng, length) if rng.random() < 0.25 else talk


def _programme(rng: Generator, others: list[Voice], length: int) -> Samples:
    cuts = np.cumsum(rng.integers(2 * RATE, 12 * RATE, length // RATE))
    lengths = np.diff([0, *cuts[cuts < length], length])
    talk = np.concatenate([others[rng.integers(5)].talk(rng, each + HOP)[:each] for each in lengths])
    return 3 * np.tanh(talk / 3) + sounds.music(rng, length) * from_db(-rng.uniform(5, 25))


def _presence(rng: Generator, length: int) -> Samples:
    """1 while the voices are there."""
    hops, longest_s = length // HOP, rng.choice([6, 12, 30])
    changes = np.cumsum(rng.uniform(1.5, longest_s, hops // 50) * RATE / HOP)
    return per_sample((np.searchsorted(changes, np.arange(hops)) + rng.integers(2)) % 2)


def _scraps(rng: Generator, speech: Samples) -> Samples:
    """The little of an echo or a distant voice that a handset's suppressor lets through."""
    hops = len(speech) // HOP
    gains = np.zeros(hops)
    for start in rng.integers(hops, size=rng.poisson(hops / rng.uniform(100, 600))):
        gains[start : start + rng.integers(4, 25)] = from_db(-rng.uniform(16, 38))
    return through(speech, colour(rng, 6, 700)) * per_sample(gains)


def _far_end_and_echo(rng: Generator, traffic: Traffic, agent: Samples) -> tuple[Samples, Samples]:
    """The echo is against a caller's level of 1. With no far end to go by, only a faint one can be told."""
    length, is_given = len(agent), rng.random() < traffic.with_far_end
    far_end = through(agent, colour(rng))
    far_end *= from_db(rng.uniform(-34, -14)) / speech_level(far_end)
    echo = np.zeros(length, np.float32)
    if agent.any() and rng.random() < (traffic.with_echo if is_given else 0.06):
        echo = echo_of(rng, far_end)
        echo *= from_db(-rng.uniform(-7 if is_given else 14, 22)) / speech_level(echo)
    if not is_given:
        return np.zeros(length, np.float32), echo
    if rng.random() < 0.5:  # A recorded agent, where the others are synthesized.
        far_end += sounds.hiss(rng, length) * rms(far_end) * from_db(-rng.uniform(22, 50))
    return far_end, echo


def _other_sounds(rng: Generator, length: int) -> Samples:
    track = np.zeros(length, np.float32)
    if rng.random() < 0.3:
        track += sounds.noise(rng, length) * from_db(-rng.uniform(0, 28))
    if rng.random() < 0.12:
        track += sounds.clatter(rng, length) * from_db(-rng.uniform(-3, 20))
    if rng.random() < 0.1:
        track += sounds.music(rng, length) * from_db(-rng.uniform(3, 22))
    if rng.random() < 0.08:
        track += sounds.tones(rng, length) * from_db(rng.uniform(-15, 8))
    for start in rng.integers(length, size=rng.poisson(rng.choice([0, 0.05, 0.3]) * length / RATE)):
        sounds.place(track, sounds.knock(rng) * from_db(rng.uniform(-25, 10)), start)
    if rng.random() < 0.1:  # A slam or a cough before the first word must not set the caller's level.
        sounds.place(track, sounds.knock(rng) * from_db(rng.uniform(5, 18)), rng.integers(2 * RATE))
    return track
