"""A report's answer as the terminal shows it."""

import textwrap
from collections.abc import Iterable

from nulltest.report.document import Answer, Cell, Code, Command, Text, spans

_WIDTH = 100


def to_terminal(answer: Answer, notes: Iterable[str]) -> str:
    return "\n".join([textwrap.fill(answer.headline, _WIDTH), "", *map(_bullet, (*answer.points, *notes))])


def _bullet(point: Text) -> str:
    wrapper = textwrap.TextWrapper(_WIDTH, "- ", "  ", break_long_words=False, break_on_hyphens=False)
    words = tuple(span for span in spans(point) if not isinstance(span, Command))
    commands = (f"    {span.text}" for span in spans(point) if isinstance(span, Command))
    return "\n".join([wrapper.fill(plain(words)), *commands])


def plain(text: Cell) -> str:
    """Code keeps its backticks, which show where a command ends."""
    return "".join(
        f"`{span.text}`" if isinstance(span, Code) else span if isinstance(span, str) else span.text
        for span in spans(text)
    )
