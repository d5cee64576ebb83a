"""ITK's transforms."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from ctypes import Array, c_double, c_void_p
from itertools import count, takewhile
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _conversion, _image
from . import _library as c
from ._objects import Object
from .errors import ArgumentError


def reals(name: str, values: ArrayLike | None, length: int) -> Array[c_double] | None:
    if values is None:
        return None
    flat = np.asarray(values, float).ravel()
    if flat.size != length:
        raise ArgumentError(f"{name} has {flat.size} values, and must have {length}")
    return (c_double * length)(*flat)


def _list_of(values: ArrayLike) -> tuple[int, Any]:
    """A count, and a pointer that keeps its array alive."""
    flat = np.ascontiguousarray(values, float).ravel()
    return flat.size, flat.ctypes.data_as(c_void_p)


def _own_copy(vectors: _image.ImageLike) -> c.Handle:
    return _conversion.asimage(vectors, vector=True).copy()._computed()


class Transform(Object):
    """Maps a point of the output to the point of the input that it shows, as in ITK.

    Vectors have x first, in millimetres. `outer @ inner` composes two.
    """

    @staticmethod
    def make(
        kind: str, dimension: int, parameters: ArrayLike = (), fixed_parameters: ArrayLike = ()
    ) -> Transform:
        """Any kind but "composite", such as "versor_rigid". By default it is the identity."""
        lists = *_list_of(parameters), *_list_of(fixed_parameters)
        return Transform(c.transform_new(kind, dimension, *lists))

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
        return Transform.make("translation", np.size(offset), offset)

    @staticmethod
    def euler(
        angles: ArrayLike,
        translation: ArrayLike | None = None,
        center: ArrayLike | None = None,
        scale: float = 1,
    ) -> Transform:
        """One angle in 2-D, and those about x, y and z in 3-D, in radians.

        With a scale, it is a similarity transform.
        """
        axes, length = (2, 1) if np.size(angles) == 1 else (3, 3)
        vectors = reals("translation", translation, axes), reals("center", center, axes)
        turns = reals("angles", angles, length)
        if scale == 1:
            return Transform(c.transform_euler(axes, turns, *vectors))
        return Transform(c.transform_similarity(axes, scale, turns, *vectors))

    @staticmethod
    def displacement_field(field: _image.ImageLike) -> Transform:
        """p -> p + field(p). It copies the field, which has a component for each axis."""
        return Transform(c.transform_displacement_field(_own_copy(field)))

    @staticmethod
    def bspline(coefficients: _image.ImageLike) -> Transform:
        """The same for a cubic B-spline, whose control points are the voxels."""
        return Transform(c.transform_bspline(_own_copy(coefficients)))

    @staticmethod
    def chain(parts: Iterable[Transform]) -> Transform:
        """Applies the parts in this order, and keeps them with their parameters."""
        held = list(parts)
        pointers = (c_void_p * len(held))(*(one._handle.pointer for one in held))
        return Transform(c.transform_chain(len(held), pointers))

    @staticmethod
    def read(path: str | os.PathLike[str]) -> Transform:
        """From a .tfm, .mat or .h5 file, or from an image of a displacement field."""
        return Transform(c.transform_read(path))

    def write(self, path: str | os.PathLike[str]) -> None:
        """The extension picks the format: .tfm, .mat or .h5, or for a field also an image's."""
        c.transform_write(path, self._handle)

    def __matmul__(self, inner: Transform) -> Transform:
        return Transform(c.transform_compose(self._handle, inner._handle))

    def inverse(self) -> Transform:
        """Raises for a singular matrix, a field or a B-spline."""
        return Transform(c.transform_inverse(self._handle))

    @property
    def kind(self) -> str:
        return str(c.transform_kind(self._handle).decode())

    @property
    def dimension(self) -> int:
        return int(c.transform_dimension(self._handle))

    @property
    def parts(self) -> tuple[Transform, ...]:
        """A composite's, in the order in which they apply. Any other is its own only part."""
        pointers = (c.transform_part(self._handle, index) for index in count())
        return tuple(map(Transform._retain, takewhile(bool, pointers)))

    def _listed(self, get: Callable[..., int]) -> NDArray[np.float64]:
        values = np.empty(get(self._handle, None))
        if get(self._handle, values.ctypes.data) < 0:
            raise c.failure()
        return values

    @property
    def parameters(self) -> NDArray[np.float64]:
        """A copy, in ITK's order."""
        return self._listed(c.transform_parameters)

    @property
    def fixed_parameters(self) -> NDArray[np.float64]:
        """The centre, or the size, origin, spacing and direction of a grid."""
        return self._listed(c.transform_fixed_parameters)

    def with_parameters(self, values: ArrayLike) -> Transform:
        return Transform(c.transform_with_parameters(self._handle, *_list_of(values)))

    def with_fixed_parameters(self, values: ArrayLike) -> Transform:
        return Transform(c.transform_with_fixed_parameters(self._handle, *_list_of(values)))

    def __call__(self, points: ArrayLike) -> NDArray[np.float64]:
        """Maps a point, or an array whose last axis holds each point's values."""
        moved = np.array(points, float, order="C")
        if moved.shape[-1:] != (self.dimension,):
            raise ArgumentError(
                f"points have the shape {moved.shape}, and its last must be {self.dimension}"
            )
        address = moved.ctypes.data
        c.transform_points(self._handle, moved.size // self.dimension, address, address)
        return moved

    def _derivatives(
        self, find: Callable[..., None], point: ArrayLike, columns: int
    ) -> NDArray[np.float64]:
        matrix = np.empty((self.dimension, columns))
        find(self._handle, reals("point", point, self.dimension), matrix.ctypes.data)
        return matrix

    def jacobian(self, point: ArrayLike) -> NDArray[np.float64]:
        """The derivatives of the mapped point, a row for each axis, by the given point."""
        return self._derivatives(c.transform_jacobian, point, self.dimension)

    def parameter_jacobian(self, point: ArrayLike) -> NDArray[np.float64]:
        """The same by the parameters."""
        columns = c.transform_parameters(self._handle, None)
        return self._derivatives(c.transform_parameter_jacobian, point, columns)

    def _with_images(self, own: Callable[[c.Handle], c.Handle]) -> Transform:
        """Passes each of its images through `own`."""
        if self.kind == "composite":
            return Transform.chain(part._with_images(own) for part in self.parts)
        stage = c.transform_stages(self._handle).contents
        if not stage.image:
            return self
        make = c.transform_displacement_field if stage.degree == 1 else c.transform_bspline
        return Transform(make(own(c.Handle(c.image_ref(stage.image), c.image_unref))))

    def __repr__(self) -> str:
        kinds = ", then ".join(one.kind for one in self.parts)
        return f"<Transform in {self.dimension}-D: {kinds}>"
