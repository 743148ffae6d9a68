"""The matrix's work on one input: through every backend, to every listener, and into rows."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from nulltest.base.errors import EngineFault
from nulltest.run.bench import Bench
from nulltest.run.engine import Engine
from nulltest.run.inputs import Input
from nulltest.run.matrix_rows import make_rows
from nulltest.run.measuring import knows_clean_speech, measures_of
from nulltest.run.pool import Worker
from nulltest.run.saving import Saver
from nulltest.run.streams import Stream
from nulltest.scoring.text import Normalizer


@dataclass(frozen=True)
class Work:
    bench: Bench
    backends: Sequence[Engine]
    recognizers: Sequence[Engine]
    detectors: Sequence[Engine]
    normalizer: Normalizer
    corpus_is_clean: bool
    measuring: bool
    saver: Saver | None

    def rows(self, inputs: Sequence[Input]) -> list[dict[str, Any]]:
        self.bench.progress.start(f"Scoring {len(self.backends)} backends", len(inputs))
        by_input = {}
        for item, rows in self.bench.pool.map(self._rows_of, inputs):
            by_input[item] = rows
            self.bench.progress.advance()
        return [row for item in inputs for row in by_input[item]]

    def _rows_of(self, worker: Worker, item: Input) -> list[dict[str, Any]]:
        signal = functools.cache(item.signal)
        clean = (
            functools.cache(item.clip.clean_speech)
            if knows_clean_speech(item, self.corpus_is_clean)
            else None
        )
        # Once every service has refused, there is no point in enhancing the rest.
        wanted = not all(engine.refusal for engine in self.recognizers)
        detecting = wanted and (item.clip.labels or item.clip.reference is None)
        listeners = [*self.recognizers, *(self.detectors if detecting else [])]
        broken = {engine: EngineFault(engine.reason) for engine in listeners if engine.status != "ok"}
        working = [engine for engine in listeners if engine not in broken]
        rows = []
        for backend in self.backends:
            stream, measures = Stream(self.bench, worker, backend, item, signal), {}
            heard: dict[Engine, Any] | EngineFault
            try:
                heard = stream.heard_by(working) | broken
                measures = measures_of(stream, clean) if self.measuring and wanted else {}
                if self.saver:
                    self.saver.save(item, backend, stream.output, clean)
            except EngineFault as fault:
                heard = fault
            rows += [
                row | measures
                for row in make_rows(
                    item, backend, self.recognizers, heard, self.normalizer, self.bench.hardware
                )
            ]
        return rows
