from typing import Annotated

from typer import Option

from nulltest.cli import options

_OWN: options.Table = {
    "stt": options.Recognizers,
    "experiment": Annotated[
        str | None, Option(metavar="narrowband", help="The matrix at 8 kHz, with a resample-only control.")
    ],
    "suite": Annotated[
        str | None, Option(metavar="v1", help="The frozen matrix, whose runs `nulltest report` can merge.")
    ],
    "measures": Annotated[
        bool | None,
        Option(
            "--measures/--no-measures", help="SI-SDR, STOI and the like. On by default.", show_default=False
        ),
    ],
    "save_audio": Annotated[
        bool | None, Option("--save-audio", help="Write the inputs and each backend's output to DIR/audio.")
    ],
    "baseline": options.Baseline,
    "group_by": options.GroupBy,
}
# These are refused with the step to take in their place.
_RETIRED: options.Table = {
    "until_decided": Annotated[bool | None, Option("--until-decided", hidden=True)],
    "budget_minutes": Annotated[float | None, Option(hidden=True)],
    "budget_audio_minutes": Annotated[float | None, Option(hidden=True)],
}


@options.takes(options.of_a_study(_OWN | options.WORDS) | _RETIRED)
def command(config: options.Config = None, **given: object) -> None:
    """Run the enhancer matrix. Raw audio is always one of the backends.

    With no options: the standard backends in all 18 conditions. Each has ten clips from across 30 speakers.

    \b
    Examples:
      nulltest run --condition babble_snr5 --backend gtcrn --out out/
      nulltest run --backend my.py:Mine --speakers 30 --clips 2
      nulltest run --corpus calls/ --channel 0 --stt deepgram
      nulltest run --backend gtcrn --stt moonshine
      nulltest run --suite v1 --backend mine.yaml
      nulltest run study.yaml
    """
    from nulltest.cli.study import conduct
    from nulltest.studies.config import MatrixConfig, read_settings
    from nulltest.studies.matrix.study import MatrixStudy

    conduct(MatrixStudy, read_settings(MatrixConfig, config, given))
