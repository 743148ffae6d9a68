"""The diagnosis: what can be known of a caller's turns with no speech labels, and with a listener's marks."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from nulltest.base.errors import InputError, raise_problems
from nulltest.base.notes import Note
from nulltest.base.progress import Progress
from nulltest.data.corpus import Corpus
from nulltest.engines.endpointers.rates import SILERO
from nulltest.engines.registry import find_engine
from nulltest.results.diagnosis.marks import check_calls, check_marks, read_marks
from nulltest.results.diagnosis.records import (
    CALL_ROWS,
    DIAGNOSIS,
    Channels,
    DiagnosisRun,
    Setup,
    StoredDiagnosis,
)
from nulltest.results.diagnosis.summary import summarize
from nulltest.results.plain import extended, to_json, to_json_lines
from nulltest.run.engine import Engine
from nulltest.run.forecast import Forecast
from nulltest.run.input_facts import check_inputs
from nulltest.run.inputs import Input, inputs_of
from nulltest.run.prepare import measure, prepare
from nulltest.run.session import Session
from nulltest.run.silero_networks import Networks
from nulltest.run.streams import over_inputs
from nulltest.studies.config import CallsConfig, Settings
from nulltest.studies.diagnosis.arguments import arguments_of
from nulltest.studies.diagnosis.channels import left_out, separated
from nulltest.studies.diagnosis.moments import page_files
from nulltest.studies.diagnosis.work import Diagnosed, Examiner, audio_id
from nulltest.studies.flow import Results, Study
from nulltest.studies.material import open_corpus, open_sounds
from nulltest.studies.records import condition_records, corpus_record, header
from nulltest.studies.turns.forecast import count_endpointer
from nulltest.studies.turns.lineup import Lineup
from nulltest.studies.turns.named import Named

DETECTORS = (SILERO, "caller")
ENDPOINTER = "livekit"
_SECONDS_A_SILENCE = 5  # About how often a turn model is asked, until a run has shown it.


@dataclass(frozen=True)
class Examined:
    session: Session
    lineup: Lineup  # All that was asked for, whether or not it ran.
    setups: list[Setup]
    corpus: Corpus
    channels: Channels
    calls: Sequence[Diagnosed]


class DiagnosisStudy(Study[CallsConfig, Examined]):
    name = "diagnosis"
    config_type = CallsConfig

    def __init__(self, settings: Settings[CallsConfig], progress: Progress) -> None:
        super().__init__(settings, progress)
        config = self.config
        self.sounds = open_sounds(settings)
        self.conditions = settings.conditions(["clean"])
        raise_problems(
            [f"--condition {each.name}: {each.blocked}" for each in self.conditions if each.blocked]
        )
        if len(self.conditions) > 1:
            raise InputError(
                f"{settings.where(('conditions',))}: calls with no speech labels are diagnosed in one "
                "condition at a time. Give one."
            )
        with_default = config.model_copy(update={"endpointers": config.endpointers or [ENDPOINTER]})
        self.named = Named.of(replace(settings, values=with_default), (), DETECTORS)
        self.marks_file = settings.path("marks")
        self.marks = read_marks(self.marks_file) if self.marks_file else None
        corpus = open_corpus(settings)
        notes = list(corpus.notes)
        if config.stt and config.wants_words:
            notes.append(Note("No recognizer was run: words are counted only on calls with speech labels."))
        self.corpus = replace(
            corpus, clips=[replace(clip, labels=None) for clip in corpus.clips], notes=notes
        )

    def work(self, session: Session) -> Examined:
        config = self.config
        corpus, channels = separated(session, self.corpus)
        corpus, inputs = self._distinct_inputs(session, corpus)
        if self.marks and self.marks_file:
            check_calls(self.marks_file, self.marks, list(map(audio_id, inputs)))
        lineup = self.named.prepared(session, inputs, config)
        able = lineup.able()
        if not (able.detectors and able.endpointers):
            broken = [each for each in (*lineup.detectors, *lineup.turn_models) if each.status != "ok"]
            raise_problems([f"{each.id} cannot run: {each.reason}" for each in broken])
        settings = [endpointer.settings for endpointer in able.endpointers]
        networks = Networks.prepared(session, inputs, able.detectors, settings, config.retime)
        examiner = Examiner(able, networks, self._silero(session, able))
        _forecast(session, examiner, inputs).announce(config.dry_run)
        finished = dict(over_inputs(session, "Following turns", inputs, examiner.examine))
        calls = [finished[item] for item in inputs]
        setups = [arm.setup for arm in examiner.arms]
        if self.marks and self.marks_file:
            check_marks(self.marks_file, self.marks, [call.row for call in calls], setups, config.seed)
        corpus = replace(corpus, notes=[*corpus.notes, *networks.notes()])
        return Examined(session, lineup, setups, corpus, channels, calls)

    def summarize(self, work: Examined) -> Results:
        lineup, rows = work.lineup, [call.row for call in work.calls]
        run = extended(
            header(self.name, work.session.hardware),
            DiagnosisRun,
            config=self.config.model_dump(mode="json"),
            corpus=corpus_record(work.corpus),
            conditions=condition_records(self.conditions, self.sounds),
            backends=[engine.backend_record() for engine in lineup.backends],
            detectors=[engine.timed_record() for engine in lineup.detectors],
            endpointers=[endpointer.record() for endpointer in lineup.endpointers],
            turn_models=[engine.record() for engine in lineup.turn_models],
            setups=work.setups,
            calls=len(rows),
            channels=work.channels,
            arguments=arguments_of(self.settings),
            marks=self.marks,
            engine_calls=dict(work.session.calls),
        )
        summary = summarize(StoredDiagnosis(run, rows))
        files: dict[str, str | bytes] = {CALL_ROWS: to_json_lines(rows), DIAGNOSIS: to_json(summary)}
        if not self.config.private:
            files |= page_files(work.session, work.calls, self.config.seed)
        return Results(run, summary, files, [*lineup.backends, *lineup.detectors, *lineup.turn_models])

    def _distinct_inputs(self, session: Session, corpus: Corpus) -> tuple[Corpus, list[Input]]:
        """A second copy of a call would count as a second caller."""
        inputs = inputs_of(corpus.clips, self.conditions, self.sounds, self.config.seed)
        check_inputs(session, inputs)
        first: dict[str, Input] = {}
        copies = [item.clip for item in inputs if first.setdefault(audio_id(item), item) is not item]
        notes = [*corpus.notes, *left_out("Calls left out as they have the same audio as another", copies)]
        return replace(corpus, clips=[item.clip for item in first.values()], notes=notes), list(
            first.values()
        )

    def _silero(self, session: Session, lineup: Lineup) -> Engine:
        """Any variant that is under test will do."""
        for detector in lineup.detectors:
            if detector.spec.built_in and detector.spec.name.partition(":")[0] == SILERO:
                return detector
        (silero,) = prepare(session, [find_engine("detector", SILERO)])
        if silero.status != "ok":
            raise InputError(f"A diagnosis needs Silero to tell voices from noise. {silero.reason}")
        measure(session, [silero], self.config.retime)
        return silero


def _forecast(session: Session, examiner: Examiner, inputs: Sequence[Input]) -> Forecast:
    forecast = Forecast(session, bounded=not examiner.lineup.turn_models)
    for item in inputs:
        for backend in examiner.lineup.backends:
            listeners = [examiner.listener(item, arm) for arm in examiner.arms if arm.backend is backend]
            if backend.is_raw:
                listeners.append(examiner.silero)
            forecast.add(item, backend, list(dict.fromkeys(listeners)))
        for arm in examiner.arms:
            silences = round(item.facts.seconds / _SECONDS_A_SILENCE)
            count_endpointer(
                forecast, session, item, arm.backend, examiner.listener(item, arm), arm.endpointer, silences
            )
    return forecast
