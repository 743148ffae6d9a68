"""Whether two runs are of one test, and what else differs between them."""

from collections.abc import Iterator, Sequence
from operator import attrgetter
from typing import NoReturn

from nulltest.base.errors import InputError
from nulltest.base.languages import primary
from nulltest.results.gate.partners import ArmPair, Pairing
from nulltest.results.gate.records import Arm, ChangedEngine
from nulltest.results.gate.sides import Engine, Side
from nulltest.results.masking import drawn
from nulltest.results.matrix.draws import check_drawn_alike
from nulltest.results.paired import Place
from nulltest.results.records import EngineRecord
from nulltest.results.turns.rows import TruthRow, TurnRow
from nulltest.results.word_errors import WordRow

_RECORD_AGAIN = "record the baseline again from its own commit, with this release of nulltest"
_SOUNDS = "noise, voices and rooms"
_OPTIONS = {
    "corpus": "--corpus, --speakers, --clips, --channel, --labels",
    "seed": "--seed",
    "conditions": "--condition",
    _SOUNDS: "--noise, --rir",
    "language": "--language",
}


def check_alike(old: Side, new: Side) -> None:
    """Another recognizer or detector is a change to judge, and so is no reason to refuse."""
    check_drawn_alike(old.path, old.run, new.path, new.run)
    blocked = _blocked_conditions(old, new)
    ours, theirs = _test_of(old, blocked), _test_of(new, blocked)
    differing = [part for part in ours if ours[part] != theirs[part]]
    # Other conditions draw on other sounds, and may draw other clips, which is no second difference.
    if "conditions" in differing:
        following = (_SOUNDS, "corpus") if _are_spread(old, new) else (_SOUNDS,)
        differing = [part for part in differing if part not in following]
    if differing:
        options = ", ".join(_OPTIONS[part] for part in differing)
        _refuse(old, new, ", ".join(differing), f"Run both on the same files, with the same {options}")
    if old.inputs and new.inputs:
        _check_inputs(old, new, blocked)
    before, after = _replies(old), _replies(new)
    if any(before[place] != after[place] for place in before.keys() & after.keys()):
        remedy = f"Two releases counted them in different ways, so {_RECORD_AGAIN}"
        _refuse(old, new, "counts of the agent's replies", remedy)
    if old.run.normalizer != new.run.normalizer and _has_words(old) and _has_words(new):
        _refuse(old, new, "normalizer", _how_to_score_alike(old, new))


def check_rows_alike(old: Side, new: Side, pairs: Sequence[ArmPair]) -> None:
    blocked = _blocked_conditions(old, new)
    for arms in pairs:
        before = {row.place: row for row in old.arms[arms.old] if row.condition not in blocked}
        after = {row.place: row for row in new.arms[arms.new] if row.condition not in blocked}
        if before.keys() != after.keys():
            _refuse(old, new, f"clips for {arms.old.backend}", "Run both again")
        for place, row in before.items():
            scored = [one for one in (row, after[place]) if isinstance(one, WordRow) and one.is_scored()]
            if len({one.words() for one in scored}) > 1:
                same = "the same --wer-turns" if arms.old.pipeline else "one release"
                _refuse(old, new, "reference words", f"Run both with {same}")


def cautions(old: Side, new: Side, pairs: Sequence[ArmPair]) -> Iterator[str]:
    """These are posted with the verdict, so they hold no name or path of the user's."""
    if old.path.samefile(new.path):
        yield "Both sides are the same folder."
    for before, after in dict.fromkeys((_machine(old, arms.old), _machine(new, arms.new)) for arms in pairs):
        if before != after:
            yield (
                "The hardware differs, which alone can change transcripts and scores: "
                f"{before} then, and {after} now."
            )
    shared = old.inputs.keys() & new.inputs.keys()
    if other := sum(old.inputs[place].input_sha256 != new.inputs[place].input_sha256 for place in shared):
        yield (
            f"The degraded audio is not the same bit for bit in {other:,} of {len(shared):,} inputs. "
            "Another CPU, or another release of a codec or resampler, does that."
        )
    if any(not old.backends[arms.old.backend].streamed for arms in pairs if arms.old.stt is None):
        yield "A backend of the baseline was processed elsewhere, so its latencies lack its own delay."


def changed_engines(old: Side, new: Side, pairing: Pairing) -> Iterator[ChangedEngine]:
    """What run.json shows to be new about an engine that kept its name."""
    for key, engine in old.engines.items():
        other = new.engines.get(key)
        if other is None or key in pairing.renamed or key in pairing.ignored:
            continue
        before, after = _parts(engine), _parts(other)
        parts = [part for part in before if before[part] != after[part]]
        if parts and engine.status == other.status == "ok":
            yield ChangedEngine(*key, parts)


def _parts(engine: Engine) -> dict[str, object]:
    if isinstance(engine, EngineRecord):
        return {"weights": engine.weights_sha256, "settings": engine.settings, "packages": engine.packages}
    return {"settings": engine.settings}


def _are_spread(*sides: Side) -> bool:
    return all(side.run.corpus.clips_a_condition for side in sides)


def _blocked_conditions(*sides: Side) -> set[str]:
    return {condition.name for side in sides for condition in side.run.conditions if condition.blocked}


def _test_of(side: Side, blocked: set[str]) -> dict[str, object]:
    """A blocked condition fails the gate. It does not make the run another test."""
    conditions = sorted(side.run.conditions, key=attrgetter("name"))
    return {
        "corpus": side.run.corpus.sha256,
        "seed": side.run.options.seed,
        "conditions": [(condition.name, condition.steps) for condition in conditions],
        _SOUNDS: [[sound.sha256 for sound in one.sounds] for one in conditions if one.name not in blocked],
        "language": primary(side.run.language),
    }


def _check_inputs(old: Side, new: Side, blocked: set[str]) -> None:
    before = {place: row for place, row in old.inputs.items() if row.condition not in blocked}
    after = {place: row for place, row in new.inputs.items() if row.condition not in blocked}
    if before.keys() != after.keys():
        _refuse(old, new, "clips", "Run both on the same files")
    truth = attrgetter("turns", "agent", "scored")
    if any(isinstance(row, TruthRow) and truth(row) != truth(after[place]) for place, row in before.items()):
        _refuse(old, new, "true turns", "Run both with the same --turn-gap, --agent-channel and --labels")
    if any(drawn(row.draws) != drawn(after[place].draws) for place, row in before.items()):
        remedy = "Run both with one release and the same --agent-channel"
        _refuse(old, new, "draws of noise and rooms", remedy)


def _replies(side: Side) -> dict[Place, tuple[int, float]]:
    """Their number and their time follow from the true turns alone, so every arm has the same."""
    return {
        row.place: (row.scores.replies, row.scores.agent_seconds)
        for rows in side.arms.values()
        for row in rows
        if isinstance(row, TurnRow) and row.scores is not None
    }


def _has_words(side: Side) -> bool:
    return any(arm.stt for arm in side.arms)


def _how_to_score_alike(old: Side, new: Side) -> str:
    """A baseline may have no transcripts to score again, so it is the new run that has to give way."""
    before, after = _as_option(old.run.normalizer), _as_option(new.run.normalizer)
    return (
        f"Words were counted by {before} in {old.path}, and by {after} in {new.path}. "
        f"To keep this baseline, repeat the new run with `--normalizer {before}`. "
        f"To move to {after}, {_RECORD_AGAIN}"
    )


def _as_option(normalizer: str) -> str:
    """A stored name may add a language or a version, as general-1:de and whisper-basic-0.1.15 do."""
    return "whisper" if normalizer.startswith("whisper") else normalizer.partition(":")[0]


def _machine(side: Side, arm: Arm) -> str:
    """A backend of a merged folder has its own."""
    hardware = side.backends[arm.backend].hardware or side.run.hardware
    device = side.run.options.device
    return hardware if device == "cpu" else f"{hardware} with {device}"


def _refuse(old: Side, new: Side, parts: str, remedy: str) -> NoReturn:
    raise InputError(
        f"{old.path} and {new.path} are not runs of one test: they differ in their {parts}. {remedy}."
    )
