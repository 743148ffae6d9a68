"""The two ways in which a Dask worker drops out. Neither is an engine's fault."""


class Gone(Exception):
    """It died, left or lost its state. Its work is done again, and it may join again."""


class Unfit(Gone):
    """It could give other results than the cache key promises. The message says why."""
