"""Images, and what filters return."""

from __future__ import annotations

import tempfile
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any, Protocol, Union

import numpy as np
from numpy.typing import ArrayLike

from . import _calls, _conversion, _metadata
from . import _library as c
from ._descriptors import Descriptor
from ._device import Device, device
from ._operators import Operand
from ._owners import Owner
from ._sharing import Exporter, Writable
from ._tensors import Export, read_only_capsule
from ._voxels import Voxels
from .errors import ArgumentError, MismatchError, UnsupportedError


class DLPackArray(Protocol):
    def __dlpack_device__(self) -> Any: ...


class CudaArray(Protocol):
    @property
    def __cuda_array_interface__(self) -> Any: ...


class ImageWithGrid(Protocol):
    """Of VTK or SimpleITK."""

    def GetSpacing(self) -> Any: ...


ImageLike = Union["Image", ArrayLike, DLPackArray, CudaArray, ImageWithGrid]


class Image(Operand, Exporter):
    """Voxels on a grid. Filters and `asimage` make them. Arrays made from one are read-only."""

    _last_interface: tuple[int, dict[str, Any]] = -1, {}

    def __init__(self, voxels: Voxels, info: c.Info, place: Device, claims: bool = True) -> None:
        self._voxels, self._info, self._device = voxels, c.Info.from_buffer_copy(info), place
        self._claim = voxels.claim() if claims else None
        self._view: tuple[c.Handle, c.Handle] | None = None  # a handle, and the same on our grid
        self._lent = {}

    @staticmethod
    def _of(handle: c.Handle, place: Device, owner: Owner | None = None) -> Image:
        info = c.image_info(handle).contents
        return Image(Voxels(handle, c.info_bytes(info), owner), info, place)

    def _unclaimed(self) -> Image:
        """The same, for a lazy image to hold."""
        twin = Image(self._voxels, self._info, self._device, claims=False)
        twin._view = self._view
        return twin

    def _on_grid(self, info: c.Info) -> Image:
        handle = self._voxels.computed()
        view = c.Handle(c.image_with_info(self._computed(), info), c.image_unref)
        image = Image(self._voxels, c.image_info(view).contents, self._device)
        image._view = handle, view
        return image

    def _with_metadata(self, entries: Mapping[str, str]) -> Image:
        image = Image(self._voxels, self._info, self._device)
        image._view = self._voxels.computed(), _metadata.view_with(self._computed(), entries)
        return image

    @property
    def metadata(self) -> Mapping[str, str]:
        """Read-only: `asimage(image, metadata=)` gives an image with other metadata."""
        if call := self._voxels.call:
            run = _calls.Run(call)
            return _metadata.of_output(run.last, 0)
        return _metadata.of_image(self._computed())

    @property
    def device(self) -> Device:
        return self._device

    def compute(self) -> Image:
        """Runs the filters that a lazy image stands for, waits, and returns the image."""
        c.image_wait(self._computed())
        return self

    def to(self, name: str | Device) -> Image:
        """The same voxels, to be used on another device. They move when they are needed there."""
        moved = self._on_grid(self._info)
        moved._device = device(name)
        return moved

    def copy(self) -> Image:
        """An image with voxels of its own."""
        return self._apply("multiply", [self], constant=1).compute()

    def writable(self) -> Writable:
        """For arrays that can change the image, as in `np.asarray(image.writable())`."""
        return Writable(self)

    def modified(self) -> None:
        """Tells the owner of wrapped voxels that they have changed, if it is a vtkImageData."""
        if self._voxels.tell_owner:
            self._voxels.tell_owner()

    def _computed(self) -> c.Handle:
        handle = self._voxels.computed()
        if self._view is None:
            return handle
        if self._view[0] is not handle:
            self._view = handle, _metadata.view_like(handle, self._view[1])
        return self._view[1]

    def _current(self, in_order: bool = False) -> c.Handle:
        """The handle, with all that the owner may have written, or will have `in_order`."""
        voxels = self._voxels
        if voxels.owner:
            voxels.contents = voxels.owner.refresh(in_order)
        elif voxels.shows is not None:
            voxels.shows._current()
        return self._computed()

    def _leave_pipeline(self) -> None:
        """Gives the result of an update voxels of its own."""
        voxels = self._voxels
        with voxels.lock():
            if voxels.is_a_pipelines:
                self._current()
                voxels.contents = _calls.copy_of(voxels.computed(), self._device)
                voxels.is_a_pipelines, voxels.shows = False, None
                voxels.changes += 1

    def _prepare_to_change(self) -> None:
        if self._voxels.owner and (reason := self._voxels.owner.why_not_writable()):
            raise ArgumentError(reason)
        self._computed()
        self._leave_pipeline()
        self._voxels.changes += 1
        for reader in self._voxels.readers:
            reader.computed()

    def _publish_change(self) -> None:
        if side := self._voxels.outside:
            c.image_read_device(self._computed(), side._context, 0)
        self.modified()

    def _describe(self) -> c.Info:
        return self._info

    def _apply(self, name: str, inputs: list[Any], **parameters: object) -> Image:
        result: Image = _calls.call(name, inputs, parameters)
        return result

    def _wrap(self, array: Any, like: c.Info) -> Image:
        return _conversion.wrap_like(array, like)

    def _exported_image(self) -> Image:
        return self

    def _to_export(self) -> c.Handle:
        if self._voxels.shows is not None:  # the array must outlast the next update
            self._leave_pipeline()
        return self._current()

    def _export(self, side: Device) -> Export:
        return Export(self._to_export(), side, writable=False)

    def _interface(self, side: Device) -> dict[str, Any]:
        """Consumers ask several times, so the answer is kept for as long as it holds."""
        voxels = self._voxels
        if voxels.outside or side is not self._device or side.kind != "cuda":
            return super()._interface(side)
        if self._last_interface[0] != voxels.changes:
            self._last_interface = voxels.changes, super()._interface(side)
        return self._last_interface[1]

    def _capsule(self, side: Device, versioned: bool, stream: int) -> object:
        if versioned:
            return read_only_capsule(self._to_export(), side, stream)
        return Export(self._to_export(), side, False, stream).capsule(False, is_copy=False)

    def __reduce__(self) -> tuple[Any, ...]:
        grid = {"spacing": self.spacing, "origin": self.origin, "direction": self.direction}
        vector = len(self.shape) > self.dimension
        wrap = partial(_conversion.asimage, vector=vector, kind=self.kind, **grid)  # type: ignore[arg-type]
        return partial(wrap, metadata=dict(self.metadata) or None), (np.array(self),)

    def __repr__(self) -> str:
        size = " x ".join(map(str, self.size))
        pixel = f"{self.components} x {self.dtype}" if self.shape[self.dimension :] else self.dtype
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


class Results(Image, tuple[Image, dict[str, Any]]):  # type: ignore[misc]
    """What a filter with several results returns. It is a tuple, and also its first image."""

    def __init__(self, parts: tuple[Any, ...]) -> None:
        vars(self).update(vars(parts[0]))

    def __reduce__(self) -> tuple[Any, ...]:
        return Results, (tuple(self),)

    def __repr__(self) -> str:
        return repr(tuple(self))


def bundle(descriptor: Descriptor, outputs: list[Image], measurements: dict[str, Any]) -> Any:
    """What a filter returns: nothing, its one result, or a tuple."""
    if descriptor.only_object:
        return measurements[descriptor.only_object]
    parts = (*outputs, *[measurements] * bool(measurements))
    return Results(parts) if len(parts) > 1 else parts[0] if parts else None
