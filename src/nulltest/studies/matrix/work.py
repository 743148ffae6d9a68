"""The matrix's work on one input: through every backend, to every listener, and into rows."""

import functools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from nulltest.results.matrix.records import MatrixRow
from nulltest.run.dividing import over_backends
from nulltest.run.engine import Engine
from nulltest.run.forecast import Forecast
from nulltest.run.inputs import Input
from nulltest.run.measuring import knows_clean_speech, measures_of
from nulltest.run.session import Session
from nulltest.run.streams import BackendFault, Streams, answer_of
from nulltest.run.together import heard_together
from nulltest.scoring.text import Normalizer
from nulltest.studies.matrix.rows import make_rows
from nulltest.studies.matrix.saved_audio import Saver


@dataclass(frozen=True)
class Work:
    session: Session
    backends: Sequence[Engine]
    recognizers: Sequence[Engine]
    detectors: Sequence[Engine]
    normalizer: Normalizer
    corpus_is_clean: bool
    measuring: bool
    saver: Saver | None = None

    def rows(self, inputs: Sequence[Input]) -> list[MatrixRow]:
        what = f"Scoring {len(self.backends)} backends"
        made = over_backends(self.session, what, inputs, self.backends, self._rows_of)
        return [row for rows in made for row in rows]

    def forecast(self, inputs: Sequence[Input]) -> Forecast:
        forecast = Forecast(self.session)
        for item in inputs:
            measured = self.measuring and knows_clean_speech(item, self.corpus_is_clean)
            for backend in self.backends:
                forecast.add(item, backend, [*self.recognizers, *self._detectors_for(item)], measured)
        return forecast

    def _detectors_for(self, item: Input) -> Sequence[Engine]:
        is_wanted = self._is_heard() and (item.clip.labels or item.clip.reference is None)
        return self.detectors if is_wanted else []

    def _is_heard(self) -> bool:
        """Once every service has refused, there is no point in enhancing the rest."""
        return not all(engine.refusal for engine in self.recognizers)

    def _rows_of(self, streams: Streams, backends: Sequence[Engine]) -> Iterator[list[MatrixRow]]:
        item = streams.item
        knows_clean = knows_clean_speech(item, self.corpus_is_clean)
        clean = functools.cache(item.clip.clean_speech) if knows_clean else None
        is_measured = self.measuring and self._is_heard()
        detectors = self._detectors_for(item)
        for stream in heard_together(streams, backends, self.recognizers):
            backend = stream.backend
            try:
                heard = {engine: answer_of(stream.transcript, engine) for engine in self.recognizers}
                scores = {engine: answer_of(stream.scores, engine) for engine in detectors}
                measures = measures_of(stream, clean) if is_measured else {}
                if self.saver:
                    self.saver.save(item, backend, stream.output, clean)
            except BackendFault as fault:
                heard = dict.fromkeys(self.recognizers, fault)
                scores = {}
                measures = {}
            yield make_rows(item, backend, heard, scores, measures, self.normalizer, self.session.hardware)
