"""Transforms, for `resample`."""

from __future__ import annotations

import os
from ctypes import Array, c_double

import numpy as np
from numpy.typing import ArrayLike

from . import _conversion, _image
from . import _library as c
from .errors import ArgumentError


def reals(name: str, values: ArrayLike | None, count: int) -> Array[c_double] | None:
    if values is None:
        return None
    flat = np.asarray(values, float).ravel()
    if flat.size != count:
        raise ArgumentError(f"{name} has {flat.size} values, and must have {count}")
    return (c_double * count)(*flat)


class Transform:
    """Maps a point of the output to the point of the input that it shows, as in ITK.

    Vectors have x first, in millimetres. `outer @ inner` composes two.
    """

    def __init__(self, pointer: int) -> None:
        self._handle = c.Handle(pointer, c.object_unref)

    @staticmethod
    def affine(
        matrix: ArrayLike, translation: ArrayLike | None = None, center: ArrayLike | None = None
    ) -> Transform:
        """p -> matrix @ (p - center) + center + translation"""
        axes = len(np.atleast_2d(matrix))
        vectors = reals("translation", translation, axes), reals("center", center, axes)
        return Transform(c.transform_affine(axes, reals("matrix", matrix, axes * axes), *vectors))

    @staticmethod
    def translation(offset: ArrayLike) -> Transform:
        return Transform.affine(np.eye(np.size(offset)), offset)

    @staticmethod
    def euler(
        angles: ArrayLike,
        translation: ArrayLike | None = None,
        center: ArrayLike | None = None,
        scale: float = 1,
    ) -> Transform:
        """One angle in 2-D, and those about x, y and z in 3-D, in radians."""
        axes, count = (2, 1) if np.size(angles) == 1 else (3, 3)
        vectors = reals("translation", translation, axes), reals("center", center, axes)
        turns = reals("angles", angles, count)
        return Transform(c.transform_similarity(axes, scale, turns, *vectors))

    @staticmethod
    def displacement_field(field: _image.ImageLike) -> Transform:
        """p -> p + field(p). It copies the field, which has a component for each axis."""
        own = _conversion.asimage(field, vector=True).copy()
        return Transform(c.transform_displacement_field(own._computed()))

    @staticmethod
    def read(path: str | os.PathLike[str]) -> Transform:
        """From one of ITK's text files."""
        return Transform(c.transform_read(path))

    def __matmul__(self, inner: Transform) -> Transform:
        return Transform(c.transform_compose(self._handle, inner._handle))
