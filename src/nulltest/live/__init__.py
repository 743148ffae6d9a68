"""The front end that the benchmark chose, inside a running agent. These names are public API."""

from nulltest.live.front_end import Event, Frame, FrontEnd, Update

__all__ = ["Event", "Frame", "FrontEnd", "Update"]
