"""A report as Markdown, in which users' text stays text."""

import re
from collections.abc import Iterable

from nulltest.base.controls import harmless
from nulltest.report.document import (
    Audible,
    Block,
    Bullets,
    Cell,
    Code,
    Figure,
    Listing,
    Paragraph,
    Report,
    Section,
    Span,
    Strong,
    Table,
    spans,
)
from nulltest.report.formatting import one_line

# An underscore inside a word is not markup, and condition names are full of them.
_MARKUP = re.compile(r"[\\`*\[\]|~$#]|(?<![^\W_])_|_(?![^\W_])")


def to_markdown(part: Report | Section) -> str:
    return harmless(_part(part) + "\n")


def _part(part: Report | Section | Block) -> str:
    match part:
        case Report(title, answer, body):
            opening: list[Block] = []
            if answer:
                opening = [Paragraph(Strong(answer.headline)), Bullets(answer.points)]
            return _headed(f"# {_line(title)}", [*opening, *body])
        case Section(title, blocks):
            return _headed(f"## {_line(title)}", blocks)
        case Paragraph(text):
            return _line(text)
        case Bullets(items):
            return "\n".join(f"- {_line(item)}" for item in items)
        case Table(words, figures, rows):
            rule = ["---"] * len(words) + ["--:"] * len(figures)
            return "\n".join(
                f"| {' | '.join(map(_line, row))} |" for row in [[*words, *figures], rule, *rows]
            )
        case Figure(title, path):
            return f"![{_line(title)}]({path})"
        case Listing(source):
            return f"```python\n{source}\n```"


def _headed(heading: str, parts: Iterable[Section | Block]) -> str:
    return "\n\n".join(filter(None, [heading, *map(_part, parts)]))


def _line(text: Cell) -> str:
    return "".join(map(_span, spans(text))).strip()


def _span(span: Span) -> str:
    if isinstance(span, Code):
        return f"`{span.text}`"
    if isinstance(span, Strong):
        return f"**{_line(span.text)}**"
    if isinstance(span, Audible):
        return _span(span.text)
    text = _MARKUP.sub(r"\\\g<0>", harmless(one_line(span)))
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
