"""The front end that the benchmark chose, inside a running agent. These names are public API."""

from nulltest.live.front_end import FrontEnd
from nulltest.live.updates import Event, Frame, Update

__all__ = ["Event", "Frame", "FrontEnd", "Update"]
