"""What every figure shares."""

import io
import warnings
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

# Okabe and Ito's colours, which do not rely on telling red from green.
COLOURS = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#000000", "#999999")
MARKERS = "osD^vP<X>"
DASHES = ("-", "--", "-.", ":")
_COLUMNS = 4


def drawn(title: str, draw: Callable[["Figure"], None]) -> bytes:
    """A PNG file."""
    import matplotlib
    from matplotlib.figure import Figure

    # With mathematics on, a dollar sign in a user's label would be markup.
    style: Any = {
        "text.parse_math": False,
        "font.size": 9,
        "axes.spines.top": False,
        "axes.spines.right": False,
    }
    image = io.BytesIO()
    with matplotlib.rc_context(style), warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)  # A label in a script that the font lacks.
        figure = Figure(layout="constrained")
        figure.suptitle(title, fontweight="bold")
        draw(figure)
        figure.savefig(image, format="png", dpi=100, metadata={"Software": None})
    return image.getvalue()


def panels(figure: "Figure", count: int, width: float, height: float) -> list["Axes"]:
    rows = -(-count // _COLUMNS)
    columns = -(-count // rows)
    figure.set_size_inches(max(width * columns + 0.8, 5), height * rows + 0.6)
    made = list(figure.subplots(rows, columns, sharey=True, squeeze=False).ravel())
    for spare in made[count:]:
        spare.remove()
    return made[:count]
