"""An hour of a call through nulltest.live: its memory, and what it adds to its engines' time.

`live.py caller` measures only the caller detector: its time against Silero's, and its memory.
"""

import itertools
import statistics
import sys
import time
from typing import Any

import numpy as np
import psutil
from measuring import judged

from nulltest.audio.samples import Audio, to_int16
from nulltest.conditions.condition import find_condition
from nulltest.conditions.signal import Signal
from nulltest.data.conversations import compose
from nulltest.data.sounds import choose_sounds
from nulltest.data.standard import standard_corpus
from nulltest.live import FrontEnd
from nulltest.live.engines import live_engine
from nulltest.run.hardware import hardware
from nulltest.studies.config import SEED

CHUNKS_A_SECOND = 50
TIMED_S = 120
MOST_TIMES_SILERO = 1.5


class Timed:
    """An engine with a stopwatch on it. The stopwatch's own cost counts against nulltest."""

    def __init__(self, engine: Any) -> None:
        self._engine, self.seconds = engine, 0.0

    def __getattr__(self, name: str) -> Any:
        return getattr(self._engine, name)

    def process(self, block: Any) -> Any:
        begun = time.perf_counter()
        result = self._engine.process(block)
        self.seconds += time.perf_counter() - begun
        return result


def chunks_of(audio: Audio) -> list[bytes]:
    size = audio.rate // CHUNKS_A_SECOND
    return [
        chunk.tobytes() for chunk in to_int16(audio.samples[: len(audio) // size * size]).reshape(-1, size)
    ]


def call(audio: Audio, backend: str, minutes: int) -> tuple[float, float, list[float]]:
    """The share that it adds, the same in microseconds a chunk, and the memory in MB after each minute."""
    enhancer, detector = live_engine("backend", backend), Timed(live_engine("detector", "silero"))
    engines = [detector, *([Timed(enhancer)] if enhancer else [])]
    front, chunks, memory = FrontEnd(engines[1] if enhancer else "raw", detector), chunks_of(audio), []
    before, begun, count = sum(each.seconds for each in engines), time.perf_counter(), 60 * CHUNKS_A_SECOND
    for minute in range(minutes):
        for index in range(minute * count, (minute + 1) * count):
            front.push(chunks[index % len(chunks)])
        memory.append(psutil.Process().memory_info().rss / 1e6)
    inside = sum(each.seconds for each in engines) - before
    added = time.perf_counter() - begun - inside
    return added / inside, 1e6 * added / (minutes * count), memory


def held_back_ms(audio: Audio, backend: str) -> float:
    """How much later than its `time` an event comes at worst, beyond the wait for its chunk."""
    front, late = FrontEnd(backend, endpointer="silero", sample_rate=audio.rate), [0.0]
    for count, chunk in enumerate(chunks_of(audio), 1):
        late += [count - np.ceil(event.time * CHUNKS_A_SECOND - 1e-6) for event in front.push(chunk).events]
    return 1000 * max(late) / CHUNKS_A_SECOND


def conversation_in(condition: str) -> Signal:
    sounds = choose_sounds()
    (conversation,) = compose(standard_corpus(1, 6, SEED), sounds.voices, SEED).clips
    return find_condition(condition).apply(conversation, sounds, SEED)


def both_sides(signal: Signal, rate: int) -> list[tuple[bytes, bytes]]:
    assert signal.far_end
    near = signal.audio.at(rate)
    return list(zip(chunks_of(near), chunks_of(signal.far_end.at(rate, len(near))), strict=True))


def caller_against_silero(signal: Signal, rate: int) -> list[bool]:
    """Whole front ends take turns, a second each, so that a change in the machine's speed touches all alike."""
    arms = [("silero", False), ("silero:8k", False), ("caller", False), ("caller", True)]
    fronts, chunks = {arm: FrontEnd(vad=arm[0], sample_rate=rate) for arm in arms}, both_sides(signal, rate)
    microseconds: dict[tuple[str, bool], list[float]] = {arm: [] for arm in arms}
    for start in range(0, TIMED_S * CHUNKS_A_SECOND, CHUNKS_A_SECOND):
        second = [chunks[index % len(chunks)] for index in range(start, start + CHUNKS_A_SECOND)]
        for (vad, has_far_end), front in fronts.items():
            begun = time.process_time()
            for near, far in second:
                front.push(near, far if has_far_end else None)
            microseconds[vad, has_far_end].append(1e6 * (time.process_time() - begun) / CHUNKS_A_SECOND)
    wide, narrow, without, with_far_end = (statistics.mean(microseconds[arm]) for arm in arms)
    print(f"       at {rate} Hz a chunk takes {wide:.0f} µs with silero, and {narrow:.0f} µs with silero:8k")
    return [
        judged(
            f"caller {label}: {taken:.0f} µs, or {taken / wide:.2f} and {taken / narrow:.2f} times those "
            f"(at most {MOST_TIMES_SILERO})",
            taken <= MOST_TIMES_SILERO * min(wide, narrow),
        )
        for label, taken in (("with no far end", without), ("with a far end", with_far_end))
    ]


def caller_for_an_hour(signal: Signal) -> list[float]:
    """The memory in MB after each minute."""
    front, chunks, memory = FrontEnd(vad="caller"), itertools.cycle(both_sides(signal, 16_000)), []
    for _ in range(60):
        for near, far in itertools.islice(chunks, 60 * CHUNKS_A_SECOND):
            front.push(near, far)
        memory.append(psutil.Process().memory_info().rss / 1e6)
    return memory


def is_flat(what: str, memory: list[float]) -> bool:
    growth = max(memory[4:]) - memory[4]  # The two minutes of audio that it keeps are in use by the fifth.
    return judged(
        f"{what}: {memory[4]:.0f} MB at minute 5, and {growth:.1f} MB more by 60 (under 5)", growth < 5
    )


def caller() -> bool:
    signal = conversation_in("echo_ser10")
    met = [*caller_against_silero(signal, 8000), *caller_against_silero(signal, 16_000)]
    return all([*met, is_flat("memory with caller and a far end", caller_for_an_hour(signal))])


def other_engines() -> bool:
    audio = conversation_in("noise_snr10").audio
    share, microseconds, memory = call(audio, "gtcrn", 60)
    met = [
        judged(
            f"GTCRN and Silero: it adds {100 * share:.1f}%, or {microseconds:.0f} µs a chunk (under 10%)",
            share < 0.1,
        ),
        is_flat("memory", memory),
    ]
    share, microseconds, _ = call(audio, "raw", 10)
    met.append(
        judged(
            f"Silero alone: it adds {100 * share:.1f}%, or {microseconds:.0f} µs a chunk (under 10%)",
            share < 0.1,
        )
    )
    for rate, backend in ((16_000, "wiener"), (8000, "wiener"), (24_000, "wiener"), (16_000, "rnnoise")):
        late = held_back_ms(audio.at(rate), backend)
        print(f"       {backend} at {rate} Hz: resamplers hold events back by up to {late:.0f} ms")
    return all(met)


if __name__ == "__main__":
    print(hardware())
    parts = [caller] if sys.argv[1:] == ["caller"] else [other_engines, caller]
    results = [part() for part in parts]
    sys.exit(not all(results))
