"""Reads a vtkImageData through its methods, so VTK is never imported."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .errors import ArgumentError


def is_vtk_image(value: object) -> bool:
    return hasattr(value, "GetPointData") and hasattr(value, "GetSpacing")


def voxels_of(data: Any) -> NDArray[Any]:
    """The point scalars, with their components last. The array retains them."""
    scalars = data.GetPointData().GetScalars()
    if scalars is None:
        raise ArgumentError("the vtkImageData has no point scalars: update its source first")
    shape = (*data.GetDimensions()[::-1], scalars.GetNumberOfComponents())
    return np.asarray(memoryview(scalars)).reshape(shape)


def geometry_of(data: Any) -> dict[str, ArrayLike]:
    first = [0.0] * 3  # an extent need not start at 0
    data.TransformIndexToPhysicalPoint(data.GetExtent()[::2], first)
    direction = [data.GetDirectionMatrix().GetElement(*divmod(i, 3)) for i in range(9)]
    return {"spacing": data.GetSpacing(), "origin": first, "direction": direction}


def tell_modified(data: Any) -> None:
    data.GetPointData().GetScalars().Modified()
    data.Modified()
