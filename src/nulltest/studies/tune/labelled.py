"""The tuner on speech labels and transcripts: it chooses on half of the speakers, and judges on the others."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from nulltest.base.backends import RAW
from nulltest.base.errors import InputError
from nulltest.base.languages import ENGLISH
from nulltest.base.notes import shareable
from nulltest.base.progress import Progress
from nulltest.data.caller_turns import by_turns
from nulltest.data.corpus import Clip, Corpus
from nulltest.results.folder import FRONT_END
from nulltest.results.plain import extended
from nulltest.results.records import FORMAT_VERSION
from nulltest.results.training_overlap import overlaps, tested_on
from nulltest.results.tune.advice import TurnChecks
from nulltest.results.tune.feeds import DetectorFeed, RecognizerFeed
from nulltest.results.tune.summary import OverRtf, Tuning, Untested, WeightedCondition
from nulltest.run.engine import Engine
from nulltest.run.forecast import Forecast
from nulltest.run.input_facts import check_inputs
from nulltest.run.session import Session
from nulltest.scoring.choosing import Budgets
from nulltest.scoring.text import find_normalizer
from nulltest.studies.config import Settings
from nulltest.studies.flow import Results, Study
from nulltest.studies.material import open_corpus, open_sounds
from nulltest.studies.recognizers import recognizers_for
from nulltest.studies.records import condition_records, corpus_record, header
from nulltest.studies.tune.candidates import fits
from nulltest.studies.tune.config import (
    BACKENDS,
    BACKENDS_FOR_CALLS,
    CLIPS,
    SPEAKERS,
    TuneConfig,
    check_keys,
    weighted_conditions,
)
from nulltest.studies.tune.contest import Contest
from nulltest.studies.tune.engines import Candidates, Engines
from nulltest.studies.tune.forecast import count_turns, count_words
from nulltest.studies.tune.front_end import Choice
from nulltest.studies.tune.halves import halves_of, split_speakers
from nulltest.studies.tune.marked import how_to_mark
from nulltest.studies.tune.turns import TurnChoice
from nulltest.studies.tune.words import WordChoice
from nulltest.studies.turns.inputs import as_conversations, label_warnings, timeline
from nulltest.studies.turns.rows import truth_row


@dataclass(frozen=True)
class Work:
    hardware: str
    engines: Engines
    choice: Choice
    words: RecognizerFeed | None
    turns: DetectorFeed | None
    untested: Untested
    over_rtf: OverRtf
    contest: Contest


class LabelledTuning(Study[TuneConfig, Work]):
    name = "tuning"
    config_type = TuneConfig

    def __init__(self, settings: Settings[TuneConfig], progress: Progress) -> None:
        super().__init__(settings, progress)
        check_keys(settings)
        config = self.config
        self.sounds = open_sounds(settings)
        weighted = weighted_conditions(settings)
        self.conditions = [each for each, _ in weighted]
        self.weights = np.array([weight for _, weight in weighted])
        self.budgets = Budgets(config.max_latency, config.max_cutoffs)
        self.corpus = _corpus(settings)
        clips = self.corpus.clips
        labelled = [clip for clip in clips if clip.labels]
        self.wants_words = config.wants_words and (not labelled or _are_words_at_stake(config))
        transcribed = [clip for clip in clips if self.wants_words and clip.reference is not None]
        self.candidates = Candidates.of(
            settings, BACKENDS if transcribed or not config.corpus else BACKENDS_FOR_CALLS
        )
        if not (labelled or transcribed):
            problem = f"{self.corpus.name}: {how_to_mark(settings, self.candidates.today)}"
            raise InputError("\n".join([problem, *self.corpus.notes]))

        self.language = self.corpus.language or ENGLISH
        self.split = split_speakers(self.corpus, config.seed)
        self.normalizer = find_normalizer(self.language, config.normalizer)
        self.for_words = halves_of(
            transcribed, self.split, self.conditions, self.sounds, config.seed, self._callers_turns
        )
        self.for_turns = halves_of(
            labelled, self.split, self.conditions, self.sounds, config.seed, self._conversations
        )
        self.notes = (
            as_conversations(self.corpus, config, self.sounds).notes if labelled else self.corpus.notes
        )

    def _callers_turns(self, clips: list[Clip]) -> Sequence[Clip]:
        return by_turns(replace(self.corpus, clips=clips)).clips

    def _conversations(self, clips: list[Clip]) -> Sequence[Clip]:
        return as_conversations(replace(self.corpus, clips=clips), self.config, self.sounds).clips

    def work(self, session: Session) -> Work:
        check_inputs(session, self.for_words.inputs() + self.for_turns.inputs())
        untested = Untested(self._why_no_words(), self._why_no_turns())
        if untested.recognizer and untested.detector:
            problem = f"there is nothing to tune. {untested.recognizer} {untested.detector}"
            raise InputError("\n".join([f"{self.corpus.name}: {problem}", *self.corpus.notes]))
        engines = self.candidates.prepared(
            session,
            [] if untested.recognizer else recognizers_for(self.settings, self.language),
            [] if untested.detector else self.for_turns.inputs(),
        )
        self._forecast(session, engines, untested).announce(self.config.dry_run)
        contest = Contest(session, self.weights, family=1 if untested.recognizer or untested.detector else 2)

        # The recognizer's feed is chosen first, and the rest from what then fits the RTF budget.
        choice, over_rtf = engines.today, OverRtf()
        words = turns = None
        if engines.recognizer:
            feeds, over_rtf.recognizer = self._affordable(engines.recognizer_feeds(), _recognizers_part)
            by_words = WordChoice(contest, engines.recognizer, self.normalizer, self.config.margin / 100)
            backend, words = by_words.choose(self.for_words, [each.recognizer_backend for each in feeds])
            choice = replace(choice, recognizer_backend=backend)
        if not untested.detector:
            feeds, over_rtf.detector = self._affordable(engines.detector_feeds(choice), _detectors_parts)
            by_faults = TurnChoice(contest, engines.listener_for, self.budgets, self.config.turn_gap)
            choice, turns = by_faults.choose(self.for_turns, feeds)
        return Work(session.hardware, engines, choice, words, turns, untested, over_rtf, contest)

    def _why_no_words(self) -> str | None:
        if not self.wants_words:
            return "No recognizer was asked for."
        if not all(any(item.clip.reference for item in half.inputs) for half in self.for_words):
            return "Words need transcripts that are not drafts, for both halves of the speakers."
        return None

    def _why_no_turns(self) -> str | None:
        if not all(half.inputs for half in self.for_turns):
            return "Turns need speech labels that are not drafts, for both halves of the speakers."
        gap = self.config.turn_gap
        if not all(any(timeline(item, gap).timed.any() for item in half.inputs) for half in self.for_turns):
            return (
                "To be timed, a turn needs a second of audio after it. "
                "--compose makes conversations from short clips."
            )
        return None

    def _affordable(
        self, feeds: Sequence[Choice], parts: Callable[[Choice], list[Engine]]
    ) -> tuple[list[Choice], list[str]]:
        """Today's and those that fit the RTF budget, and the ids of the parts that are in none of those."""
        today, *others = feeds
        kept = [today, *(each for each in others if fits(each.engines, self.config.max_rtf))]
        tried = {part for each in kept for part in parts(each)}
        return kept, list(
            dict.fromkeys(part.id for each in others for part in parts(each) if part not in tried)
        )

    def _forecast(self, session: Session, engines: Engines, untested: Untested) -> Forecast:
        forecast = Forecast(session, bounded=engines.today.endpointer.model is None)
        if engines.recognizer:
            feeds, _ = self._affordable(engines.recognizer_feeds(), _recognizers_part)
            count_words(forecast, engines, self.for_words, feeds)
        if not untested.detector:
            feeds, _ = self._affordable(engines.detector_feeds(engines.today), _detectors_parts)
            count_turns(forecast, session, engines, self.for_turns, feeds)
        return forecast

    def summarize(self, work: Work) -> Results:
        config, engines, choice = self.config, work.engines, work.choice
        front_end = choice.file(self.settings.out, self.candidates.folder_of)
        turn_checks = TurnChecks.of(work.turns.written_arm, self.budgets) if work.turns else None
        is_new = choice != engines.today
        notes = [*self.notes, *(engines.networks.notes() if engines.networks else [])]
        truths = [truth_row(item, timeline(item, config.turn_gap)) for item in self.for_turns.inputs()]
        warnings = label_warnings(truths, unlabelled=0)
        tuning = Tuning(
            format_version=FORMAT_VERSION,
            study=self.name,
            hardware=work.hardware,
            versions=header(self.name, work.hardware).versions,
            front_end=front_end.model_dump(),
            today=engines.today.as_today(bool({"today", "framework"} & config.model_fields_set)),
            frameworks=choice.frameworks() if is_new else None,
            adapters=choice.adapters() if is_new else None,
            budgets=choice.checks(config.max_rtf, turn_checks),
            recognizer=work.words,
            detector=work.turns,
            warnings=warnings or None,
            shareable=shareable(warnings),
            untested=work.untested,
            over_rtf=work.over_rtf,
            family=work.contest.family,
            speakers=self.split,
            split_by="speaker" if all(clip.speaker for clip in self.corpus.clips) else "recording",
            failures=work.contest.failures(),
            config=config.recorded(),
            language=self.language,
            normalizer=self.normalizer.name,
            unit=self.normalizer.unit,
            corpus=corpus_record(replace(self.corpus, notes=notes)),
            conditions=self._condition_records(),
            backends=[engine.backend_record() for engine in engines.backends],
            detectors=[engine.timed_record() for engine in engines.detectors],
            recognizers=[engines.recognizer.record()] if engines.recognizer else [],
        )
        tested = tested_on(tuning.corpus, tuning.conditions, {clip.speaker for clip in self.corpus.clips})
        for record in (*tuning.backends, *tuning.detectors, *tuning.recognizers):
            record.training_overlap = overlaps(record.trained_on, tested)
        return Results(
            tuning, tuning, {FRONT_END: front_end.text()}, engines.backends if config.backends else []
        )

    def _condition_records(self) -> list[WeightedCondition]:
        shares = self.weights / self.weights.sum()
        return [
            extended(record, WeightedCondition, weight=round(float(share), 6))
            for record, share in zip(condition_records(self.conditions, self.sounds), shares, strict=True)
        ]


def _are_words_at_stake(config: TuneConfig) -> bool:
    """Beside the turns. A user's calls are long, so there a recognizer runs only for an enhancer that they name."""
    if config.stt or config.device != "cpu":
        return True
    return any(name.lower() != RAW for name in config.backends) if config.backends else config.corpus is None


def _corpus(settings: Settings[TuneConfig]) -> Corpus:
    config = settings.values
    sizes = {} if config.corpus else {"speakers": config.speakers or SPEAKERS, "clips": config.clips or CLIPS}
    return open_corpus(replace(settings, values=config.model_copy(update=sizes)))


def _recognizers_part(feed: Choice) -> list[Engine]:
    return [feed.recognizer_backend]


def _detectors_parts(feed: Choice) -> list[Engine]:
    return [feed.backend, feed.detector]
