"""Images, and the conversion of other libraries' arrays."""

from __future__ import annotations

import tempfile
import threading
from functools import partial
from pathlib import Path
from typing import Any, Protocol, Union

import numpy as np
from numpy.typing import ArrayLike

from . import _calls, _vtk
from . import _library as c
from ._device import Device, device
from ._operators import Operand
from ._sharing import Exporter, Sharing, Writable
from ._tensors import Export, import_array
from .errors import ArgumentError, MismatchError, UnsupportedError


class DLPackArray(Protocol):
    def __dlpack_device__(self) -> Any: ...


class CudaArray(Protocol):
    @property
    def __cuda_array_interface__(self) -> Any: ...


class VtkImage(Protocol):
    def GetPointData(self) -> Any: ...


ImageLike = Union["Image", ArrayLike, DLPackArray, CudaArray, VtkImage]


class Image(Operand, Exporter):
    """Voxels on a grid. Filters and `asimage` make them. Arrays made from one are read-only."""

    def __init__(
        self,
        contents: c.Handle | _calls.Call,
        info: c.Info,
        place: Device,
        sharing: Sharing | None = None,
    ) -> None:
        self._contents, self._info = contents, c.Info.from_buffer_copy(info)
        self._device, self._sharing = place, sharing or Sharing()
        self._lent, self._lock = {}, threading.RLock()

    @staticmethod
    def _of(handle: c.Handle, place: Device, sharing: Sharing | None = None) -> Image:
        return Image(handle, c.image_info(handle).contents, place, sharing)

    @property
    def device(self) -> Device:
        return self._device

    def compute(self) -> Image:
        """Runs the filters that a lazy image stands for, and returns the image."""
        self._computed()
        return self

    def to(self, name: str | Device) -> Image:
        """The same voxels, to be used on another device. They move when they are needed there."""
        return Image(self._computed(), self._info, device(name), self._sharing)

    def copy(self) -> Image:
        """An image with voxels of its own."""
        return self._apply("multiply", [self], constant=1).compute()

    def writable(self) -> Writable:
        """For arrays that can change the image, as in `np.asarray(image.writable())`."""
        return Writable(self)

    def modified(self) -> None:
        """Tells the owner of wrapped voxels that they have changed, if it is a vtkImageData."""
        if self._sharing.tell_owner:
            self._sharing.tell_owner()

    def _computed(self) -> c.Handle:
        with self._lock:
            if isinstance(self._contents, _calls.Call):
                self._contents = _calls.Run(self._contents).outputs()[0]
            return self._contents

    def _current(self) -> c.Handle:
        """The handle, with all that the owner may have written."""
        handle = self._computed()
        if self._sharing.owner_side:
            c.image_modified(handle)
        return handle

    def _prepare_to_change(self) -> None:
        if self._sharing.why_not_writable:
            raise ArgumentError(self._sharing.why_not_writable)
        self._computed()
        for reader in list(self._sharing.lazy_readers.values()):
            reader.compute()

    def _publish_change(self) -> None:
        if side := self._sharing.outside:
            c.image_read_device(self._computed(), side._context, 0)
        self.modified()

    def _describe(self) -> c.Info:
        return self._info

    def _apply(self, name: str, inputs: list[Any], **parameters: object) -> Image:
        result: Image = _calls.call(name, inputs, parameters)
        return result

    def _wrap(self, array: Any, like: c.Info) -> Image:
        return wrap_like(array, like)

    def _exported_image(self) -> Image:
        return self

    def _export(self, side: Device) -> Export:
        return Export(self._current(), side, writable=False)

    def __reduce__(self) -> tuple[Any, ...]:
        grid = {"spacing": self.spacing, "origin": self.origin, "direction": self.direction}
        return partial(asimage, vector=self.components > 1, **grid), (np.array(self),)  # type: ignore[arg-type]

    def __repr__(self) -> str:
        size = " x ".join(map(str, self.size))
        pixel = f"{self.components} x {self.dtype}" if self.components > 1 else self.dtype
        return f"<Image {size} of {pixel}, spacing {self.spacing}, on {self.device.name}>"

    def _repr_png_(self) -> bytes | None:
        """What a notebook shows: the middle slices."""
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "preview.png")
            try:
                _calls.call("preview", [self.compute()], {"path": path})
            except (MismatchError, UnsupportedError):
                return None
            return path.read_bytes()


def _filled(name: str, values: ArrayLike, shape: tuple[int, ...]) -> Any:
    flat, count = np.asarray(values, float).ravel(), int(np.prod(shape))
    if flat.size != count and (flat.size != 1 or len(shape) > 1):
        raise ArgumentError(f"{name} has {flat.size} values, and must have {count}")
    if name != "origin" and not flat.any():
        raise ArgumentError(f"{name} cannot be all 0")
    return np.resize(flat, shape)


def _with_grid(image: Image, grid: dict[str, ArrayLike]) -> Image:
    info, axes = c.Info.from_buffer_copy(image._info), image.dimension
    for name, values in grid.items():
        shape = (axes, axes) if name == "direction" else (axes,)
        stored = np.ctypeslib.as_array(getattr(info, name))
        stored[tuple(map(slice, shape))] = _filled(name, values, shape)
    view = c.Handle(c.image_with_info(image._computed(), info), c.image_unref)
    return Image._of(view, image.device, image._sharing)


def asimage(
    array: ImageLike,
    *,
    vector: bool = False,
    spacing: ArrayLike | None = None,
    origin: ArrayLike | None = None,
    direction: ArrayLike | None = None,
) -> Image:
    """Wraps an array or a vtkImageData, or gives an image another grid, without a copy.

    The array's last axis is x, or with `vector` the components. Geometry is given x first.
    An array that is not contiguous in C's order is copied, and the image is then read-only.
    """
    given = {"spacing": spacing, "origin": origin, "direction": direction}
    grid = {name: values for name, values in given.items() if values is not None}
    if isinstance(array, Writable):
        array = array.image
    if isinstance(array, Image):
        image = array
    elif _vtk.is_vtk_image(array):
        image = asimage(_vtk.voxels_of(array), vector=True)
        image._sharing.tell_owner = partial(_vtk.tell_modified, array)
        grid = {**_vtk.geometry_of(array), **grid}
    else:
        found = import_array(array, vector)
        owner_side = found.device if found.is_wrapped else None
        sharing = Sharing(owner_side, why_not_writable=found.why_not_writable)
        image = Image._of(found.handle, found.device, sharing)
    return _with_grid(image, grid) if grid else image


def wrap_like(array: ImageLike, like: c.Info) -> Image:
    """A bare array beside an image has no grid, so it takes the image's."""
    if isinstance(array, (Image, Writable)) or _vtk.is_vtk_image(array):
        return asimage(array)
    axes = like.dimension
    image = asimage(array, vector=len(np.shape(array)) == axes + 1)  # type: ignore[arg-type]
    if image.size != tuple(like.size[:axes]):
        return image
    direction = np.array(like.direction)[:axes, :axes]
    return asimage(
        image, spacing=like.spacing[:axes], origin=like.origin[:axes], direction=direction
    )


def writable(array: ImageLike) -> Writable:
    """Marks an array or an image as one that a `Kernel` writes."""
    return asimage(array).writable()
