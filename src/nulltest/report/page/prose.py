"""The Markdown report as the page's text and tables, so that they are written once."""

import base64
import itertools
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

from markupsafe import Markup

from nulltest.report.wording import MARKS

if TYPE_CHECKING:
    from markdown_it.token import Token

_RULES = ("table", "list", "fence", "escape", "entity", "backticks", "emphasis", "image")
_VERDICT_COLUMNS = ("Verdict", "Against raw", "Against enhanced")
_VERDICT = re.compile(rf"(better|worse|tie)\b|([{''.join(MARKS.values())}])")
_BY_MARK = {mark: verdict for verdict, mark in MARKS.items()}


@dataclass(frozen=True)
class Section:
    title: Markup
    body: Markup


class Prose:
    """A report is a title, a bold headline, perhaps a list of points, and sections."""

    def __init__(self, markdown: str, plots: Mapping[str, bytes]) -> None:
        from markdown_it import MarkdownIt

        # HTML and links stay off, so that even unescaped text could not become an element.
        self._parser = MarkdownIt("zero").enable(_RULES)
        self._plots = plots
        opening, *sections = markdown.split("\n\n## ")
        title, headline, *points = opening.split("\n\n")
        self.title, self.headline = self.inline(title.removeprefix("# ")), self.inline(headline[2:-2])
        self.points = [line.removeprefix("- ") for block in points for line in block.splitlines()]
        self.sections = [self._section(*text.partition("\n")[::2]) for text in sections]

    def inline(self, text: str) -> Markup:
        return Markup(self._parser.renderInline(text))

    def _section(self, title: str, body: str) -> Section:
        tokens = self._parser.parse(body)
        self._embed_plots(tokens)
        _style_cells(tokens)
        html = self._parser.renderer.render(tokens, self._parser.options, {})
        heading = self.inline(title)
        # Whatever scrolls sideways must take the keyboard's focus.
        box = Markup('<div class="scroll" tabindex="0" role="group" aria-label="{}">').format(heading)
        html = html.replace("<table>", f"{box}<table>").replace("</table>", "</table></div>")
        return Section(heading, Markup(html))

    def _embed_plots(self, tokens: list["Token"]) -> None:
        for image in (child for token in tokens for child in token.children or () if child.type == "image"):
            content = base64.b64encode(self._plots[str(image.attrs["src"])]).decode()
            image.attrs["src"] = f"data:image/png;base64,{content}"


def _style_cells(tokens: list["Token"]) -> None:
    """A verdict is read only from columns that cannot hold a name of the user's."""
    header: list[str] = []
    column = 0
    for token, content in itertools.pairwise(tokens):
        if token.type == "table_open":
            header = []
        elif token.type == "tr_open":
            column = 0
        elif token.type in ("th_open", "td_open"):
            is_figure = token.attrs.pop("style", None) is not None
            classes = ["figure"] if is_figure else ["long"] * (len(content.content) > 40)
            if token.type == "th_open":
                header.append(content.content)
            elif (is_figure or (column and header[column] in _VERDICT_COLUMNS)) and (
                found := _VERDICT.match(content.content)
            ):
                classes.append(found[1] or _BY_MARK[found[2]])
            if classes:
                token.attrs["class"] = " ".join(classes)
            column += 1
