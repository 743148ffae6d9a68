"""The options that commands share. None means "not given", so that a config file's value stands.

A table maps a config's keys to their options. To give every study a new option, add a line to one of the
tables in `of_a_study`, and a field of that name to `StudyConfig`.
"""

import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

Table = dict[str, object]
Command = Callable[..., None]

# These have names because a command also takes them singly.
Config = Annotated[
    Path | None,
    Argument(metavar="[CONFIG.yaml]", help="A YAML file with these options as keys. Options win."),
]
Backends = Annotated[
    list[str] | None,
    Option(
        "--backend", metavar="ENGINE", help="An enhancer: a name, a YAML file or file.py:Class. Repeatable."
    ),
]
Detectors = Annotated[list[str] | None, Option("--vad", metavar="ENGINE", help="A detector. Repeatable.")]
Recognizers = Annotated[
    list[str] | None,
    Option("--stt", metavar="ENGINE", help="A recognizer. By default, Whisper base. Repeatable."),
]
Speakers = Annotated[int | None, Option(metavar="N", help="How many speakers to draw.")]
Clips = Annotated[int | None, Option(metavar="N", help="How many clips for each speaker.")]
Channel = Annotated[int | None, Option(metavar="N", help="The channel to use, from 0.")]
AgentChannel = Annotated[
    int | None, Option(metavar="N", help="The other party's channel: the far end for echo. It is not scored.")
]
Labels = Annotated[
    Path | None,
    Option(metavar="DIR", help="More labels and corrected drafts. They win over those beside the audio."),
]
Language = Annotated[str | None, Option(metavar="CODE", help="Such as de, zh or pt-BR. By default en.")]
Jobs = Annotated[int | None, Option(metavar="N", help="Worker processes. By default, one for each core.")]
Timeout = Annotated[
    float | None, Option(metavar="SECONDS", help="How long an engine may take over one clip.")
]
Baseline = Annotated[str | None, Option(metavar="BACKEND", help="What to compare with. By default raw.")]
Margin = Annotated[
    float | None, Option(metavar="POINTS", help="WER points that count as a tie. By default 1.")
]
Normalizer = Annotated[
    str | None, Option(metavar="NAME", help="How text is scored: default, whisper, english-1 or general-1.")
]
GroupBy = Annotated[
    list[str] | None,
    Option(metavar="COLUMN", help="A column of the corpus's table to split the report by. Repeatable."),
]
Private = Annotated[
    bool | None, Option("--private", help="Leave audio and transcripts out of report.html, for sharing it.")
]
Device = Annotated[str | None, Option(metavar="cpu|cuda", help="Where Whisper runs. By default cpu.")]

COMPARED: Table = {
    "conditions": Annotated[
        list[str] | None, Option("--condition", metavar="NAME", help="A preset or a YAML file. Repeatable.")
    ],
    "backends": Backends,
    "vad": Detectors,
}
MATERIAL: Table = {
    "corpus": Annotated[
        Path | None,
        Option(help="Your own audio, or harper-valley for real calls. By default, the standard corpus."),
    ],
    "noise": Annotated[
        Path | None, Option(help="A folder of noise recordings, in place of the pinned ones.")
    ],
    "rir": Annotated[Path | None, Option(help="A folder of room impulse responses, in place of AIR.")],
    "speakers": Speakers,
    "clips": Clips,
    "seed": Annotated[int | None, Option(metavar="N", help="Decides every draw. By default 20260101.")],
}
READING: Table = {
    "channel": Channel,
    "agent_channel": AgentChannel,
    "labels": Labels,
    "language": Language,
}
RUNNING: Table = {
    "jobs": Jobs,
    "timeout": Timeout,
    "retime": Annotated[bool | None, Option("--retime", help="Time the engines again on this machine.")],
    "cluster": Annotated[
        str | None, Option(metavar="ADDRESS", help="A Dask scheduler whose workers run the engines.")
    ],
    "private": Private,
    "dry_run": Annotated[
        bool | None, Option("--dry-run", help="Say how much work is cached and how much is left, and stop.")
    ],
    "out": Annotated[Path | None, Option(metavar="DIR", help="Where the results go. By default, out.")],
}
# For the studies that count words, and for those that follow turns.
WORDS: Table = {
    "margin": Margin,
    "normalizer": Normalizer,
    "device": Device,
}
CONVERSATIONS: Table = {
    "compose": Annotated[
        bool | None,
        Option("--compose", help="Make conversations from your clips, in place of using them as they are."),
    ],
    "turn_gap": Annotated[
        float | None,
        Option(metavar="MS", help="The silence in your labels that ends a turn. By default 1500."),
    ],
}


def of_a_study(own: Table) -> Table:
    """A study's own options among those of every study, in the order of its help. Its own wording wins."""
    every = COMPARED | own | MATERIAL | READING | RUNNING
    return {key: own.get(key, option) for key, option in every.items()}


def takes(table: Table) -> Callable[[Command], Command]:
    """Gives a command these options, whose values arrive in its `**given`.

    Typer reads a command's options from its signature, so they are added to that.
    """

    def with_options(command: Command) -> Command:
        *named, _given = inspect.signature(command).parameters.values()
        added = [
            inspect.Parameter(key, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=option)
            for key, option in table.items()
        ]
        command.__signature__ = inspect.Signature([*named, *added])  # type: ignore[attr-defined]
        return command

    return with_options
