"""The only place that knows what older folders lack. Whatever reads a record gets it in today's form."""

from typing import Any

from nulltest.base.backends import RAW
from nulltest.base.languages import ENGLISH
from nulltest.results.masking import engine_alias

Plain = dict[str, Any]

# Keys were added within format 1. A folder from before a key existed meant this by it.
_RUN = {"language": ENGLISH}
_CONDITION = {"speechless": False, "blocked": None}
_BACKEND = {"latencyWithBlockMs": None, "parameters": None, "streamed": True}


def upgraded_run(run: Plain) -> Plain:
    """Of run.json."""
    conditions = [_CONDITION | condition for condition in run["conditions"]]
    backends = [_BACKEND | backend for backend in run["backends"]]
    drafts = {"draftedLabels": True} if any(map(is_drafted, run["corpus"]["labels"])) else {}
    run = _shareable(run.get("mergeWarnings", []), backends) | run
    return _RUN | run | {"corpus": run["corpus"] | drafts, "conditions": conditions, "backends": backends}


def _shareable(sentences: list[str], engines: list[Plain]) -> Plain:
    """For sentences that held nothing of a user's but the ids of these engines."""
    names_a_file = any(engine_alias(engine["id"]) != engine["id"] for engine in engines)
    return {"shareable": {text: text for text in sentences}} if sentences and not names_a_file else {}


def is_drafted(source: str) -> bool:
    """Whether labels were an unchecked draft. A run that used such labels says so only in their source."""
    return "model-labelled" in source and "Audacity" in source


def upgraded_tuning(tuning: Plain) -> Plain:
    """Of tuning.json. The first tuner always advised its endpointer, and timed only the turns that it answered."""
    if frameworks := tuning["frameworks"]:
        frameworks = frameworks | {"pipecat": {"PipelineParams": None} | frameworks["pipecat"]}
        engines = [*tuning["backends"], *tuning["detectors"]]
        frameworks = {
            name: _shareable(own["cannotExpress"], engines) | own for name, own in frameworks.items()
        }
        tuning = tuning | {"frameworks": frameworks}
    vad = tuning["detectors"][0]["id"]
    if "today" not in tuning:
        tuning = tuning | _with_one_detector(tuning, vad)
    if not (feed := tuning["detector"]):
        return tuning
    arms = {
        "choosing": [{"vad": vad, "isTuned": True} | arm for arm in feed["choosing"]],
        "heldOut": [_upgraded_arm(arm, vad) for arm in feed["heldOut"]],
        "untuned": _upgraded_arm(feed["untuned"], vad),
    }
    advice = {"advice": "tuned", "bestTuned": feed["backend"], "againstPreset": None}
    return tuning | {"detector": advice | feed | arms, "budgets": {"unanswered": None} | tuning["budgets"]}


def _with_one_detector(tuning: Plain, vad: str) -> Plain:
    """Those tunings started from a preset on raw audio. Passing the far end is harmless, so their code does."""
    framework = tuning["config"]["framework"]
    preset = "pipecat:vad" if framework == "pipecat" else framework
    engines = {"vad": vad, "backend": RAW, "recognizerBackend": RAW}
    adapters = {"farEnd": True, "vad": None, "preset": None, "bargeInMs": 0, "hasTurnModel": False}
    return {
        "today": {"framework": framework, "preset": preset, **engines, "wasGiven": True},
        "adapters": adapters if tuning["frameworks"] else None,
    }


def _upgraded_arm(arm: Plain, vad: str) -> Plain:
    unknown = {"value": None, "interval": None}
    return {"vad": vad, "waitMs": arm["latencyMs"], "unanswered": unknown, "answeredTurns": None} | arm
