from pathlib import Path
from typing import Annotated

from typer import Exit, Option

from nulltest.cli import options

_OWN: options.Table = {
    "weights": Annotated[
        list[str] | None,
        Option(
            "--weight",
            "--weights",
            metavar="CONDITION=N",
            help="A condition, and how much it counts. Repeatable.",
        ),
    ],
    "mixes": Annotated[
        list[str] | None,
        Option(
            "--mix",
            "--mixes",
            metavar="SHARE",
            help="A share of each enhancer to try. By default 0.5 and 1. Repeatable.",
        ),
    ],
    "max_rtf": Annotated[
        float | None,
        Option(metavar="RTF", help="For the enhancers and the detector together. By default 0.5."),
    ],
    "max_latency": Annotated[
        float | None,
        Option(metavar="MS", help="The mean wait for a turn's end, with 4 s for no answer. By default 1200."),
    ],
    "max_cutoffs": Annotated[
        str | None, Option(metavar="SHARE", help="Of the turns, as 10% or 0.1, which is the default.")
    ],
    "framework": Annotated[
        str | None,
        Option(metavar="livekit|pipecat", help="Whose defaults you run today. By default livekit."),
    ],
    "today": Annotated[
        str | None,
        Option(
            metavar="FILE", help="What you run today: an endpointer's file or preset, or a front-end.yaml."
        ),
    ],
    "marks": Annotated[
        Path | None,
        Option(
            metavar="FILE", help="For calls with no labels: the marks that you saved from their diagnosis."
        ),
    ],
    "endpointers": Annotated[
        list[str] | None,
        Option(
            "--endpointer", metavar="NAME", help="With --marks: the same as in the diagnosis. Repeatable."
        ),
    ],
    "vad": Annotated[
        list[str] | None,
        Option(
            "--vad", metavar="ENGINE", help="A detector to try beside today's. By default caller. Repeatable."
        ),
    ],
    "stt": Annotated[
        list[str] | None,
        Option("--stt", metavar="ENGINE", help="The recognizer whose feed to choose, or none."),
    ],
    "out": Annotated[str | None, Option(metavar="DIR", help="Where the results go. By default, out/tuning.")],
}


@options.takes(options.of_a_study(_OWN | options.CONVERSATIONS | options.WORDS))
def command(config: options.Config = None, **given: object) -> None:
    """Find a better front end than the one you run, prove it, and get the code for your agent.

    With speech labels, it chooses a detector, an enhancer and endpointer settings on half of the speakers, and
    tries them against yours on the others. With the marks from a diagnosis, it chooses the detector.
    On your own labelled calls, a recognizer runs only if you name one or an enhancer.

    The exit status is 1 if nothing here fixes your fault, or the result misses a budget.

    \b
    Examples:
      nulltest tune --corpus calls/ --channel 0 --agent-channel 1 --marks marks.json
      nulltest tune --corpus harper-valley --condition room_talker_snr12 --framework pipecat
      nulltest tune --weight clean=3 --weight telephony_snr10=1 --max-latency 1000 --max-cutoffs 25%
    """
    from nulltest.cli.study import CHECK_FAILED, conduct
    from nulltest.results.folder import FRONT_END
    from nulltest.results.tune.summary import Tuning
    from nulltest.studies.config import read_settings
    from nulltest.studies.tune.config import TuneConfig
    from nulltest.studies.tune.study import tuning_study

    settings = read_settings(TuneConfig, config, given)
    outcome = conduct(tuning_study(settings), settings, f"Front end: {settings.out / FRONT_END}. ")
    assert isinstance(outcome.summary, Tuning)
    if outcome.summary.has_failed:
        raise Exit(CHECK_FAILED)
