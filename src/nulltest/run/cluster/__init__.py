"""Engines on the workers of a Dask cluster. Audio, the cache and the scoring stay on this machine."""
