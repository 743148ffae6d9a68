"""A value that is worked out on first use."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

Value = TypeVar("Value")


class lazy(Generic[Value]):
    """Like functools.cached_property, which in Python 3.11 lets only one object of a class work at a time.

    Our jobs are threads that wait for their workers, so there one job's wait would hold up all the others.
    """

    def __init__(self, make: Callable[[Any], Value]) -> None:
        self._make = make

    def __get__(self, owner: object, kind: type | None = None) -> Value:
        value = vars(owner)[self._make.__name__] = self._make(owner)
        return value
