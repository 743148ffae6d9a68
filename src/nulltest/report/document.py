"""A report as data. Its text is plain: `markdown`, `page` and `terminal` each escape it in their own way."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from nulltest.results.timelines.records import MomentKind


@dataclass(frozen=True)
class Code:
    """A command or a name in a sentence. It takes no escapes in Markdown, so it is never a user's text."""

    text: str


@dataclass(frozen=True)
class Command(Code):
    """A whole command that ends a point. The terminal gives it a line of its own, unbroken, to paste.

    It may hold a user's paths, but none with a backtick or a line break.
    """


@dataclass(frozen=True)
class Strong:
    text: str


@dataclass(frozen=True)
class Moments:
    """The stretches of the calls that a figure counts. None stands for any."""

    kinds: tuple[MomentKind, ...]
    backend: str | None = None
    vad: str | None = None
    endpointer: str | None = None
    condition: str | None = None


@dataclass(frozen=True)
class Audible:
    """A figure in a sentence. On the page it leads to its moments."""

    text: str
    moments: Moments


Span: TypeAlias = str | Code | Strong | Audible
Text: TypeAlias = Span | tuple[Span, ...]


@dataclass(frozen=True)
class Judged:
    """A table's cell that states or marks a verdict. The page colours it, and leads from it to its moments."""

    text: str
    verdict: str | None
    moments: Moments | None = None


Cell: TypeAlias = Text | Judged


@dataclass(frozen=True)
class Paragraph:
    text: Text


@dataclass(frozen=True)
class Bullets:
    items: Sequence[Text]


@dataclass(frozen=True)
class Table:
    """The columns of words come first. Those of figures are set flush right."""

    word_columns: Sequence[str]
    figure_columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]


@dataclass(frozen=True)
class Figure:
    title: str
    path: str  # From the report's folder.


@dataclass(frozen=True)
class Listing:
    """Lines of Python. Like `Code`, they are never a user's text."""

    source: str


Block: TypeAlias = Paragraph | Bullets | Table | Figure | Listing


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence[Block]


class Answer(NamedTuple):
    """What a study found. It opens the report, and the terminal prints it."""

    headline: str
    points: Sequence[Text]


@dataclass(frozen=True)
class Report:
    title: str
    answer: Answer | None
    body: Sequence[Section | Block]


def with_code(sentence: str) -> Text:
    """A sentence of our own, in which backticks enclose code."""
    return tuple(Code(part) if place % 2 else part for place, part in enumerate(sentence.split("`")))


def spans(cell: Cell) -> tuple[Span, ...]:
    if isinstance(cell, Judged):
        return (Audible(cell.text, cell.moments) if cell.moments else cell.text,)
    return cell if isinstance(cell, tuple) else (cell,)
