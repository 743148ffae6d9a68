"""An enhancer's output blended with its aligned input."""

import re

import numpy as np

from nulltest.audio.samples import Audio, Samples
from nulltest.base.errors import InputError

_SHARE = re.compile(r"(.+?)\s*@\s*([-+]?[\d.,]*\d[\d.,]*)\s*(%?)")


def split_share(name: str) -> tuple[str, float | None]:
    """`gtcrn@0.5` and `gtcrn@50%` are gtcrn, half wet."""
    if not (found := _SHARE.fullmatch(name.strip())):
        return name, None
    try:
        wet = float(found[2].replace(",", ".")) / (100 if found[3] else 1)
    except ValueError:
        wet = -1
    if not 0 <= wet <= 1:
        raise InputError(f"'{name}': the enhancer's share must be from 0 to 1, as in {found[1]}@0.5.")
    return found[1], round(wet, 6)


def blend(dry: Samples, enhanced: Samples, wet: float) -> Samples:
    """Where the enhancer changed nothing, neither does this."""
    return enhanced if wet == 1 else dry + np.float32(wet) * (enhanced - dry)


def mixed(dry: Audio, enhanced: Audio, wet: float) -> Audio:
    return enhanced if wet == 1 else Audio(blend(dry.samples, enhanced.samples, wet), dry.rate)
