"""Measures of an enhancer's output against the clean speech and against its input.

Conventions: the three signals are aligned, and of one rate and length. Ratios are in dB, cut off at
±LIMIT_DB so that perfect and silent outputs still count in a mean. A measure is None where it is undefined.
"""

import math
import warnings
from typing import TypeAlias

import numpy as np
import numpy.typing as npt

from nulltest.audio.pieces import split
from nulltest.audio.samples import Audio

LIMIT_DB = 100.0
TAPS = 512  # Of the filter that BSS Eval forgives.
MEASURES = ("siSdrDb", "stoi", "pesq", "sdrDb", "sirDb", "sarDb", "residualDb")
_HIGHEST_RATE = 16_000
_LONGEST_S = 30
_SILENT_POWER = 1e-12
_WORST_PESQ = 1.0

Signal: TypeAlias = npt.NDArray[np.float64]


def ratio_db(power: float, over: float) -> float:
    if power <= 0 or over <= 0:
        return -LIMIT_DB if power <= 0 else LIMIT_DB
    return max(-LIMIT_DB, min(LIMIT_DB, 10 * math.log10(power / over)))


def residual_db(given: Audio, output: Audio) -> float | None:
    """The null test: the level of output minus input, against the input's."""
    pairs = list(zip(split(given.samples), split(output.samples), strict=True))
    power = sum(float(np.square(before, dtype=np.float64).sum()) for before, _ in pairs)
    change = sum(float(np.square(after - before, dtype=np.float64).sum()) for before, after in pairs)
    return ratio_db(change, power) if power else None


def si_sdr_db(clean: Signal, output: Signal) -> float:
    """Le Roux and others (2019), with the means removed."""
    clean, output = clean - clean.mean(), output - output.mean()
    target = clean * (clean @ output) / (clean @ clean)
    return ratio_db(target @ target, (output - target) @ (output - target))


def error_split(clean: Signal, given: Signal, output: Signal) -> dict[str, float]:
    """BSS Eval's projections (Vincent and others, 2006), as Iwamoto and others (2022) use them.

    The target is what a filter can make of the clean speech. Leftover noise is what a second filter can add
    from the rest of the input. Artifacts are what remains.
    """
    from scipy.fft import irfft, next_fast_len, rfft
    from scipy.linalg import cholesky, solve_triangular, toeplitz

    noise = given - clean * (clean @ given) / (clean @ clean)
    sources = [clean, noise] if noise @ noise > 1e-10 * (given @ given) else [clean]
    size = next_fast_len(len(clean) + TAPS, real=True)
    spectra = [rfft(source / math.sqrt(source @ source), size) for source in sources]

    def products(one: Signal, other: Signal) -> Signal:
        """Of every delayed copy of one source with every delayed copy of the other."""
        correlation = irfft(np.conj(one) * other, size)
        return np.asarray(toeplitz(correlation[:TAPS], correlation[-np.arange(TAPS)]))

    gram = np.block([[products(one, other) for other in spectra] for one in spectra])
    gram[np.diag_indices_from(gram)] += 1e-11  # Band-limited sources leave it all but singular.
    heard = np.concatenate([irfft(np.conj(one) * rfft(output, size), size)[:TAPS] for one in spectra])
    # In an orthonormal basis that starts with the speech's delays, each part's power is a sum of squares.
    powers = solve_triangular(cholesky(gram, lower=True), heard, lower=True) ** 2
    target, leftover = float(powers[:TAPS].sum()), float(powers[TAPS:].sum())
    artifacts = 0.0 if np.array_equal(given, output) else max(float(output @ output) - target - leftover, 0)
    return {
        "sdrDb": ratio_db(target, leftover + artifacts),
        "sirDb": ratio_db(target, leftover),
        "sarDb": ratio_db(target + leftover, artifacts),
    }


def stoi(clean: Signal, output: Signal, rate: int) -> float | None:
    """None with under 0.4 s of speech, where the library warns and returns a made-up figure."""
    import pystoi

    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        score = float(pystoi.stoi(clean, output, rate)) if len(clean) > 0.4 * rate else None
    return None if any("Not enough STFT frames" in str(each.message) for each in caught) else score


def pesq(clean: Signal, output: Signal, rate: int) -> float | None:
    """ITU-T P.862 at 8 kHz and P.862.2 at 16 kHz. None if it finds no speech in the clean signal."""
    import pesq as library

    if rate != 8000:
        clean, output = (
            Audio(each.astype(np.float32), rate).at(16_000).samples.astype(float) for each in (clean, output)
        )
    try:
        return float(
            library.pesq(*((8000, clean, output, "nb") if rate == 8000 else (16_000, clean, output, "wb")))
        )
    except library.PesqError:
        return None
    except ValueError:  # Its arithmetic gives NaN for a silent output.
        return _WORST_PESQ


def signal_measures(
    clean: Audio | None, given: Audio, output: Audio, with_pesq: bool
) -> dict[str, float | None]:
    """A long clip is measured in equal parts of at most 30 s, and those that hold speech are averaged."""
    parts = []
    if clean is not None:
        rate = min(given.rate, _HIGHEST_RATE)
        length = -(-len(given) * rate // given.rate)
        count = -(-length // (_LONGEST_S * rate))
        for part in zip(
            *(np.array_split(each.at(rate, length).samples, count) for each in (clean, given, output)),
            strict=True,
        ):
            speech, before, after = (each.astype(np.float64) for each in part)
            if speech.var() > _SILENT_POWER:
                parts.append(
                    {
                        "siSdrDb": si_sdr_db(speech, after),
                        "stoi": stoi(speech, after, rate),
                        "pesq": pesq(speech, after, rate) if with_pesq else None,
                        **error_split(speech, before, after),
                    }
                )
    parts.append({"residualDb": residual_db(given, output)})
    known = {name: [value for part in parts if (value := part.get(name)) is not None] for name in MEASURES}
    return {name: round(float(np.mean(values)), 4) if values else None for name, values in known.items()}
