"""The enhancer matrix: every clip, in every condition, through every backend, to every recognizer."""

import os
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field
from typing import Any

from nulltest.base.languages import ENGLISH
from nulltest.base.progress import Progress
from nulltest.data.caller_turns import by_turns
from nulltest.data.corpus import Corpus
from nulltest.engines.registry import STANDARD_BACKENDS
from nulltest.results.matrix.files import matrix_files
from nulltest.results.matrix.groups import group_columns
from nulltest.results.matrix.records import MatrixRow, MatrixRun
from nulltest.results.matrix.rescoring import find_baseline
from nulltest.results.matrix.summary import summarize
from nulltest.results.plain import extended
from nulltest.run.engine import Engine, unblocked, working
from nulltest.run.forecast import Forecast, announce_sending
from nulltest.run.input_facts import check_inputs
from nulltest.run.inputs import inputs_of
from nulltest.run.prepare import measure, prepare
from nulltest.run.processed import attach_files
from nulltest.run.session import Session
from nulltest.scoring.text import find_normalizer
from nulltest.studies.config import MatrixConfig, Settings
from nulltest.studies.flow import Results, Study, run_study
from nulltest.studies.material import open_corpus, open_sounds
from nulltest.studies.matrix.excerpts import make_excerpts
from nulltest.studies.matrix.plan import plan_of
from nulltest.studies.matrix.saved_audio import Saver, check_room
from nulltest.studies.matrix.spread import Spread, is_spread
from nulltest.studies.matrix.suite import check_suite, with_suite
from nulltest.studies.matrix.work import Work
from nulltest.studies.recognizers import recognizers_for
from nulltest.studies.records import condition_records, corpus_record, header


def run_matrix(config: str | os.PathLike[str] | None = None, **options: Any) -> dict[str, Any]:
    """Runs the enhancer matrix, writes its folder and returns the content of its benchmark.json.

    `config` is a YAML file. The options are that file's keys, and win over it. Raises InputError.
    """
    return run_study(MatrixStudy, config, options)


@dataclass
class Scored:
    session: Session
    backends: Sequence[Engine]
    recognizers: Sequence[Engine]
    detectors: Sequence[Engine]
    baseline: str
    rows: list[MatrixRow] = field(default_factory=list)
    excerpts: dict[str, str | bytes] = field(default_factory=dict)


class MatrixStudy(Study[MatrixConfig, Scored]):
    name = "matrix"
    config_type = MatrixConfig
    default_backends: Sequence[str] = STANDARD_BACKENDS

    def __init__(self, settings: Settings[MatrixConfig], progress: Progress) -> None:
        settings = with_suite(settings)
        super().__init__(settings, progress)
        self.plan = plan_of(settings, self.default_backends)
        self._check_saving([spec.id or spec.name for spec in self.plan.backends])
        self.spread = Spread.over(self.plan.conditions, settings) if is_spread(self.config) else None
        self.corpus = self.open_corpus()
        self.sounds = open_sounds(settings)
        self.language = self.corpus.language or ENGLISH
        self.normalizer = find_normalizer(self.language, self.config.normalizer)
        self.recognizer_specs = recognizers_for(settings, self.language)
        clips = self.corpus.clips
        group_columns(
            self.config.group_by or [],
            [dict(clip.columns) for clip in clips],
            [clip.speaker for clip in clips],
        )
        for condition in self.plan.conditions:
            if condition.blocked:
                progress.note(f"{condition.name} is blocked: {condition.blocked}")
        usable = [condition for condition in self.plan.conditions if not condition.blocked]
        if self.spread:
            self.inputs = self.spread.inputs(usable, self.sounds)
            for spec in self.plan.backends:
                self.spread.check_files(spec, usable, self.sounds)
        else:
            self.inputs = inputs_of(clips, usable, self.sounds, self.config.seed)

    def open_corpus(self) -> Corpus:
        if self.spread:
            return self.spread.corpus
        corpus = open_corpus(self.settings)
        # Audio that was processed elsewhere comes as whole calls.
        return corpus if any(spec.processed for spec in self.plan.backends) else by_turns(corpus)

    def work(self, session: Session) -> Scored:
        check_inputs(session, self.inputs)
        recognizers = prepare(session, self.recognizer_specs)
        backends = prepare(session, self.plan.backends)
        detectors = prepare(session, self.plan.detectors)
        self._check_saving([engine.id for engine in backends])
        records = [engine.backend_record() for engine in backends]
        baseline = find_baseline(self.plan.baseline, records, self.settings.where(("baseline",)))
        scored = Scored(session, backends, recognizers, detectors, baseline)
        if self.config.suite:
            check_suite(self.config.suite, self.record(scored))
        if self.inputs and working(recognizers):
            self._score(scored)
        elif self.config.dry_run:
            Forecast(session).announce(dry_run=True)
        if scored.rows and not self.config.private:
            scored.excerpts = make_excerpts(
                session, self.inputs, backends, detectors, self.record(scored), scored.rows
            )
        return scored

    def _score(self, scored: Scored) -> None:
        config = self.config
        session = scored.session
        backends = scored.backends
        attach_files(session, backends, self.inputs, config.channel)
        measure(session, backends, config.retime)
        announce_sending(session, self.inputs, backends, scored.recognizers)
        is_saving = config.save_audio and not config.dry_run
        with Saver(self.settings.out, backends, self.progress) if is_saving else nullcontext() as saver:
            work = Work(
                session,
                unblocked(backends),
                unblocked(scored.recognizers),
                unblocked(scored.detectors),
                self.normalizer,
                corpus_is_clean=config.corpus is None or self.corpus.synthetic,
                measuring=config.measures,
                saver=saver,
            )
            work.forecast(self.inputs).announce(config.dry_run)
            scored.rows = work.rows(self.inputs)

    def record(self, scored: Scored) -> MatrixRun:
        return extended(
            header(self.name, scored.session.hardware),
            MatrixRun,
            config=self.config.model_dump(mode="json"),
            language=self.language,
            normalizer=self.normalizer.name,
            baseline=scored.baseline,
            corpus=self.spread.record() if self.spread else corpus_record(self.corpus),
            conditions=condition_records(self.plan.conditions, self.sounds),
            backends=[engine.backend_record() for engine in scored.backends],
            recognizers=[engine.record() for engine in scored.recognizers],
            detectors=[engine.record() for engine in scored.detectors],
            rows=len(scored.rows),
            engine_calls=dict(scored.session.calls),
            engine_seconds=dict(scored.session.spent),
        )

    def summarize(self, work: Scored) -> Results:
        run = self.record(work)
        summary = summarize(run, work.rows)
        needed = [
            *work.recognizers,
            *(work.backends if self.config.backends else []),
            *(work.detectors if self.config.vad else []),
        ]
        return Results(run, summary, matrix_files(run, work.rows, summary) | work.excerpts, needed)

    def _check_saving(self, backend_ids: Sequence[str]) -> None:
        if self.config.save_audio:
            read = [self.settings.path(key) for key in ("corpus", "noise", "rir")]
            read += [spec.processed for spec in self.plan.backends]
            check_room(self.settings.out, backend_ids, filter(None, read))
