"""The tuner on calls with no labels: it chooses among a diagnosis's set-ups, by a listener's marks."""

import shlex
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

from nulltest.base.backends import RAW
from nulltest.base.errors import InputError
from nulltest.base.languages import ENGLISH
from nulltest.base.options import flag
from nulltest.base.progress import Progress
from nulltest.engines.endpointers.rates import SILERO
from nulltest.engines.endpointers.settings import PRESETS
from nulltest.engines.mixing import split_share
from nulltest.engines.registry import built_ins
from nulltest.engines.spec import EngineSpec
from nulltest.results.diagnosis.marks import read_marks
from nulltest.results.diagnosis.records import Marks, Setup
from nulltest.results.diagnosis.summary import DiagnosisSummary
from nulltest.results.folder import FRONT_END
from nulltest.results.plain import extended
from nulltest.results.tune.marked import choose_by_marks
from nulltest.results.tune.summary import OverRtf, Split, Tuning, Untested, WeightedCondition
from nulltest.run.session import Session
from nulltest.run.silero_networks import Networks
from nulltest.scoring.text import find_normalizer
from nulltest.studies.config import CallsConfig, Settings
from nulltest.studies.diagnosis.arguments import arguments_of
from nulltest.studies.diagnosis.study import ENDPOINTER, DiagnosisStudy, Examined
from nulltest.studies.flow import Results, Study
from nulltest.studies.records import header
from nulltest.studies.tune.candidates import check_live, fits
from nulltest.studies.tune.config import TuneConfig, check_keys
from nulltest.studies.tune.front_end import Choice
from nulltest.studies.tune.today import Deployed, framework_of, preset_of, read_today

_CALLS = ("corpus", "channel", "agent_channel", "language", "speakers", "clips", "seed", "conditions")


class MarkedTuning(Study[TuneConfig, Examined]):
    name = "tuning"
    config_type = TuneConfig

    def __init__(self, settings: Settings[TuneConfig], progress: Progress) -> None:
        super().__init__(settings, progress)
        check_keys(settings)
        path = settings.path("marks")
        assert path
        as_marked = _as_marked(settings, path, read_marks(path))
        # A private diagnosis cuts no excerpts.
        self.diagnosis = DiagnosisStudy(_for_diagnosis(settings, **as_marked, private=True), progress)
        for spec in self.diagnosis.named.backends:
            check_live(spec, settings.where(("backends",)))
        self.is_today_given = bool({"today", "framework"} & self.config.model_fields_set)
        if self.is_today_given:
            self._check_today(path, read_today(settings))

    def _check_today(self, path: Path, today: Deployed) -> None:
        named, parts = self.diagnosis.named, today.parts
        endpointer = named.endpointers[0][0]
        if self.config.today:
            marked = RAW, RAW, named.detectors[0].name, endpointer.behaviour()
            feeds = parts.recognizer_backend.name, parts.detector_backend.name
            is_same = marked == (*feeds, parts.vad.name, today.endpointer.behaviour())
        else:
            is_same = framework_of(endpointer) == self.config.framework
        if not is_same:
            option = self.settings.where(("today" if self.config.today else "framework",))
            raise InputError(
                f"{option}: is not what {path} was marked against, which is {named.detectors[0].name} with the "
                f"endpointer {endpointer.id}. Leave it out, and you get code for both frameworks. "
                f"Or diagnose your own set-up, and mark its page:\n  {_diagnosing(self.settings, today)}"
            )

    def work(self, session: Session) -> Examined:
        return self.diagnosis.work(session)

    def summarize(self, work: Examined) -> Results:
        config, diagnosed = self.config, self.diagnosis.summarize(work)
        diagnosis = diagnosed.summary
        assert isinstance(diagnosis, DiagnosisSummary)
        if not diagnosis.comparisons:
            raise InputError(
                f"{config.marks}: these calls have only one set-up, so there is nothing to choose."
            )
        setups = [_choice(work, setup) for setup in work.setups]
        allowed = [place for place, each in enumerate(setups) if place and fits(each.engines, config.max_rtf)]
        marked = choose_by_marks(diagnosis, allowed)
        choice, is_new = setups[marked.written], marked.advice == "tuned"
        front_end = choice.file(self.settings.out, self._folder_of)
        slow = [
            (each.detector if each.backend.is_raw else each.backend).id
            for place, each in enumerate(setups)
            if place and place not in allowed
        ]
        language = work.corpus.language or ENGLISH
        normalizer = find_normalizer(language, config.normalizer)
        tuning = Tuning(
            format_version=diagnosis.format_version,
            study=self.name,
            hardware=diagnosis.hardware,
            versions=header(self.name, diagnosis.hardware).versions,
            front_end=front_end.model_dump(),
            today=setups[0].as_today(self.is_today_given),
            frameworks=choice.frameworks() if is_new else None,
            adapters=choice.adapters() if is_new else None,
            budgets=choice.checks(config.max_rtf),
            recognizer=None,
            detector=None,
            marked=marked,
            untested=Untested("Marks say nothing about words."),
            over_rtf=OverRtf(None, list(dict.fromkeys(slow))),
            family=len(diagnosis.comparisons),
            speakers=Split([], sorted({call.row.talker for call in work.calls})),
            split_by=diagnosis.clustered_by,
            failures=diagnosis.failures,
            config=config.recorded() | {"seed": diagnosis.seed},
            language=language,
            normalizer=normalizer.name,
            unit=normalizer.unit,
            corpus=diagnosis.corpus,
            conditions=[extended(each, WeightedCondition, weight=1.0) for each in diagnosis.conditions],
            backends=diagnosis.backends,
            detectors=diagnosis.detectors,
            endpointers=diagnosis.endpointers,
            recognizers=[],
        )
        return Results(tuning, tuning, {FRONT_END: front_end.text()}, diagnosed.needed)

    def _folder_of(self, spec: EngineSpec) -> Path:
        if spec.kind != "turn model":
            return self.settings.folder("backends" if spec.kind == "backend" else "vad")
        pairs = zip(self.diagnosis.config.endpointers or [], self.diagnosis.named.endpointers, strict=False)
        name = next(name for name, (_, model) in pairs if model and model.name == spec.name)
        return (self.settings.folder("endpointers") / name).parent


def _choice(work: Examined, setup: Setup) -> Choice:
    lineup, inputs = work.lineup, [call.item for call in work.calls]
    backend = next(each for each in lineup.backends if each.id == setup.backend)
    detector = next(each for each in lineup.detectors if each.id == setup.vad)
    endpointer = next(each for each in lineup.endpointers if each.settings.id == setup.endpointer)
    networks = Networks.prepared(work.session, inputs, [detector], [endpointer.settings], retime=False)
    ran = {networks.detector_for(item, detector, endpointer.settings) for item in inputs}
    return Choice(lineup.backends[0], backend, detector, ran.pop() if len(ran) == 1 else detector, endpointer)


def _as_marked(settings: Settings[TuneConfig], path: Path, marks: Marks) -> dict[str, Any]:
    """The seed and the set-ups that the options leave out. Only built-in ones are taken from the file."""
    config = settings.values
    found: dict[str, Any] = {} if "seed" in config.model_fields_set else {"seed": marks.seed}
    parts: dict[str, tuple[Sequence[str], Collection[str]]] = {
        "backends": ([each.backend for each in marks.setups], built_ins("backend")),
        "vad": ([each.vad for each in marks.setups], built_ins("detector")),
        "endpointers": ([each.endpointer for each in marks.setups], PRESETS),
    }
    for key, (ids, known) in parts.items():
        if getattr(config, key) or not ids:
            continue
        if own := [name for name in ids if split_share(name)[0] not in known]:
            raise InputError(
                f"{path}: was marked with '{own[0][:60]}'. Give the same {flag((key,))} as when you marked."
            )
        found[key] = list(dict.fromkeys(ids))
    return found


def _for_diagnosis(settings: Settings[TuneConfig], **changes: Any) -> Settings[CallsConfig]:
    config = settings.values
    given = {key: getattr(config, key) for key in config.model_fields_set if key in CallsConfig.model_fields}
    return Settings(CallsConfig().model_copy(update=given | changes), settings.file, settings.from_file)


def _diagnosing(settings: Settings[TuneConfig], today: Deployed) -> str:
    """The command that diagnoses today's set-up on these calls."""
    given = arguments_of(_for_diagnosis(settings))
    words = [word for key in _CALLS for word in given.get(key, [])]
    if today.parts.vad.name != SILERO:
        words += [
            "--vad",
            today.parts.vad.name,
            "--vad",
            SILERO if today.parts.vad.name == "caller" else "caller",
        ]
    own = (
        "YOUR-ENDPOINTER.yaml"
        if today.is_front_end
        else str(settings.folder("today") / str(settings.values.today))
    )
    if (endpointer := preset_of(today.endpointer) or own) != ENDPOINTER:
        words += ["--endpointer", endpointer]
    return shlex.join(["nulltest", "turns", *words])


def how_to_mark(settings: Settings[TuneConfig], today: Deployed) -> str:
    return (
        "these calls have no speech labels, so nothing says who is right. Diagnose them with the command below, "
        "mark a few dozen moments by ear on its page, and then add --marks marks.json to this command.\n"
        f"  {_diagnosing(settings, today)}"
    )
