"""A group-sequential design: at which sizes to look, what a look may spend, and when to give up.

Conventions: looks count from 1. The looks' shares of the chance of error add up to 1, so the intervals of all
looks hold at once (the union bound), whatever the rule for stopping and however the looks depend on each other.
"""

import math
import random
from collections import defaultdict
from collections.abc import Sequence

from scipy.special import ndtr

from nulltest.scoring.verdicts import Estimate

FIRST_LOOK = 10  # Clips, at least.
GROWTH = 1.5  # From one look to the next.
LAST_SHARE = 0.6  # So that a cell which runs to the end is judged nearly as in a plain run.
LEAST_CHANCE = 0.1  # Of a verdict, for a comparison to go on.


def look_sizes(clips: int) -> list[int]:
    sizes = [clips]
    while (smaller := round(sizes[0] / GROWTH)) >= FIRST_LOOK:
        sizes.insert(0, smaller)
    return sizes


def share_of(look: int, looks: int) -> float:
    return 1 if looks == 1 else LAST_SHARE if look == looks else (1 - LAST_SHARE) / (looks - 1)


def fair_order(clusters: Sequence[str], seed: int) -> list[int]:
    """The indices, so that any first part is a fair sample of the whole, spread over as many clusters as it can be.

    A cluster's clips stand at even steps from a random start, so each clip has the same chance to come early.
    """
    members = defaultdict(list)
    for index, cluster in enumerate(clusters):
        members[cluster].append(index)
    place: dict[int, float] = {}
    for cluster, indices in members.items():
        draw = random.Random(f"{seed} {cluster}")
        draw.shuffle(indices)
        start = draw.random()
        place |= {index: (step + start) / len(indices) for step, index in enumerate(indices)}
    return sorted(place, key=place.__getitem__)


def chance_of_verdict(now: Estimate, growth: float, clusters: int, family: float, margin: float) -> float:
    """The predictive chance, under a flat prior, of a verdict on `growth` times the words from `clusters`."""
    later = Estimate(now.delta, now.standard_error / math.sqrt(growth), clusters, now.resolution / growth)
    reach = later.half_width(family)
    drift = max(now.standard_error, now.resolution) * math.sqrt(1 - 1 / growth)

    def within(bound: float) -> float:
        if not drift:
            return float(abs(now.delta) < bound)
        return float(ndtr((bound - now.delta) / drift) - ndtr((-bound - now.delta) / drift))

    return 1 - within(reach) + within(min(max(margin - reach, 0), reach))
