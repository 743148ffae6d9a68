"""A turn run as a baseline to commit: its counts and delays, and nothing that quotes the calls or names them."""

from msgspec.structs import replace

from nulltest.results.masking import mask
from nulltest.results.plain import from_plain, to_plain
from nulltest.results.sharing import shared, shared_rows
from nulltest.results.turns.files import StoredTurns
from nulltest.results.turns.record import SweepAxes, TurnRun, WithoutText
from nulltest.results.turns.rows import PipelineRow, TruthRow, TurnRow


def as_baseline(stored: StoredTurns) -> StoredTurns:
    """Masks the given rows in place."""
    masked = to_plain(mask(stored.run_with_overlaps(), list(stored.tables.values())))
    run = from_plain(TurnRun, shared(masked))
    return StoredTurns(
        replace(run, counts_only=True, without_text=WithoutText([]), sweep=SweepAxes([], [])),
        from_plain(list[TruthRow], shared_rows(masked, to_plain(stored.truths))),
        from_plain(list[TurnRow], shared_rows(masked, to_plain(stored.turns))),
        from_plain(list[PipelineRow], shared_rows(masked, to_plain(stored.pipelines))),
    )
