"""What could not be compared. Each such gap fails the gate, unless nobody asked for that engine."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from nulltest.results.gate.partners import Pairing
from nulltest.results.gate.records import EngineKey, Gap, SideName, Unpaired
from nulltest.results.gate.sides import ArmRow, Side
from nulltest.results.matrix.records import MatrixRow


def gaps(old: Side, new: Side, pairing: Pairing) -> list[Gap]:
    return [
        *_engines(old, new, pairing),
        *_arms(old, new, pairing),
        *_unknown_delays(old, new, pairing),
        *_within("candidate", new, pairing),
        *_within("baseline", old, pairing),
    ]


def unpaired(old: Side, new: Side, pairing: Pairing) -> list[Unpaired]:
    why = dict.fromkeys(sorted(pairing.ignored), "ignored")
    for key, engine in old.engines.items():
        if engine.status == "blocked":
            why.setdefault(key, "blocked in the baseline")
    partners = {pairing.partner(key) for key, engine in old.engines.items() if engine.status != "blocked"}
    for key in new.engines:
        if key not in partners:
            why.setdefault(key, "no partner")
    return [Unpaired(*key, reason) for key, reason in why.items()]


def _engines(old: Side, new: Side, pairing: Pairing) -> Iterator[Gap]:
    expected = set()
    for key, engine in old.engines.items():
        if key in pairing.ignored:
            continue
        if engine.status != "ok" and (engine.status == "failed" or _was_named(key, old)):
            yield Gap(engine.status, "baseline", *key, engine.reason, 0)
        if engine.status != "blocked":
            partner = pairing.partner(key)
            expected.add(partner)
            if partner not in new.engines:
                yield Gap("missing", "candidate", *key, None, 0)
    for key, engine in new.engines.items():
        is_needed = engine.status == "failed" or key in expected or _was_named(key, new)
        if engine.status != "ok" and is_needed and key not in pairing.ignored:
            yield Gap(engine.status, "candidate", *key, engine.reason, 0)


def _was_named(engine: EngineKey, side: Side) -> bool:
    """A recognizer is needed even if it is the default one."""
    options = side.run.options
    named = {"backend": options.backends, "vad": options.vad, "endpointer": options.endpointers}
    return engine.kind == "stt" or bool(named[engine.kind])


def _arms(old: Side, new: Side, pairing: Pairing) -> Iterator[Gap]:
    """Arms that the candidate lacks although each of their engines ran."""
    ran = _ran(new)
    first_detector = next((arm.vad for arm in old.arms), None)
    lacking = {
        (arm.backend, arm.pipeline is not None): arm
        for arm in pairing.kept(old.arms)
        for partner in pairing.partners(arm)
        if partner not in new.arms and ran.issuperset(partner.engines())
        # Behind an enhancer, only the first detector is transcribed.
        if arm.vad == first_detector or partner.pipeline not in ("enhanced", "split")
    }
    for (backend, is_pipeline), arm in lacking.items():
        reason = (
            f"The baseline's were transcribed behind {arm.vad} and {arm.endpointer}. "
            "Name that detector and endpointer first, or pair them with the first ones."
        )
        yield Gap("no rows", "candidate", "backend", backend, reason if is_pipeline else None, 0)


def _unknown_delays(old: Side, new: Side, pairing: Pairing) -> Iterator[Gap]:
    """Audio that was processed elsewhere lacks its enhancer's delay, so it would seem to cost no latency."""
    elsewhere = {backend.id for backend in new.run.backends if not backend.streamed}
    for name in dict.fromkeys(arm.backend for arm in pairing.kept(old.arms) if arm.stt is None):
        partner = pairing.partner(EngineKey("backend", name))
        if old.backends[name].streamed and partner.id in elsewhere:
            yield Gap("not streamed", "candidate", *partner, None, 0)


def _within(name: SideName, side: Side, pairing: Pairing) -> Iterator[Gap]:
    """One run's blocked conditions and failed clips. Where a whole engine failed, the engine is the gap."""
    for condition in side.run.conditions:
        if condition.blocked:
            yield Gap("blocked", name, "condition", condition.name, condition.blocked, 0)
    ran = _ran(side)
    reasons: dict[str, Counter[str]] = defaultdict(Counter)
    for arm in pairing.kept(side.arms):
        if ran.issuperset(arm.engines()):
            for reason in filter(None, map(_why_failed, side.arms[arm])):
                reasons[arm.backend][reason] += 1
    for backend, counts in reasons.items():
        yield Gap("failed clips", name, "backend", backend, counts.most_common(1)[0][0], counts.total())


def _ran(side: Side) -> set[EngineKey]:
    return {key for key, engine in side.engines.items() if engine.status == "ok"}


def _why_failed(row: ArmRow) -> str | None:
    if row.status != "ok":
        return row.reason or row.status
    detectors = row.detectors.values() if isinstance(row, MatrixRow) else ()
    return next((detected.reason for detected in detectors if detected.reason), None)
