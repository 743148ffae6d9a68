"""How a stored run that stopped its cells early divided each comparison's chance of error among its looks.

Looks count from 1. Their shares add up to 1, so the intervals of all looks hold at once (the union bound).
"""

LAST_SHARE = 0.6


def share_of(look: int, looks: int) -> float:
    return 1 if looks == 1 else LAST_SHARE if look == looks else (1 - LAST_SHARE) / (looks - 1)
