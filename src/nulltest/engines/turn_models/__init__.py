"""Models that say whether a turn sounds finished."""
