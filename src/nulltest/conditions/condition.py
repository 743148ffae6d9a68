"""A named chain of steps: read from a preset or a user's YAML, and applied to a clip."""

import functools
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from nulltest.base.errors import InputError, Unavailable, suggestion
from nulltest.base.hashes import generator
from nulltest.base.yamlfile import Place, Strict, plain_key, read_yaml, validate
from nulltest.conditions.signal import Context, Signal, Step
from nulltest.conditions.speech import callers_speech, level_while
from nulltest.conditions.steps import STEPS
from nulltest.conditions.steps.caller import CallerDrops, SecondCaller
from nulltest.conditions.steps.level import NoSpeech
from nulltest.data.corpus import Clip
from nulltest.data.sounds import Collection, Sounds

PRESETS = Path(__file__).with_name("presets")
STANDARD = (
    "clean",
    *(f"noise_snr{snr}" for snr in (20, 10, 5, 0, -5)),
    "babble_snr5",
    "competing_snr5",
    "competing_snr0",
    "reverb",
    "reverb_snr10",
    "telephony",
    *(f"telephony_{kind}" for kind in ("snr10", "alaw", "g722", "opus12k", "loss3", "loss10")),
)


@dataclass(frozen=True)
class Condition:
    name: str
    description: str
    steps: tuple[tuple[str, Step], ...]

    @property
    def groups(self) -> dict[str, str]:
        return {"condition": self.name}

    def definition(self) -> list[dict[str, Any]]:
        """The steps as YAML gives them, with defaults filled in."""
        return [{kind: step.model_dump(mode="json")} for kind, step in self.steps]

    @property
    def is_speechless(self) -> bool:
        return any(isinstance(step, NoSpeech) for _, step in self.steps)

    @property
    def replaces_speech(self) -> bool:
        """If so, the recording is not what a perfect enhancer would give back."""
        return any(isinstance(step, NoSpeech | CallerDrops | SecondCaller) for _, step in self.steps)

    @property
    def finds_speech(self) -> bool:
        return any(step.finds_speech for _, step in self.steps)

    @functools.cached_property
    def outside_code(self) -> list[object]:
        return [code for _, step in self.steps if (code := step.outside_code())]

    @property
    def blocked(self) -> str | None:
        """Why it cannot run on this machine, and the remedy."""
        try:
            _ = self.outside_code
        except Unavailable as error:
            return str(error)
        return None

    def collections(self, sounds: Sounds) -> list[Collection]:
        kinds = dict.fromkeys(kind for _, step in self.steps for kind in step.draws_from)
        return [getattr(sounds, kind) for kind in kinds]

    def staged(self, clip: Clip) -> Clip:
        for _, step in self.steps:
            clip = step.staged(clip)
        return clip

    def apply(self, clip: Clip, sounds: Sounds, seed: int) -> Signal:
        """A step's draws depend on the seed, the clip and the step's kind, so a clip meets the same
        noise at every SNR, and no other clip, step or condition has any effect on them."""
        clip = self.staged(clip)
        signal = Signal(clip.load(), far_end=clip.far_end(), ignores_offset=clip.source.ignores_offset)
        rate, length = signal.audio.rate, len(signal.audio)
        speech = callers_speech(clip, signal.audio) if self.finds_speech else ()
        seen: Counter[str] = Counter()
        for kind, step in self.steps:
            rng = generator(seed, clip.id, kind, seen[kind])
            seen[kind] += 1
            if step.finds_speech and signal.speech_level is None:
                signal = replace(signal, speech_level=level_while(speech, signal.audible()))
            signal = step.apply(signal, Context(clip, rate, length, sounds, rng, speech)).unclipped()
        return signal


class ConditionEntry(Strict):
    name: str | None = None
    description: str = ""
    steps: list[Any]


@functools.cache
def preset_names() -> list[str]:
    return [*STANDARD, *sorted({path.stem for path in PRESETS.glob("*.yaml")} - set(STANDARD))]


def find_condition(name: str) -> Condition:
    """A preset by its name, or a YAML file by its path."""
    if name.lower().endswith((".yaml", ".yml")):
        path = Path(name)
    elif name.lower() in preset_names():
        path = PRESETS / f"{name.lower()}.yaml"
    else:
        hint = suggestion(name, preset_names())
        raise InputError(f"Unknown condition '{name}'. {hint} `nulltest conditions` lists them.")
    file = read_yaml(path)
    return parse_condition(file.data, file.where, path.stem)


def parse_condition(data: Any, where: Callable[[Place], str], default_name: str | None = None) -> Condition:
    entry = validate(ConditionEntry, data, where)
    name = entry.name or default_name
    if not name:
        raise InputError(f"{where(('name',))}: is required. Give the condition a name.")

    def parse_step(index: int, item: Any) -> tuple[str, Step]:
        if isinstance(item, str):
            item = {item: None}
        if not isinstance(item, dict) or len(item) != 1:
            raise InputError(f"{where(('steps', index))}: write a step as in '- noise: {{snr_db: 5}}'.")
        ((key, settings),) = item.items()
        here = ("steps", index, str(key))
        if plain_key(key) not in STEPS:
            raise InputError(f"{where(here)}: unknown step. {suggestion(str(key), STEPS)}")
        model = STEPS[plain_key(key)]
        step = validate(model, {} if settings is None else settings, lambda place: where((*here, *place)))
        return plain_key(key), step

    return Condition(name, entry.description, tuple(parse_step(*pair) for pair in enumerate(entry.steps)))
