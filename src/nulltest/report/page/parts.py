"""What a study adds to the page that every report has."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from nulltest.report.document import Moments


@dataclass(frozen=True)
class Parts:
    variables: Mapping[str, Any] = field(default_factory=dict)  # Of the template.
    scripts: Sequence[str] = ()
    styles: Sequence[str] = ()
    data: object = None  # For the scripts.
    sounds: Mapping[str, bytes] = field(default_factory=dict)
    # Long runs of the answer's points, under a line that opens them.
    folded: Mapping[str, Sequence[str]] = field(default_factory=dict)
    can_play: Callable[[Moments], bool] = lambda _: False
