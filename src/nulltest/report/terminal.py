"""A report's answer as the terminal shows it."""

import textwrap
from collections.abc import Iterable

from nulltest.report.document import Answer, Cell, Code, spans

_WIDTH = 100


def to_terminal(answer: Answer, notes: Iterable[str]) -> str:
    bullet = textwrap.TextWrapper(_WIDTH, "- ", "  ", break_long_words=False, break_on_hyphens=False)
    points = (bullet.fill(plain(point)) for point in (*answer.points, *notes))
    return "\n".join([textwrap.fill(answer.headline, _WIDTH), "", *points])


def plain(text: Cell) -> str:
    """Code keeps its backticks, which show where a command ends."""
    return "".join(
        f"`{span.text}`" if isinstance(span, Code) else span if isinstance(span, str) else span.text
        for span in spans(text)
    )
