"""The list of what may appear in a private page and in a counts-only baseline.

A shared record is built anew. Numbers are copied, and text only if its field is listed here, or if it was made
as a `Note`. So whatever nobody has thought of is left out, and nothing is ever searched for and struck out.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from nulltest.results.masking import CLIP_KEYS, ENGINE_KEYS, ENGINE_LISTS, engine_alias, engine_label
from nulltest.results.records import is_public_corpus

Record = Mapping[str, Any]
_LEFT_OUT = "{} is left out, as it may quote the calls or name a file."
_SENTENCE_LISTS = {
    "notes": "A note",
    "labels": "The source",
    "warnings": "A warning",
    "mergeWarnings": "A warning",
    "cannotExpress": "A part",
}
OWN_CORPUS, OWN_SOUNDS, OWN_DATA = "private recordings", "private sounds", "the private data"

# Parts of a run's record or summary that hold only what nulltest wrote itself.
_OUR_PARTS = (
    *("formatVersion", "study", "created", "hardware", "versions", "language", "normalizer", "unit", "seed"),
    *("margin", "clusteredBy", "splitBy", "families", "family", "suite", "recipe", "experiment", "rows"),
    *("channels", "untested", "masked", "loopsByCounts"),
)
# Parts that hold figures. Their text is checked value by value.
_FIGURE_PARTS = (
    *("totals", "findings", "fault"),
    *("baseline", "against", "sequential", "failures"),
    *("pooled", "cells", "groups", "splitVerdicts", "predictors", "results", "comparisons", "gate"),
    *("pipelines", "sweep", "budgets", "recognizer", "detector", "overRtf", "today", "adapters", "marked"),
)
# Among figures, the keys whose values are words of ours.
_OUR_KEYS = (
    *("status", "verdict", "verdicts", "cause", "clusteredBy", "measure", "pipeline", "misses", "preset"),
    *("advice", "style", "snr", "via", "mode", "turn_detection", "framework"),
)
# What an engine says of itself, for the report. Its id and label appear too, unless they name a file.
_ENGINE_TEXT = (
    *("status", "license", "trainedOn", "weightsSha256", "packages", "key", "hardware", "rtfMeasured"),
    *("servedModels", "revision"),
)
_CONFIG_TEXT = ("normalizer", "device", "suite", "framework")
_NAMED_ENGINES = {"backends": "backends", "vad": "detectors", "endpointers": "endpointers"}
# Of a row, beside its numbers, its clip's stand-ins and its engines. The lists hold times and hashes.
_ROW_PARTS = (
    *("condition", "pipeline", "status", "normalizer", "inputSha256", "draws", "control"),
    *("latenciesMs", "onsetDelaysMs", "finalsMs", "turns", "agent", "scored"),
)
_NOISE_FAMILIES = ("babble", "city", "domestic", "nature", "office", "public", "ssn", "street", "transport")
_DATA_SETS = ("LibriSpeech", "ESC-50", "the Aachen rooms", "VoiceBank-DEMAND", OWN_DATA)


def shared(record: Record) -> dict[str, Any]:
    """What may appear of a study's summary, or of its run.json."""
    return _Copier(record).whole(record)


def shared_rows(run: Record, rows: Iterable[Record]) -> list[dict[str, Any]]:
    """What may appear of rows that have been masked."""
    copier = _Copier(run)

    def copied(row: Record) -> dict[str, Any]:
        kept = {key: row[key] for key in (*CLIP_KEYS, *ENGINE_KEYS, *_ROW_PARTS) if key in row} | _numbers(
            row
        )
        # Text becomes empty and not null, as null means that there never was any.
        kept |= {key: "" for key in ("reference", "hypothesis") if row.get(key) is not None}
        kept |= copier.checked(row, ("reason",))
        if "detectors" in row:
            kept["detectors"] = {
                name: _numbers(found) | copier.checked(found, ("reason",))
                for name, found in row["detectors"].items()
            }
        return kept

    return list(map(copied, rows))


def _only(record: Record, keys: Sequence[str]) -> dict[str, Any]:
    return {key: record[key] for key in keys if key in record}


def _numbers(record: Record) -> dict[str, Any]:
    return {key: value for key, value in record.items() if value is None or isinstance(value, int | float)}


def _sentences(record: Record) -> dict[str, Any]:
    """Its lists of sentences, in the forms that it stores for sharing. The result can be shared again."""
    forms = record.get("shareable") or {}
    kept = {
        key: list(dict.fromkeys(forms.get(text, _LEFT_OUT.format(kind)) for text in record[key]))
        for key, kind in _SENTENCE_LISTS.items()
        if key in record
    }
    return kept | {"shareable": {form: form for texts in kept.values() for form in texts}}


class _Copier:
    def __init__(self, record: Record) -> None:
        self._numbered: dict[tuple[str, str], dict[str, int]] = defaultdict(dict)
        ids = [engine["id"] for kind in ENGINE_LISTS for engine in record.get(kind, [])]
        self._engines = {name: engine_alias(name) for name in ids}
        self._names = {each["name"]: each["name"] for each in record["conditions"]} | self._engines

    def whole(self, record: Record) -> dict[str, Any]:
        kept = _only(record, _OUR_PARTS) | self.checked(record, _FIGURE_PARTS) | _sentences(record)
        kept["corpus"] = self._corpus(record["corpus"])
        kept["conditions"] = list(map(self._condition, record["conditions"]))
        for kind in (kind for kind in ENGINE_LISTS if kind in record):
            kept[kind] = list(map(self._engine, record[kind]))
        if record.get("withoutText"):
            kept["withoutText"] = _sentences(record["withoutText"])
        if "frameworks" in record:
            each = (record["frameworks"] or {}).items()
            kept["frameworks"] = {name: self._figures(own) | _sentences(own) for name, own in each} or None
        if "noises" in record:
            kept["noises"] = list(map(self._noise, record["noises"]))
        if "frontEnd" in record:  # It may name the user's files.
            kept |= {"frontEnd": {}, "speakers": {"choosing": [], "heldOut": []}}
        if "disagreement" in record:
            found = record["disagreement"]
            totals = ("stt", "untranscribedClips", "backends")
            kept["disagreement"] = found and self.checked(found, totals) | {"clips": []}
        if "config" in record:
            config = record["config"]
            kept["config"] = _numbers(config) | _only(config, _CONFIG_TEXT)
            # The gate asks only whether engines of a kind were named.
            for key, kind in _NAMED_ENGINES.items():
                if config.get(key):
                    kept["config"][key] = [engine["id"] for engine in kept.get(kind, [])]
        return kept

    def checked(self, record: Record, keys: Sequence[str]) -> dict[str, Any]:
        return {key: self._figures(record[key], key) for key in keys if key in record}

    def _figures(self, value: Any, key: str = "") -> Any:
        if isinstance(value, Mapping):
            # A mapping from names, such as the verdict of each recognizer, is all of one kind.
            kept = {
                self._names.get(name, name): self._figures(item, key if key == "verdicts" else name)
                for name, item in value.items()
            }
            return kept | (self._group(value) if isinstance(value.get("column"), str) else {})
        if isinstance(value, list | tuple):
            items = [self._figures(item, key) for item in value]
            return list(dict.fromkeys(items)) if key == "reasons" else items
        if not isinstance(value, str) or key in _OUR_KEYS:
            return value
        if key == "family":
            return self._family(value)
        if key == "data":
            return value if value in _DATA_SETS else OWN_DATA
        return self._names.get(value) or _LEFT_OUT.format("The reason")

    def _number(self, kind: str, name: str, within: str = "") -> int:
        known = self._numbered[kind, within]
        return known.setdefault(name, len(known) + 1)

    def _group(self, cell: Record) -> dict[str, str]:
        column = cell["column"]
        return {
            "column": column if column == "speaker" else f"column {self._number('column', column)}",
            "value": f"no. {self._number('value', cell['value'], column)}",
        }

    def _family(self, name: str) -> str:
        return name if name in _NOISE_FAMILIES else f"noise {self._number('family', name)}"

    def _corpus(self, corpus: Record) -> dict[str, Any]:
        kept = _numbers(corpus) | _only(corpus, ("sha256",))
        if not is_public_corpus(corpus["license"]):
            return kept | _sentences(corpus) | {"name": OWN_CORPUS}
        # Even its notes may name a file of --labels.
        forms = {text: text for text in (*corpus["labels"], *corpus["notes"])} | corpus.get("shareable", {})
        return kept | _sentences({**corpus, "shareable": forms}) | _only(corpus, ("name", "license"))

    def _condition(self, condition: Record) -> dict[str, Any]:
        """Its steps hold numbers and words of ours."""
        return (
            _numbers(condition)
            | _only(condition, ("name", "steps"))
            | self.checked(condition, ("blocked",))
            | {"description": None, "sounds": list(map(_sound, condition["sounds"]))}
        )

    def _noise(self, noise: Record) -> dict[str, Any]:
        named = {"name": self._family(noise["name"]), "sounds": list(map(_sound, noise["sounds"]))}
        return _numbers(noise) | _only(noise, ("kind",)) | named

    def _engine(self, engine: Record) -> dict[str, Any]:
        """In the matrix's summary, a backend's record has its figures too."""
        alias = self._engines[engine["id"]]
        described = ("id", "name", "label", "caveat", "settings", *_ENGINE_TEXT)
        kept = (
            _numbers(engine)
            | _only(engine, _ENGINE_TEXT)
            | self.checked(engine, ("reason", "trainingOverlap"))
        )
        if "wer" in engine:
            kept |= self.checked(engine, [key for key in engine if key not in described])
        kept |= {"id": alias, "name": alias, "label": engine_label(engine["id"], engine["label"])}
        kept["settings"] = engine["settings"] if engine["settings"].keys() <= {"sha256"} else {}
        if engine.get("caveat"):
            # An engine that could not be timed has its error in its caveat.
            needed_timing = "rtf" in engine and engine.get("streamed", True) and engine["status"] != "blocked"
            is_safe = not needed_timing or engine["rtf"] is not None
            kept["caveat"] = engine["caveat"] if is_safe else _LEFT_OUT.format("The caveat")
        return kept


def _sound(sound: Record) -> dict[str, Any]:
    """Only built-in sounds have a licence."""
    return _only(sound, ("license", "sha256")) | {"name": sound["name"] if sound["license"] else OWN_SOUNDS}
