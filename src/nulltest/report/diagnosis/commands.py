"""The commands that follow a diagnosis, with the user's own paths in them."""

import shlex
from collections.abc import Mapping, Sequence
from pathlib import PurePath

from nulltest.base.options import flag
from nulltest.report.document import Command
from nulltest.results.diagnosis.summary import DiagnosisSummary
from nulltest.results.folder import PAGE

MARKS_FILE = "marks.json"
_CALLS = ("corpus", "channel", "agent_channel", "language", "speakers", "clips", "seed")
_ADDED_TO_THEM = ("conditions", "noise", "rir")
_PRIVATE = {"corpus": ["--corpus", "CALLS"], "private": ["--private"]}
_SETUPS = ("vad", "endpointers", "backends")


def with_marks(summary: DiagnosisSummary) -> str:
    return again(summary, marks=["--marks", MARKS_FILE]).text


def again(summary: DiagnosisSummary, **changes: Sequence[str]) -> Command:
    """This run's command, with the words for some of its keys replaced."""
    return _command("turns", {**_arguments(summary), **changes})


def adding(summary: DiagnosisSummary, key: str, name: str) -> Command:
    """With one more detector, endpointer or enhancer. Naming one replaces the defaults, so they are named too."""
    option = flag((key,))
    ran = {
        "vad": [each.id for each in summary.detectors],
        "endpointers": [each.id for each in summary.endpointers],
    }
    present = _arguments(summary).get(key) or [word for each in ran.get(key, []) for word in (option, each)]
    return again(summary, **{key: [*present, option, name]}, marks=[])


def tune(summary: DiagnosisSummary) -> Command:
    given = _arguments(summary)
    kept = {
        key: words for key, words in given.items() if key in (*_CALLS, *_ADDED_TO_THEM, *_SETUPS, "private")
    }
    marks = given.get("marks", ["--marks", MARKS_FILE])
    return _command("tune", {**kept, "marks": marks, "out": ["--out", str(_out(summary) / "tuning")]})


def elsewhere(summary: DiagnosisSummary, name: str, **changes: Sequence[str]) -> Command:
    """Another diagnosis, which leaves this one's folder as it is."""
    return again(summary, **changes, marks=[], out=["--out", str(_out(summary) / name)])


def swapped(summary: DiagnosisSummary) -> Command | None:
    """None where no option says who is who."""
    given = _arguments(summary)
    if "agent_channel" not in given:
        return None
    agent = given["agent_channel"][1]
    caller = given["channel"][1] if "channel" in given else "1" if agent == "0" else "0"
    return again(summary, channel=["--channel", agent], agent_channel=["--agent-channel", caller], marks=[])


def with_agent(summary: DiagnosisSummary) -> Command:
    channel = _arguments(summary).get("channel", ["--channel", "0"])
    return again(summary, channel=[*channel, "--agent-channel", "0" if channel[-1] == "1" else "1"], marks=[])


def is_private(summary: DiagnosisSummary) -> bool:
    """Then its page has nothing to hear."""
    return "private" in _arguments(summary)


def page_path(summary: DiagnosisSummary) -> str:
    return str(_out(summary) / PAGE)


def _arguments(summary: DiagnosisSummary) -> Mapping[str, Sequence[str]]:
    return summary.arguments or _PRIVATE


def _out(summary: DiagnosisSummary) -> PurePath:
    return PurePath(_arguments(summary).get("out", ["out"])[-1])


def _command(name: str, arguments: Mapping[str, Sequence[str]]) -> Command:
    """A path that could end the code in Markdown, or that no terminal shows, is left for the user to fill in."""
    words = [word for own in arguments.values() for word in own]
    shown = [word if word.isprintable() and "`" not in word else "PATH" for word in words]
    return Command(shlex.join(["nulltest", name, *shown]))
