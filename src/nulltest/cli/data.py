import sys
from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from nulltest.cli import options

app = typer.Typer(
    help="Check, label and degrade your own audio, or fetch the pinned files.",
    no_args_is_help=True,
    rich_markup_mode=None,
)

CorpusPath = Annotated[
    Path, typer.Argument(metavar="CORPUS", help="A folder of recordings, or a table that lists them.")
]


@app.command()
@options.takes(options.READING)
def check(corpus: CorpusPath, **given: object) -> None:
    """Read a corpus as a run would, and print what it holds and every problem. Exits with 1 if it has any.

    \b
    Example:
      nulltest data check calls/ --channel 0
    """
    from nulltest.cli.progress import shown_progress
    from nulltest.report.check import as_text
    from nulltest.studies.check import check_corpus
    from nulltest.studies.config import MatrixConfig, read_settings

    settings = read_settings(MatrixConfig, None, given | {"corpus": corpus})
    with shown_progress() as progress:
        checked = check_corpus(settings, corpus, progress)
    print(as_text(checked))
    raise typer.Exit(bool(checked.problems))


_DRAFTING: options.Table = {
    "stt": options.Recognizers,
    "backends": options.Backends,
    "vad": options.Detectors,
    "speakers": options.Speakers,
    "clips": options.Clips,
    **options.READING,
    "jobs": options.Jobs,
    "timeout": options.Timeout,
}


@app.command()
@options.takes(_DRAFTING)
def label(
    corpus: CorpusPath,
    top: Annotated[int | None, typer.Option(metavar="N", min=1, help="Draft only the first N clips.")] = None,
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where the drafts go.")] = Path("drafts"),
    **given: object,
) -> None:
    """Draft transcripts and Audacity labels for you to correct, the worst disagreements first.

    Drafts are marked as model-labelled. A file that is already there is never written over.

    \b
    Example:
      nulltest data label calls/ --channel 0 --top 20
      nulltest run --corpus calls/ --channel 0 --labels drafts
    """
    from nulltest.base.files import write_atomically
    from nulltest.cli.study import INCOMPLETE, print_failures, working
    from nulltest.report.markdown import to_markdown
    from nulltest.report.matrix.disagreement import drafts_report
    from nulltest.studies.config import MatrixConfig, read_settings
    from nulltest.studies.draft import draft

    _check_is_ours(out / "order.md")
    given |= {"corpus": corpus, "out": out, "measures": False}
    with working() as progress:
        drafts = draft(read_settings(MatrixConfig, None, given), top, progress)
    print_failures(drafts.summary)
    if not drafts.clips:
        print("Nothing was drafted, as nothing could be transcribed.", file=sys.stderr)
        raise typer.Exit(INCOMPLETE)
    write_atomically(out / "order.md", to_markdown(drafts_report(drafts.clips)))
    print(
        f"Model-labelled files written: {drafts.written:,}. Already there, and kept: {drafts.kept:,}.\n"
        f"Correct them in the order of {out / 'order.md'}, then run with --labels {out}"
    )
    raise typer.Exit(INCOMPLETE if drafts.summary.failures else 0)


def _check_is_ours(order: Path) -> None:
    """The list of drafts is the one file that is written again."""
    from nulltest.base.errors import InputError
    from nulltest.report.markdown import to_markdown
    from nulltest.report.matrix.disagreement import drafts_report

    heading = to_markdown(drafts_report([])).partition("\n")[0].encode()
    if order.exists() and not (order.is_file() and order.read_bytes().startswith(heading)):
        raise InputError(f"{order}: is not nulltest's list of drafts. Move it, or give another --out.")


_EXPORTING: options.Table = {
    **{name: options.MATERIAL[name] for name in ("speakers", "clips", "seed", "noise", "rir")},
    **options.READING,
}


@app.command()
@options.takes(_EXPORTING)
def export(
    corpus: Annotated[
        Path, typer.Argument(metavar="CORPUS", help="harper-valley, a folder of recordings, or a table.")
    ],
    target: Annotated[Path, typer.Argument(metavar="OUT", help="The folder for the recordings.")],
    condition: Annotated[
        str, typer.Option(metavar="NAME", help="A preset from `nulltest conditions`, or a YAML file.")
    ] = "clean",
    **given: object,
) -> None:
    """Write a corpus in one condition as WAV files with no labels: the caller on channel 0, and the agent on 1.

    \b
    Example:
      nulltest data export harper-valley calls/ --condition room_talker_snr12
    """
    from nulltest.base.errors import raise_problems
    from nulltest.cli.progress import shown_progress
    from nulltest.conditions.condition import find_condition
    from nulltest.report.formatting import counted
    from nulltest.studies.config import MatrixConfig, read_settings
    from nulltest.studies.export import export

    settings = read_settings(MatrixConfig, None, given | {"corpus": corpus})
    with shown_progress() as progress:
        done = export(settings, find_condition(condition), target, progress)
    if done.written:
        print(f"Wrote {counted(done.written, 'file')}: {target}")
        if done.with_agent:
            print("Read them with --channel 0 --agent-channel 1")
        for name, license in done.licenses.items():
            print(f"Licence of {name}: {license}")
    raise_problems(done.problems)


@app.command()
def fetch(
    manifest: Annotated[
        Path | None, typer.Option(metavar="FILE", help="By default, the built-in manifest.")
    ] = None,
) -> None:
    """Download every pinned file that is missing or corrupt, and verify them all.

    A run fetches what it needs by itself, so this is for working offline.

    \b
    Example:
      nulltest data fetch --manifest data/manifest.json
    """
    from nulltest.base.errors import raise_problems
    from nulltest.base.files import download_folder
    from nulltest.cli.progress import shown_progress
    from nulltest.data.fetch import fetch_all
    from nulltest.data.manifest import BUILT_IN, read_manifest

    files = read_manifest(manifest or BUILT_IN)
    tally: Counter[str] = Counter()
    problems = []
    with shown_progress() as progress:
        progress.start("Fetching", len(files))
        for file, done, problem in fetch_all(files):
            tally[done] += 1
            problems += [problem] if problem else []
            if done == "repaired":
                progress.note(f"{file.path} was corrupt, and has been fetched again.")
            progress.advance()
    counts = ", ".join(f"{count:,} {done}" for done, count in tally.items()) or "No files"
    print(f"{counts}, in {download_folder()}", file=sys.stderr if problems else sys.stdout)
    raise_problems(problems)
