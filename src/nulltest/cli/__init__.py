"""Options in, one call, output out. Commands import their work when called, so that --help is quick."""

import atexit
import gc
import os
import sys

import typer

from nulltest.base.errors import DryRun, InputError
from nulltest.cli import (
    audit,
    compare,
    conditions,
    data,
    demo,
    engines,
    enhance,
    report,
    run,
    score,
    tune,
    turns,
    vad,
)
from nulltest.cli.terminal import guard_streams

BAD_INPUT = 2

app = typer.Typer(
    help="Should a noise suppressor go before your recognizer? Start with: nulltest demo",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
for _module in (demo, run, vad, turns, tune, compare, report, audit, enhance, score, engines, conditions):
    app.command(_module.__name__.rpartition(".")[2])(_module.command)
app.add_typer(data.app, name="data")


def _version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"nulltest {version('nulltest')}")
        raise typer.Exit


@app.callback()
def _options(
    version: bool = typer.Option(
        False, "--version", callback=_version, is_eager=True, help="Print the version."
    ),
) -> None:
    pass


def main(*command: str) -> None:
    """`command` goes before the process's arguments, for `python -m nulltest.run` and its like."""
    guard_streams()
    atexit.register(gc.freeze)  # Or Python's last collection would take a fifth of a second.
    try:
        app([*command, *sys.argv[1:]], prog_name="nulltest")
    except DryRun as forecast:
        print(forecast)
    except InputError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(BAD_INPUT)
    except OSError as error:
        place = f"{os.fsdecode(error.filename)}: " if error.filename else ""
        print(
            f"Error: {place}{error.strerror or error}. Check the path, its rights and the disk.",
            file=sys.stderr,
        )
        sys.exit(BAD_INPUT)
