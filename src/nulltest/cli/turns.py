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
    "wer_turns": Annotated[
        int | None,
        Option(metavar="N", help="How many turns of a composed conversation are transcribed. By default 3."),
    ],
}


@options.takes(options.of_a_study(_OWN | options.CONVERSATIONS | options.WORDS))
def command(config: options.Config = None, **given: object) -> None:
    """Measure cutoffs, end-of-turn latency and false barge-ins, and try the split pipeline.

    With no options: ten composed conversations, six conditions, three enhancers, Silero and caller.
    On your own calls, an enhancer or a recognizer runs only if you name one.

    \b
    Examples:
      nulltest turns --condition babble_snr5 --backend gtcrn --stt none
      nulltest turns --corpus calls/ --channel 0 --agent-channel 1 --endpointer pipecat
    """
    from nulltest.cli.study import conduct
    from nulltest.studies.config import TurnsConfig, read_settings
    from nulltest.studies.turns.study import TurnStudy

    conduct(TurnStudy, read_settings(TurnsConfig, config, given))
