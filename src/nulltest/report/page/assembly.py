"""The page's parts, put into one file that may load nothing else."""

import base64
import functools
import hashlib
import json
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from markupsafe import Markup

from nulltest.base.controls import harmless
from nulltest.report.document import (
    Audible,
    Block,
    Bullets,
    Cell,
    Code,
    Command,
    Figure,
    Judged,
    Listing,
    Moments,
    Paragraph,
    Report,
    Section,
    Strong,
    Table,
    spans,
)
from nulltest.report.formatting import one_line
from nulltest.report.page.parts import Parts
from nulltest.report.terminal import plain
from nulltest.report.wording import MARKS

if TYPE_CHECKING:
    from jinja2 import Template

_ASSETS = Path(__file__).with_name("assets")
_SCRIPTS = ("common.js", "tables.js")
_LONG_CELL = 40  # A cell of more characters may wrap.
_LONG_FIGURE = 22  # And on a phone, so may a figure of more.


class Origin(NamedTuple):
    """What the page says of a run's record."""

    versions: dict[str, str]
    created: str | None  # The tuner records none.


def page(
    report: Report,
    plots: Mapping[str, bytes],
    origin: Origin,
    corpus_sha256: str,
    private: bool,
    parts: Parts,
) -> str:
    """`plots` are the report's figures by their paths."""
    style = "".join((_ASSETS / name).read_text("utf-8") for name in ("page.css", *parts.styles))
    script = "".join((_ASSETS / name).read_text("utf-8") for name in (*_SCRIPTS, *parts.scripts))

    def selection(moments: Moments) -> str | None:
        """For the script, if the page can play them."""
        return json.dumps(asdict(moments), separators=(",", ":")) if parts.can_play(moments) else None

    html = _template().render(
        report=report,
        hidden={point for points in parts.folded.values() for point in points},
        folded=parts.folded,
        selection=selection,
        data=None if parts.data is None else _as_json(parts.data),
        sounds={name: Markup(base64.b64encode(sound).decode()) for name, sound in parts.sounds.items()},
        sections=sorted(report.body, key=lambda section: not _is_gallery(section)),
        plots={path: base64.b64encode(image).decode() for path, image in plots.items()},
        origin=origin,
        corpus_sha256=corpus_sha256,
        private=private,
        style=Markup(style),
        script=Markup(script),
        policy=f"default-src 'none'; img-src data:; style-src {_hashed(style)}; script-src {_hashed(script)}; "
        "base-uri 'none'; form-action 'none'",
        **{"views": [], "timeline": None, "marking": None, **parts.variables},
    )
    return harmless(html)


def _as_json(data: object) -> Markup:
    """With no "<" in it, no text can end the element that holds it."""
    return Markup(json.dumps(data, ensure_ascii=False, separators=(",", ":")).replace("<", r"\u003c"))


def _is_gallery(part: Section | Block) -> bool:
    return isinstance(part, Section) and all(isinstance(block, Figure) for block in part.blocks)


def _cell_class(cell: Cell, is_figure: bool) -> str | None:
    classes = []
    if is_figure:
        classes.append("figure wordy" if len(plain(cell)) > _LONG_FIGURE else "figure")
    elif len(plain(cell)) > _LONG_CELL:
        classes.append("long")
    if isinstance(cell, Judged) and cell.verdict in MARKS:
        classes.append(cell.verdict)
    return " ".join(classes) or None


def _hashed(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"


@functools.cache
def _template() -> "Template":
    from jinja2 import Environment, FileSystemLoader, StrictUndefined

    environment = Environment(
        loader=FileSystemLoader(_ASSETS),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals["cell_class"] = _cell_class
    environment.filters.update(spans=spans, one_line=one_line)
    for kind in (Audible, Code, Command, Strong, Paragraph, Bullets, Table, Figure, Listing):
        environment.tests[kind.__name__] = lambda value, kind=kind: isinstance(value, kind)
    return environment.get_template("page.html")
