from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option


class Format(StrEnum):
    md = "md"
    json = "json"


def command(
    baseline: Annotated[Path, Argument(metavar="A", help="The baseline: a folder of `run` or `turns`.")],
    candidate: Annotated[Path, Argument(metavar="B", help="The new run of the same test.")],
    no_worse_than: Annotated[
        list[str] | None,
        Option(
            metavar="MARGIN",
            help="Also fail unless each pooled figure is shown to be no worse than this: "
            "2 (points), 50ms, 1/min, or wer=2 for one figure. Repeatable.",
        ),
    ] = None,
    pair: Annotated[
        list[str] | None,
        Option(metavar="OLD=NEW", help="An engine of A, and the one of B that takes its place. Repeatable."),
    ] = None,
    ignore: Annotated[
        list[str] | None, Option(metavar="ENGINE", help="Leave out the arms with this engine. Repeatable.")
    ] = None,
    form: Annotated[Format, Option("--format", case_sensitive=False)] = Format.md,
) -> None:
    """Gate a change in CI: compare run B with its baseline A, clip by clip. No engine runs.

    Exits with 1 on a regression, on failed or blocked clips, or if B lacks an arm of A.

    \b
    Examples:
      nulltest report out/ --out baseline/ --counts-only
      nulltest compare baseline/ out/ --no-worse-than 1
      nulltest compare baseline/ out/ --pair gtcrn=mine
      nulltest compare turns-old/ turns-new/ --no-worse-than 3 --no-worse-than 50ms
    """
    from nulltest.report.compare import markdown
    from nulltest.run.comparing.gate import compare_runs
    from nulltest.run.folder import to_json

    result = compare_runs(
        baseline, candidate, pair=pair or (), ignore=ignore or (), no_worse_than=no_worse_than
    )
    print(to_json(result) if form is Format.json else markdown(result), end="")
    if not result["passed"]:
        raise Exit(1)
