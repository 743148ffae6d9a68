"""Checks of an enhancer against what it declares, and against what a live call will ask of it."""

import statistics
import time
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from nulltest.audio.align import measure_lag, shifted
from nulltest.audio.levels import FULL_SCALE, at_active_level, from_db, peak, rms
from nulltest.audio.samples import Audio, Samples
from nulltest.data.synthetic import demo_corpus
from nulltest.engines.delay import claimed_delay, delay_to_remove
from nulltest.engines.driver import enhance, feed, takes_far_end, whole_blocks
from nulltest.engines.enhancers.pipecat_filter import PipecatFilter
from nulltest.engines.loading import Declared
from nulltest.engines.probe import PASSES, blocks_for, lag_of, one_core, probe_audio
from nulltest.engines.protocols import Enhancer
from nulltest.scoring.signals import ratio_db

QUIET_DBFS, USUAL_DBFS = -50, -26
MOST_GAIN_DB = 3
LEAST_AGREEMENT_DB = 40
_MOST_AFTER_SILENCE_DB = 6
_LOUDEST_IN_SILENCE_DBFS = -60
_SPEECH_S, _SILENCE_S, _START_S = 3, 2, 1


@dataclass(frozen=True)
class Finding:
    check: str
    passed: bool | None  # None if it was not tried.
    text: str
    figures: dict[str, Any] = field(default_factory=dict)


def _voices() -> list[Audio]:
    clips = {clip.speaker: clip for clip in demo_corpus().clips}.values()
    return [
        Audio(audio.samples[: _SPEECH_S * audio.rate], audio.rate)
        for audio in (clip.load() for clip in clips)
    ]


def _db(samples: Samples, over: Samples) -> float:
    return ratio_db(rms(samples) ** 2, rms(over) ** 2)


def _after_reset(enhancer: Enhancer, samples: Samples) -> Samples:
    enhancer.reset()
    return feed(enhancer, samples)


def check_state(enhancer: Enhancer) -> list[Finding]:
    """The enhancer must not have heard anything yet."""
    clip = blocks_for(enhancer, probe_audio()).ravel()
    voice = _voices()[-1].at(int(enhancer.sample_rate)).samples
    other = whole_blocks(
        np.resize(voice / np.float32(peak(voice)), len(clip)), int(enhancer.block_size)
    ).ravel()
    fresh, second, third, _, after_other = (
        _after_reset(enhancer, each) for each in (clip, clip, clip, other, clip)
    )
    # Both repeats follow the same clip, so state that merely lingers does not show between them.
    jitter, carried = rms(third - second), max(rms(after_other - fresh), rms(second - fresh))
    differs = f"Two passes over one clip differ, by {_db(third - second, second):.0f} dB against the output."
    leaks = (
        f"After another clip and reset(), its output differs by {ratio_db(carried**2, rms(fresh) ** 2):.0f} dB "
        "from a new engine's. reset() must clear all state."
    )
    return [
        Finding("repeats", not jitter, differs if jitter else "The same bits after each reset."),
        Finding(
            "state",
            carried <= 2 * jitter,
            "What it heard before reset() changes nothing." if carried <= 2 * jitter else leaks,
        ),
    ]


def check_output(enhancer: Enhancer) -> list[Finding]:
    """The driver raises on a wrong shape, type or scale, and on NaN."""
    speech = blocks_for(enhancer, probe_audio()).ravel()
    for samples in (np.clip(speech * 100, -1, 1), speech * np.float32(1e-30), np.full_like(speech, 0.5)):
        _after_reset(enhancer, samples)
    return [
        Finding(
            "output",
            True,
            "Finite blocks of the right shape for speech, clipped and tiny input, and an offset.",
        )
    ]


def check_delay(enhancer: Enhancer, declared: Declared) -> list[Finding]:
    samples = blocks_for(enhancer, probe_audio()).ravel()
    lag, claimed = lag_of(enhancer, samples, _after_reset(enhancer, samples)), claimed_delay(declared)
    removed, mismatch = delay_to_remove(declared, lag)
    with_block = 1000 * ((claimed if lag is None else lag) + enhancer.block_size) / enhancer.sample_rate
    claim = "no delay" if isinstance(enhancer, PipecatFilter) else f"{claimed} samples"
    text = mismatch or f"It declares {claim} and lags by {lag}."
    return [
        Finding(
            "delay",
            mismatch is None,
            f"{text} With the wait for a block, that is {with_block:.4g} ms.",
            {
                "declaredSamples": claimed,
                "measuredSamples": lag,
                "removedSamples": removed,
                "withBlockMs": with_block,
            },
        )
    ]


def check_silence(enhancer: Enhancer, delay: int) -> list[Finding]:
    speech = at_active_level(_voices()[0], from_db(USUAL_DBFS))
    zeros = np.zeros(_SILENCE_S * speech.rate, dtype=np.float32)
    alone = enhance(enhancer, speech, delay).samples
    stream = Audio(np.concatenate([zeros, speech.samples, zeros, speech.samples]), speech.rate)
    halves = np.split(enhance(enhancer, stream, delay).samples, 2)
    # The margins leave room for ringing after speech, and for a frame that reaches into the next.
    noise = max(
        ratio_db(rms(half[len(zeros) // 2 : -len(speech) - speech.rate // 4]) ** 2, 1) for half in halves
    )
    change = max((_db(half[len(zeros) :], alone) for half in halves), key=abs)
    faults = [f"It answers digital silence with sound at {noise:.0f} dBFS."] * (
        noise > _LOUDEST_IN_SILENCE_DBFS
    )
    faults += [
        f"After digital silence, speech comes out at {change:+.0f} dB against the same speech alone."
    ] * (abs(change) > _MOST_AFTER_SILENCE_DB)
    text = " ".join(faults) or f"Silent in digital silence, and speech after it changes by {change:+.1f} dB."
    return [Finding("silence", not faults, text, {"levelDbfs": noise, "speechChangeDb": change})]


def check_gain(enhancer: Enhancer, delay: int) -> list[Finding]:
    voices = _voices()
    levels = {
        "quiet": [at_active_level(voice, from_db(QUIET_DBFS)) for voice in voices],
        "usual": [at_active_level(voice, from_db(USUAL_DBFS)) for voice in voices],
        "loud": [voice.scaled(FULL_SCALE / peak(voice.samples)) for voice in voices],
        "telephone": [at_active_level(voice.at(8000), from_db(USUAL_DBFS)) for voice in voices],
    }
    gains = {
        f"{name}Db": statistics.median(
            _db(enhance(enhancer, clip, delay).samples, clip.samples) for clip in clips
        )
        for name, clips in levels.items()
    }
    quiet, usual, loud, telephone = gains.values()
    text = (
        f"Clean speech changes by {quiet:+.1f} dB at {QUIET_DBFS} dBFS, by {usual:+.1f} at {USUAL_DBFS} dBFS, "
        f"by {loud:+.1f} with peaks at full scale, and by {telephone:+.1f} at 8 kHz."
    )
    return [Finding("gain", all(abs(gain) <= MOST_GAIN_DB for gain in gains.values()), text, gains)]


def check_timing(enhancer: Enhancer) -> list[Finding]:
    blocks = blocks_for(enhancer, probe_audio())
    process = getattr(enhancer, "process")  # noqa: B009 (it may take a far end)
    far_end = {"far_end": np.zeros_like(blocks[0])} if takes_far_end(enhancer) else {}
    times = np.empty((PASSES, len(blocks)))
    with one_core():
        for row in times:
            enhancer.reset()
            for index, block in enumerate(blocks.copy()):
                begun = time.perf_counter()
                process(block, **far_end)
                row[index] = 1000 * (time.perf_counter() - begun)
    times, budget = times[1:], 1000 * enhancer.block_size / enhancer.sample_rate
    median, p99, worst = np.percentile(times, [50, 99, 100]).tolist()
    # Another program can slow any one pass. What is late even in the best is the engine's doing.
    always_late = int((times > budget).sum(axis=1).min())
    text = (
        f"A block of {budget:g} ms takes {median:.2f} ms (median), {p99:.2f} (p99) and {worst:.2f} (worst)."
    )
    late = f" {always_late} of {len(blocks)} blocks were late in its best pass." * bool(always_late)
    figures = {
        "blockMs": budget,
        "medianMs": median,
        "p99Ms": p99,
        "worstMs": worst,
        "lateBlocks": always_late,
    }
    return [Finding("timing", always_late <= len(blocks) // 100, text + late, figures)]


def check_reference(enhancer: Enhancer, delay: int, source: Audio, theirs: Audio) -> list[Finding]:
    """Offline code pads its first frame in its own way, so the first second does not decide."""
    ours = enhance(enhancer, source.at(theirs.rate), delay).samples
    lag = measure_lag(ours, theirs.samples, theirs.rate) or 0
    length = min(len(ours), len(theirs) - lag)
    expected, ours = shifted(theirs.samples, lag, length), ours[:length]
    start = min(_START_S * theirs.rate, length // 2)
    whole, settled = _db(expected, ours - expected), _db(expected[start:], (ours - expected)[start:])
    text = f"It agrees with the reference to {settled:.1f} dB once started, and to {whole:.1f} dB over all."
    text += f" The reference lags by {lag} samples." * bool(lag)
    text += f" Under {LEAST_AGREEMENT_DB} dB, suspect the window, the scale or a look-ahead." * (
        settled < LEAST_AGREEMENT_DB
    )
    figures = {"settledDb": settled, "wholeDb": whole, "lagSamples": lag}
    return [Finding("reference", settled >= LEAST_AGREEMENT_DB, text, figures)]
