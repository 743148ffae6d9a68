from pathlib import Path
from typing import Annotated

from typer import Option

from nulltest.cli import options


def command(
    jobs: options.Jobs = None,
    out: Annotated[Path, Option(metavar="DIR", help="Where the results go.")] = Path("out/demo"),
) -> None:
    """Compare a noise filter and an echo canceller with raw audio, on built-in synthetic speech.

    The only download is Moonshine base (250 MB, once).

    \b
    Example:
      nulltest demo
    """
    from nulltest.cli.study import conduct
    from nulltest.studies.config import MatrixConfig, read_settings
    from nulltest.studies.matrix.demo import OPTIONS, DemoStudy

    conduct(DemoStudy, read_settings(MatrixConfig, None, OPTIONS | {"jobs": jobs, "out": out}))
