from pydantic import Field

from nulltest.conditions.signal import Context, Signal, Step
from nulltest.engines.driver import enhance
from nulltest.engines.enhancers.wiener import Wiener
from nulltest.engines.imports import code_behind


class Suppress(Step):
    """A classical noise suppressor, standing in for the one in a caller's handset."""

    floor_db: float = Field(default=-20, ge=-60, le=0)

    def apply(self, signal: Signal, context: Context) -> Signal:
        handset = Wiener(signal.audio.rate, self.floor_db)
        return signal.becomes(enhance(handset, signal.audio, handset.block_size))

    def outside_code(self) -> object:
        return [code_behind(f"{part.__module__}:{part.__name__}").identity() for part in (Wiener, enhance)]
