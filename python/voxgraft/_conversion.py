"""Turns what other libraries call arrays and images into ours, or says what would be lost."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import partial
from numbers import Number
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _image, _simpleitk, _vtk
from . import _library as c
from ._owners import is_tensor, owner_of
from ._sharing import Exporter, Writable
from .errors import ArgumentError


def is_ours(value: object) -> bool:
    return isinstance(value, Exporter)


def has_grid(value: object) -> bool:
    return is_ours(value) or _vtk.is_vtk_image(value) or _simpleitk.is_simpleitk_image(value)


def is_followed(value: object) -> bool:
    """Whether an image of it sees its later changes, wherever its voxels go."""
    return is_ours(value) or isinstance(value, np.ndarray) or is_tensor(value)


def _is_list(value: object) -> bool:
    return isinstance(value, (list, tuple)) and not is_ours(value)


def is_list_of_images(value: Any) -> bool:
    """Or of arrays, but not of numbers."""
    return (
        _is_list(value)
        and len(value) > 0
        and not any(isinstance(one, (Number, np.generic)) or _is_list(one) for one in value)
    )


def _refuse_losses(value: Any) -> None:
    """NumPy would take these without their grids and masks."""
    if _is_list(value):
        for one in () if value and isinstance(value[0], (int, float)) else value:
            if has_grid(one) or np.ma.is_masked(one):
                raise ArgumentError(
                    "a list of images or masked arrays is no image: join_series stacks images with "
                    "their grid, and compose makes them components"
                )
            _refuse_losses(one)
    elif hasattr(value, "GetSpacing") or (hasattr(value, "spacing") and hasattr(value, "origin")):
        raise ArgumentError(
            f"the grid of a {type(value).__name__} would be lost: give its voxels as an array, "
            "with asimage(array, spacing=, origin=, direction=)"
        )


def _filled(name: str, values: ArrayLike, shape: tuple[int, ...]) -> Any:
    flat, count = np.asarray(values, float).ravel(), int(np.prod(shape))
    if flat.size != count and (flat.size != 1 or len(shape) > 1):
        raise ArgumentError(f"{name} has {flat.size} values, and must have {count}")
    if name != "origin" and not flat.any():
        raise ArgumentError(f"{name} cannot be all 0")
    return np.resize(flat, shape)


def _with_grid(image: _image.Image, grid: dict[str, ArrayLike]) -> _image.Image:
    info, axes = c.Info.from_buffer_copy(image._info), image.dimension
    for name, values in grid.items():
        shape = (axes, axes) if name == "direction" else (axes,)
        stored = np.ctypeslib.as_array(getattr(info, name))
        stored[tuple(map(slice, shape))] = _filled(name, values, shape)
    return image._on_grid(info)


def _with_kind(image: _image.Image, kind: str) -> _image.Image:
    if kind not in c.KIND_NAMES:
        raise ArgumentError(f"kind={kind!r} is not one of {', '.join(c.KIND_NAMES)}")
    info = c.Info.from_buffer_copy(image._info)
    info.kind = c.KIND_NAMES.index(kind)
    changed = image._on_grid(info)
    if changed.kind != kind:
        raise ArgumentError(f"kind={kind!r} does not fit voxels of {image.components} components")
    return changed


def asimage(
    array: _image.ImageLike,
    *,
    vector: bool = False,
    kind: str | None = None,
    spacing: ArrayLike | None = None,
    origin: ArrayLike | None = None,
    direction: ArrayLike | None = None,
    metadata: Mapping[str, str] | None = None,
) -> _image.Image:
    """Wraps an array or a vtkImageData, or gives an image another grid, without a copy.

    The array's last axis is x, or with `vector` the components. Geometry is given x first.
    `kind` says what the components are: "vector", "complex", "colour" or "symmetric_tensor".
    The image follows the array's changes. If that is not contiguous in C's order, each use copies
    it, and the image is read-only. An image of SimpleITK's is copied once, with its grid.
    `metadata` replaces the image's own, which stays only if the grid does.
    """
    given = {"spacing": spacing, "origin": origin, "direction": direction}
    grid = {name: values for name, values in given.items() if values is not None}
    if isinstance(array, Writable):
        array = array.image
    if isinstance(array, _image.Image):
        image = array[0] if isinstance(array, _image.Results) else array
    elif _vtk.is_vtk_image(array):
        image = asimage(_vtk.voxels_of(array), vector=True)
        image._voxels.tell_owner = partial(_vtk.tell_modified, array)
        grid = {**_vtk.geometry_of(array), **grid}
    elif _simpleitk.is_simpleitk_image(array):
        image = asimage(_simpleitk.voxels_of(array), vector=True)
        if metadata is None and not grid:
            metadata = _simpleitk.metadata_of(array) or None
        grid = {**_simpleitk.geometry_of(array), **grid}
    else:
        if not is_followed(array):
            _refuse_losses(array)
        owner = owner_of(array, vector)
        image = _image.Image._of(owner.handle, owner.device, owner)
    image = _with_kind(image, kind) if kind and kind != image.kind else image
    image = _with_grid(image, grid) if grid else image
    return image if metadata is None else image._with_metadata(metadata)


def wrap_like(array: Any, like: c.Info | None) -> _image.Image:
    """A bare array beside an image has no grid, so it takes the image's."""
    if like is None or has_grid(array):
        return asimage(array)
    axes = like.dimension
    image = asimage(array, vector=len(np.shape(array)) == axes + 1)
    if image.size != tuple(like.size[:axes]):
        return image
    info = c.Info.from_buffer_copy(image._info)
    info.spacing, info.origin, info.direction = like.spacing, like.origin, like.direction
    return image._on_grid(info)


def as_inputs(values: Sequence[Any]) -> list[_image.Image | None]:
    """The images for one call."""
    images = [asimage(one) if has_grid(one) else None for one in values]
    like = next((image._info for image in images if image is not None), None)
    for number, value in enumerate(values):
        if images[number] is None and value is not None:
            images[number] = image = wrap_like(value, like)
            if image._voxels.owner:
                image._voxels.owner.is_fresh = True
    return images


def check_writes_arrive(array: Any) -> None:
    """Refuses what comes in as a copy, which nobody else would see."""
    if is_followed(array) or _vtk.is_vtk_image(array):
        return
    if has_grid(array) or not np.may_share_memory(np.asarray(array), np.asarray(array)):
        raise ArgumentError(
            f"a {type(array).__name__} cannot be written, since it comes in as a copy: use an array"
        )


def writable(array: _image.ImageLike) -> Writable:
    """Marks an array or an image as one that a `Kernel` writes."""
    check_writes_arrive(array)
    return asimage(array).writable()
