"""The three protocols that lend an image's voxels."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, Any

from ._device import Device, device, device_of_dlpack
from ._tensors import ALL_STREAMS, Export

if TYPE_CHECKING:
    from ._image import Image


class WritableExport(Export):
    def __init__(self, image: Image, side: Device) -> None:
        image._prepare_to_change()
        super().__init__(image._current(), side, writable=True)
        image._voxels.export_sides.append(side)
        self.ending = (image._voxels, side)

    def __del__(self) -> None:
        if hasattr(self, "ending"):
            voxels, side = self.ending
            del self.handle  # brings wrapped memory up to date
            voxels.export_sides.remove(side)
            if voxels.tell_owner:
                voxels.tell_owner()


class Exporter(ABC):
    """Speaks NumPy's array interface, CUDA's, and DLPack."""

    _lent: dict[int, Export]  # by address: the consumer of an interface retains this object alone

    @abstractmethod
    def _exported_image(self) -> Image: ...

    @abstractmethod
    def _export(self, side: Device) -> Export: ...

    def _capsule(self, side: Device, versioned: bool, stream: int) -> object:
        return self._export(side).capsule(versioned, is_copy=False)

    def _interface(self, side: Device) -> dict[str, Any]:
        dtype = self._exported_image().dtype  # while the card may still be at work
        export = self._export(side)
        self._lent[export.managed.tensor.data] = export
        return export.interface(dtype)

    @property
    def __array_interface__(self) -> dict[str, Any]:
        return self._interface(device("cpu"))

    @property
    def __cuda_array_interface__(self) -> dict[str, Any]:
        side = self._exported_image().device
        if side.kind != "cuda":
            raise AttributeError(f"the image is on {side.name}: use its method to('cuda')")
        return {**self._interface(side), "stream": None}

    def __dlpack_device__(self) -> tuple[int, int]:
        return self._exported_image().device._dlpack

    def __dlpack__(
        self,
        *,
        stream: object = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Any:
        """The voxels are complete for later work in `stream`, and without one, on return."""
        image = self._exported_image()
        side = device_of_dlpack(*dl_device) if dl_device else image.device
        versioned = max_version is not None and max_version[0] >= 1
        if copy is False and side.name != image.device.name:
            raise BufferError(f"the image is on {image.device.name}, not on {side.name}")
        owner = image._voxels.owner
        if not (versioned or copy) and owner and owner.why_read_only:
            raise BufferError("DLPack before version 1 cannot say that memory is read-only")
        if copy:
            return WritableExport(image.copy(), side).capsule(versioned, is_copy=True)
        named = stream if isinstance(stream, int) and stream >= 0 else ALL_STREAMS
        return self._capsule(side, versioned, named)


class Writable(Exporter):
    """An image that is to be written: by a `Kernel`, or through an array that is made from this."""

    def __init__(self, image: Image) -> None:
        self.image, self._lent = image, {}

    def _exported_image(self) -> Image:
        return self.image

    def _export(self, side: Device) -> Export:
        return WritableExport(self.image, side)
