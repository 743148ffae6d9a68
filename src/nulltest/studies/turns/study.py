"""The turn benchmark: what each front end does to the start and the end of a caller's turns."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from nulltest.base.errors import InputError, raise_problems
from nulltest.base.languages import ENGLISH
from nulltest.base.notes import shareable
from nulltest.base.progress import Progress
from nulltest.data.conversations import Conversation
from nulltest.results.folder import SWEEP, TURN_SUMMARY
from nulltest.results.plain import extended, to_json
from nulltest.results.turns.files import StoredTurns, row_files, sweep_file
from nulltest.results.turns.record import ConversationCorpus, RowCounts, SweepAxes, TurnRun
from nulltest.results.turns.summary import summarize
from nulltest.run.engine import Engine
from nulltest.run.input_facts import check_inputs
from nulltest.run.inputs import inputs_of
from nulltest.run.session import Session
from nulltest.run.silero_networks import Networks
from nulltest.run.streams import over_inputs
from nulltest.scoring.text import find_normalizer
from nulltest.studies.config import CallsConfig, Settings
from nulltest.studies.flow import Results, Study
from nulltest.studies.material import open_sounds
from nulltest.studies.recognizers import recognizers_for
from nulltest.studies.records import condition_records, corpus_record, header
from nulltest.studies.timelines.making import timeline_files
from nulltest.studies.turns.forecast import forecast_turns, sending_notices
from nulltest.studies.turns.inputs import as_conversations, label_warnings, turn_corpus
from nulltest.studies.turns.lineup import Lineup
from nulltest.studies.turns.named import Named
from nulltest.studies.turns.work import Follower, InputRows

CONDITIONS = ("clean", "noise_snr5", "babble_snr5", "competing_snr5", "telephony_snr10", "echo_ser10")
BACKENDS = ("gtcrn", "fastenhancer-t", "dtln")
DETECTORS = ("silero", "caller")


@dataclass(frozen=True)
class Followed:
    session: Session
    lineup: Lineup  # All that was asked for, whether or not it ran.
    by_input: Sequence[InputRows]
    sweep_axes: SweepAxes
    notes: Sequence[str]


class TurnStudy(Study[CallsConfig, Followed]):
    name = "turns"
    config_type = CallsConfig

    def __init__(self, settings: Settings[CallsConfig], progress: Progress) -> None:
        super().__init__(settings, progress)
        config = self.config
        self.sounds = open_sounds(settings)
        self.conditions = settings.conditions(["clean"] if config.corpus else CONDITIONS)
        # A user's calls are long, so enhancers and a recognizer run on them only if one was asked for.
        is_quick = config.corpus and not (config.backends or config.stt or config.device != "cpu")
        self.named = Named.of(settings, () if config.corpus else BACKENDS, DETECTORS)
        raise_problems(
            [f"--condition {each.name}: {each.blocked}" for each in self.conditions if each.blocked]
        )
        whole = turn_corpus(settings)
        self.unlabelled = sum(not clip.labels for clip in whole.clips)
        self.corpus = as_conversations(whole, config, self.sounds)
        self.language = self.corpus.language or ENGLISH
        self.normalizer = find_normalizer(self.language, config.normalizer)
        has_words = any(clip.reference is not None for clip in self.corpus.clips)
        wants_words = config.wants_words and has_words and not is_quick
        if config.device != "cpu" and not wants_words:
            raise InputError(
                f"{settings.where(('device',))}: is for the recognizer, and this run has none. Leave it out."
            )
        self.recognizer_specs = recognizers_for(settings, self.language) if wants_words else []
        self.inputs = inputs_of(self.corpus.clips, self.conditions, self.sounds, config.seed)

    def work(self, session: Session) -> Followed:
        config = self.config
        check_inputs(session, self.inputs)
        lineup = self.named.prepared(session, self.inputs, config, self.recognizer_specs)
        able = lineup.able()
        settings = [endpointer.settings for endpointer in able.endpointers]
        networks = Networks.prepared(session, self.inputs, able.detectors, settings, config.retime)
        follower = Follower(session, able, networks, self.normalizer, config.turn_gap, config.wer_turns)
        by_input = self._follow(follower) if able.detectors and able.endpointers else []
        return Followed(session, lineup, by_input, follower.sweep_axes(), networks.notes())

    def summarize(self, work: Followed) -> Results:
        truths = [each.truth for each in work.by_input]
        turns = [row for each in work.by_input for row in each.turns]
        pipelines = [row for each in work.by_input for row in each.pipelines]
        sweep_totals = np.array([each.sweeps for each in work.by_input], dtype="<f4")
        run = self._record(work, RowCounts(len(truths), len(turns), len(pipelines)))
        stored = StoredTurns(run, truths, turns, pipelines)
        summary = summarize(stored, sweep_totals)
        files = row_files(stored)
        files[SWEEP] = sweep_file(sweep_totals)
        files[TURN_SUMMARY] = to_json(summary)
        if not self.config.private:
            files |= timeline_files(work.session, [each.call for each in work.by_input])
        return Results(run, summary, files, self._needed(work))

    def _follow(self, follower: Follower) -> list[InputRows]:
        for notice in sending_notices(follower, self.inputs):
            self.progress.note(notice)
        forecast_turns(follower, self.inputs).announce(self.config.dry_run)
        finished = dict(over_inputs(follower.session, "Following turns", self.inputs, follower.follow))
        return [finished[item] for item in self.inputs]

    def _record(self, work: Followed, rows: RowCounts) -> TurnRun:
        lineup = work.lineup
        corpus = corpus_record(replace(self.corpus, notes=[*self.corpus.notes, *work.notes]))
        is_composed = isinstance(self.corpus.clips[0], Conversation)
        warnings = (
            [] if is_composed else label_warnings([each.truth for each in work.by_input], self.unlabelled)
        )
        return extended(
            header(self.name, work.session.hardware),
            TurnRun,
            config=self.config.model_dump(mode="json"),
            language=self.language,
            normalizer=self.normalizer.name,
            corpus=extended(
                corpus,
                ConversationCorpus,
                composed=is_composed,
                warnings=warnings or None,
                shareable=shareable(warnings, corpus.shareable),
            ),
            conditions=condition_records(self.conditions, self.sounds),
            backends=[engine.backend_record() for engine in lineup.backends],
            detectors=[engine.timed_record() for engine in lineup.detectors],
            endpointers=[endpointer.record() for endpointer in lineup.endpointers],
            turn_models=[engine.record() for engine in lineup.turn_models],
            recognizers=[engine.record() for engine in lineup.recognizers],
            sweep=work.sweep_axes,
            rows=rows,
            engine_calls=dict(work.session.calls),
        )

    def _needed(self, work: Followed) -> list[Engine]:
        """A default engine may be missing, unless that left nothing to run."""
        needed = list(work.lineup.recognizers)
        if self.config.backends:
            needed += work.lineup.backends
        if self.config.vad or not work.by_input:
            needed += work.lineup.detectors
        if self.config.endpointers or not work.by_input:
            needed += work.lineup.turn_models
        return needed
