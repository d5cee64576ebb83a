"""What parameters take and filters give, besides numbers and images."""

from __future__ import annotations

from typing import TypeVar

from . import _library as c

Self = TypeVar("Self", bound="Object")


class Object:
    """A value that never changes. One of a plugin's own type can only be passed to a parameter."""

    def __init__(self, pointer: int) -> None:
        self._handle = c.Handle(pointer, c.object_unref)

    @classmethod
    def _retain(cls: type[Self], pointer: int) -> Self:
        retained = cls.__new__(cls)
        Object.__init__(retained, c.object_ref(pointer))
        return retained
