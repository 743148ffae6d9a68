"""The report and the page, written into a run's folder."""

from collections.abc import Mapping
from pathlib import Path

from nulltest.base.errors import InputError
from nulltest.base.files import write_atomically
from nulltest.report import render
from nulltest.report.page.assembly import Origin, page
from nulltest.report.page.matrix_parts import matrix_parts
from nulltest.report.page.parts import Parts
from nulltest.report.page.timeline_parts import timeline_parts
from nulltest.results import folder
from nulltest.results.counts_only import AnyRun
from nulltest.results.diagnosis.summary import DiagnosisSummary
from nulltest.results.matrix.excerpt_archive import read_excerpts
from nulltest.results.matrix.excerpt_choice import choices
from nulltest.results.matrix.records import read_matrix_folder
from nulltest.results.matrix.summary import MatrixSummary
from nulltest.results.plain import from_plain, to_plain
from nulltest.results.reading import read_run
from nulltest.results.records import Summary
from nulltest.results.sharing import shared
from nulltest.results.stored import unchanged
from nulltest.results.timelines.archive import read_timelines
from nulltest.results.tune.summary import Tuning
from nulltest.results.turns.summary import TurnSummary


def write_report(summary: Summary, out: Path) -> None:
    """Writes the Markdown, its plots and the page into the summary's own folder."""
    plots = render.plots(summary)
    for name, content in {**plots, folder.REPORT: render.render(summary, "md").encode()}.items():
        write_atomically(out / name, content, summary.corpus.is_public)
    write_page(summary, out, plots=plots)


def write_page(
    summary: Summary, out: Path, private: bool = False, plots: Mapping[str, bytes] | None = None
) -> Path:
    """The page of the run in `out`. That of a private run is always private."""
    record = _record(summary, out)
    origin = Origin(record.versions, None if isinstance(record, Tuning) else record.created)
    private = private or record.options.private
    with unchanged([out]):
        if private:
            summary = from_plain(type(summary), shared(to_plain(summary)))
        if private or plots is None:
            plots = render.plots(summary)
        parts = _parts(summary, out, private)
        text = page(render.report(summary), plots, origin, summary.corpus.sha256, private, parts)
    try:
        write_atomically(out / folder.PAGE, text.encode(errors="replace"), summary.corpus.is_public)
    except OSError as error:
        raise InputError(f"{out}: cannot write there ({error.strerror}). Copy the folder first.") from None
    return out / folder.PAGE


def page_notice(summary: Summary, out: Path, private: bool = False) -> str | None:
    """What the page in `out` holds of a user's own corpus."""
    if summary.corpus.is_public:
        return None
    record = _record(summary, out)
    path = out / folder.PAGE
    if private or record.options.private:
        return (
            f"{path} is private: it has no audio, transcripts or names of your files. "
            "Share only that file: the rest of the folder, with any earlier/, is not private."
        )
    if isinstance(record, AnyRun) and record.counts_only:
        return f"{out} has counts only: no audio, transcripts or names of your files."
    holds = "the names of your corpus and its files, and any errors of the engines"
    if isinstance(summary, MatrixSummary):
        holds = f"transcripts, {holds}"
    if any((out / folder.EXCERPTS).glob("*")):
        holds = f"call audio, {holds}"
    return f"{path} holds {holds}. For a page to share, run nulltest report {out} --format html --private"


def _record(summary: Summary, out: Path) -> AnyRun | Tuning:
    """The tuner's summary is its record too."""
    return summary if isinstance(summary, Tuning) else read_run(out, AnyRun)


def _parts(summary: Summary, out: Path, private: bool) -> Parts:
    """A private page reads nothing from the folder."""
    if isinstance(summary, MatrixSummary):
        if private:
            return matrix_parts(summary, {}, [], {})
        return matrix_parts(summary, choices(*read_matrix_folder(out)), *read_excerpts(out))
    if (
        private
        or not isinstance(summary, TurnSummary | DiagnosisSummary)
        or not (stored := read_timelines(out))
    ):
        return Parts()
    return timeline_parts(summary, *stored)
