from pathlib import Path
from typing import Annotated

from typer import Option

from nulltest.cli import options

_OWN: options.Table = {
    "endpointers": Annotated[
        list[str] | None,
        Option(
            "--endpointer",
            metavar="NAME",
            help="livekit, pipecat, silero and others, or a YAML file. Repeatable.",
        ),
    ],
    "stt": Annotated[
        list[str] | None,
        Option("--stt", metavar="ENGINE", help="Hears what each detector lets through. Or none."),
    ],
    "marks": Annotated[
        Path | None,
        Option(metavar="FILE", help="The marks that you saved from a diagnosis's page. They give a verdict."),
    ],
    "ignore_labels": Annotated[
        bool | None, Option("--ignore-labels", help="Diagnose the calls as if they had no speech labels.")
    ],
    "wer_turns": Annotated[
        int | None,
        Option(metavar="N", help="How many turns of a composed conversation are transcribed. By default 3."),
    ],
}


@options.takes(options.of_a_study(_OWN | options.CONVERSATIONS | options.WORDS))
def command(config: options.Config = None, **given: object) -> None:
    """Find out why your agent stops talking, answers late or cuts callers off.

    On calls with no speech labels, it names the largest fault and its likely cause, and you settle the rest by ear.

    With no options: ten composed conversations, six conditions, three enhancers, Silero and caller.
    On your own calls, an enhancer or a recognizer runs only if you name one.

    \b
    Examples:
      nulltest turns --condition babble_snr5 --backend gtcrn --stt none
      nulltest turns --corpus calls/ --channel 0 --agent-channel 1
      nulltest turns --corpus calls/ --channel 0 --agent-channel 1 --marks marks.json
    """
    from nulltest.cli.study import conduct
    from nulltest.studies.config import CallsConfig, read_settings
    from nulltest.studies.turn_studies import turn_study

    settings = read_settings(CallsConfig, config, given)
    conduct(turn_study(settings), settings)
