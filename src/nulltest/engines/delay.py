"""Which delay to remove from an enhancer's output."""

from nulltest.engines.loading import Declared

_TOLERANCE_MS = 1.0


def claimed_delay(declared: Declared) -> int:
    if declared.delay_samples is not None:
        return declared.delay_samples
    return round((declared.latency_ms or 0) * declared.sample_rate / 1000)


def delay_to_remove(declared: Declared, measured: int | None) -> tuple[int, str | None]:
    """The delay in the engine's samples, and a caveat if measurement does not bear out the declaration.

    `delay_samples` is obeyed. A declared latency is only a claim, and gives way to a clear measurement.
    """
    claimed = claimed_delay(declared)
    if measured is None:
        return claimed, f"Its delay could not be measured, so the declared {claimed} samples were removed."
    removed = measured if declared.delay_samples is None else claimed
    consistent = [claimed]
    if declared.delay_samples is None:
        consistent.append(claimed - (declared.block_size or 0))  # A latency may count the wait for a block.
    tolerance = _TOLERANCE_MS * declared.sample_rate / 1000
    if any(abs(measured - delay) <= tolerance for delay in consistent):
        if (declared.latency_ms or 0) * declared.sample_rate / 1000 < measured - tolerance:
            return (
                removed,
                f"It declares a latency of {declared.latency_ms:g} ms but lags by {measured} samples.",
            )
        return removed, None
    return (
        removed,
        f"It declares a delay of {claimed} samples but lags by {measured}; {removed} were removed.",
    )
