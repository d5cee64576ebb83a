"""A cone-beam scanner's geometry, view by view."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from ctypes import sizeof
from dataclasses import dataclass

from . import _library as c
from ._objects import Object
from ._transform import reals


@dataclass(frozen=True)
class Projection:
    """One view, as RTK defines it, in millimetres and degrees."""

    source_to_isocenter: float
    source_to_detector: float  # 0 for parallel rays
    gantry_angle: float
    projection_offset: Sequence[float] = (0, 0)
    out_of_plane_angle: float = 0
    in_plane_angle: float = 0
    source_offset: Sequence[float] = (0, 0)
    collimation: Sequence[float] = (0, 0, 0, 0)  # the jaws U-, U+, V-, V+; all 0 means open


def _entry(view: Projection) -> c.ProjectionEntry:
    values = dict(vars(view))
    for name, count in ("projection_offset", 2), ("source_offset", 2), ("collimation", 4):
        values[name] = reals(name, values[name], count)
    return c.ProjectionEntry(sizeof(c.ProjectionEntry), **values)


class Geometry(Object):
    """A value for the parameter `geometry`. The radius is 0 for a flat detector."""

    def __init__(self, projections: Iterable[Projection], detector_radius: float = 0) -> None:
        entries = [_entry(view) for view in projections]
        array = (c.ProjectionEntry * len(entries))(*entries)
        super().__init__(c.geometry_new(len(entries), array, detector_radius))

    def write(self, path: str | os.PathLike[str]) -> None:
        """As RTK's XML file."""
        c.geometry_write(path, self._handle)
