"""What the timeline calls each kind of moment, in the order of its menu."""

from typing import Literal, TypeAlias

import msgspec

from nulltest.results.timelines.records import TIMED_KINDS, MomentKind

Tone: TypeAlias = Literal["fault", "suspect", "plain"]
TONES: dict[Tone, str] = {
    "fault": "a fault, by the labels",
    "suspect": "may be a fault: listen",
    "plain": "no fault in itself",
}


class Wording(msgspec.Struct, rename="camel", frozen=True):
    word: str  # On its flag.
    title: str  # Of a list of them.
    tone: Tone
    about: str
    is_always_marked: bool = True  # Else only when its figure is chosen, as it is common or repeats another.
    may_be_brief: bool = False  # Whether the same sound can be a brief one, which it then shows as.


def _missed(title: str) -> Wording:
    return Wording("Missed", title, "fault", "The caller spoke, and no turn opened.", may_be_brief=True)


def _on_request(word: str, title: str, tone: Tone, about: str) -> Wording:
    return Wording(word, title, tone, about, is_always_marked=False)


WORDINGS = {
    MomentKind.INTERRUPTED_REPLY: Wording(
        "Stops the agent",
        "Replies interrupted",
        "fault",
        "The set-up would stop this reply, and the labels say that the caller is silent.",
    ),
    MomentKind.INTERRUPTION: Wording(
        "Stops the agent",
        "Replies interrupted",
        "suspect",
        "The set-up would stop this reply. That is right if the sound is the caller cutting in.",
    ),
    MomentKind.CUTOFF: Wording(
        "Cut off",
        "Turns cut off",
        "fault",
        "The turn was ended in this pause, and the caller had more to say.",
    ),
    MomentKind.NEVER_ENDS: Wording(
        "Never ends",
        "Turns that never end",
        "fault",
        "The caller had finished, and the turn was still open after 4 s or when they spoke again.",
    ),
    MomentKind.MISSED_LONG: _missed("Missed turns, over 1 s"),
    MomentKind.MISSED_MEDIUM: _missed("Missed turns, 0.3 to 1 s"),
    MomentKind.MISSED_SHORT: _missed("Missed turns, up to 0.3 s"),
    MomentKind.FALSE_START: Wording(
        "False start", "False starts", "fault", "A turn opened, and the labels say that the caller is silent."
    ),
    MomentKind.UNHEARD: Wording(
        "Not heard",
        "Sounds not heard",
        "suspect",
        "Something like a voice came between replies, and no turn opened. That is right if it is not the caller.",
    ),
    MomentKind.FALSE_BARGE_IN: _on_request(
        "False barge-in",
        "False barge-ins",
        "fault",
        "A turn opened while the agent spoke, and lasted long enough to stop it. The caller is silent.",
    ),
    MomentKind.CUT_PAUSE: _on_request(
        "Pause cut",
        "Pauses cut",
        "fault",
        "The turn was ended in this pause, and the caller had more to say.",
    ),
    MomentKind.HELD_OPEN: _on_request(
        "Held open", "Time held open", "fault", "A turn is open, and the caller has none."
    ),
    MomentKind.CLIPPED: _on_request(
        "Clipped", "Speech clipped", "fault", "This speech of the caller's would not reach the recognizer."
    ),
    MomentKind.OPEN_OVER_AGENT: _on_request(
        "Held open", "Time held open", "suspect", "The set-up takes the caller to be speaking over the agent."
    ),
    MomentKind.DISPUTED: _on_request(
        "Disputed",
        "Disputed moments",
        "suspect",
        "This set-up takes it for the caller, and another does not.",
    ),
    MomentKind.BACKGROUND_VOICE: _on_request(
        "Another voice?",
        "Suspected background voices",
        "suspect",
        "The caller's line may carry another voice during this reply.",
    ),
    MomentKind.ECHO: _on_request(
        "Echo?",
        "Suspected echo",
        "suspect",
        "The agent's own voice may come back on the caller's line during this reply.",
    ),
    MomentKind.NOISE: _on_request(
        "Noise?",
        "Suspected noise",
        "suspect",
        "The caller's line may carry noise or music during this reply.",
    ),
    MomentKind.QUIET_CALLER: _on_request(
        "Quiet caller?", "Suspected quiet callers", "suspect", "The caller may be too quiet to be heard."
    ),
    MomentKind.BRIEF: Wording(
        "Brief sound",
        "Brief sounds under the agent",
        "plain",
        'A short sound under the agent, such as "mm-hm". It does not stop the reply, and is no fault.',
    ),
    MomentKind.WAIT: _on_request(
        "Wait",
        "The caller's waits",
        "plain",
        "From the caller's last speech to the decision that the turn is over.",
    ),
    MomentKind.ONSET: _on_request(
        "Onset",
        "Onset delays",
        "plain",
        "From the caller's first speech to the decision that a turn has begun.",
    ),
}


def for_script() -> dict[str, dict[str, object]]:
    return {
        kind: {**msgspec.to_builtins(wording), "isTimed": kind in TIMED_KINDS}
        for kind, wording in WORDINGS.items()
    }
