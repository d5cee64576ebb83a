"""DLPack's tensors, through which every array comes in and goes out."""

from __future__ import annotations

import ctypes as ct
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from . import _library as c
from ._device import Device, device_of_dlpack
from .errors import ArgumentError, Error, MismatchError, UnsupportedError

VERSIONED, UNVERSIONED = b"dltensor_versioned", b"dltensor"
CODES = {"i": 0, "u": 1, "f": 2, "c": 5, "b": 6}
READ_ONLY, IS_COPIED = 1, 2  # of a tensor
VECTOR, WRITABLE, IN_ORDER = 1, 2, 4  # of <voxgraft/dlpack.h>
LEGACY_STREAM, ALL_STREAMS = 1, -1


class Tensor(ct.Structure):
    _fields_ = [
        ("data", ct.c_void_p),
        ("device_type", ct.c_int32),
        ("device_id", ct.c_int32),
        ("ndim", ct.c_int32),
        ("code", ct.c_uint8),
        ("bits", ct.c_uint8),
        ("lanes", ct.c_uint16),
        ("shape", ct.POINTER(ct.c_int64)),
        ("strides", ct.POINTER(ct.c_int64)),
        ("byte_offset", ct.c_uint64),
    ]


class Versioned(ct.Structure):
    _fields_ = [
        ("major", ct.c_uint32),
        ("minor", ct.c_uint32),
        ("manager", ct.c_void_p),
        ("deleter", ct.c_void_p),
        ("flags", ct.c_uint64),
        ("tensor", Tensor),
    ]


class Unversioned(ct.Structure):
    _fields_ = [("tensor", Tensor), ("manager", ct.c_void_p), ("deleter", ct.c_void_p)]


def _python_api(name: str, result: Any, *arguments: Any) -> Any:
    return ct.PYFUNCTYPE(result, *arguments)((name, ct.pythonapi))


_retain = _python_api("Py_IncRef", None, ct.py_object)
_release = _python_api("Py_DecRef", None, ct.py_object)
_new_capsule = _python_api("PyCapsule_New", ct.py_object, ct.c_void_p, ct.c_char_p, ct.c_void_p)
is_capsule = _python_api("PyCapsule_IsValid", ct.c_int, ct.py_object, ct.c_char_p)
open_capsule = _python_api("PyCapsule_GetPointer", ct.c_void_p, ct.py_object, ct.c_char_p)
_capsule_of = ct.PYFUNCTYPE(ct.py_object, ct.c_void_p)(("capsule_of", c.native))
_Deleter = ct.CFUNCTYPE(None, ct.c_void_p)
_retain((VERSIONED, UNVERSIONED))  # capsules point into them, and may outlive this module


def _manage(managed: Versioned | Unversioned, owner: object) -> object:
    """Keeps the tensor and its owner alive until the deleter is called. Returns what holds both."""
    manager = (managed, owner)
    is_versioned = isinstance(managed, Versioned)
    deleter = c.native.release_versioned if is_versioned else c.native.release_unversioned
    managed.manager, managed.deleter = id(manager), ct.cast(deleter, ct.c_void_p)
    _retain(manager)
    return manager


# ---- In ----


@dataclass
class Offer:
    """An array as its library has described it, and the stream in which its voxels are ready."""

    managed: Versioned
    keeper: object  # of the memory
    stream: int | None
    tells_read_only: bool = True

    @property
    def device(self) -> Device:
        return device_of_dlpack(self.managed.tensor.device_type, self.managed.tensor.device_id)

    @property
    def address(self) -> int:
        return int((self.managed.tensor.data or 0) + self.managed.tensor.byte_offset)

    @property
    def is_copy(self) -> bool:
        return bool(self.managed.flags & IS_COPIED)

    @property
    def form(self) -> tuple[object, ...]:
        one = self.managed.tensor
        return one.shape[: one.ndim], one.code, one.bits, one.device_type, one.device_id

    @property
    def layout(self) -> tuple[object, ...]:
        one = self.managed.tensor
        return self.address, one.strides[: one.ndim] if one.strides else None

    def after_all_streams(self) -> Offer:
        return replace(self, stream=self.stream and ALL_STREAMS)

    def accept(self, vector: bool, in_order: bool = False) -> tuple[c.Handle, str | None]:
        """Waits for the stream, unless the image is for work `in_order`. Returns the image, and why
        it cannot be written, if so."""
        flags = VECTOR * vector | IN_ORDER * (in_order and self.stream == LEGACY_STREAM)
        managed = Versioned.from_buffer_copy(self.managed)
        start = (self.device._context, ct.addressof(managed))
        manager, why_read_only = _manage(managed, self), None
        try:
            try:
                pointer = c.image_from_dlpack(*start, flags | WRITABLE, self.stream)
            except ArgumentError as refusal:
                why_read_only = str(refusal)
                pointer = c.image_from_dlpack(*start, flags, self.stream)
        except Error:
            _release(manager)
            raise
        return c.Handle(pointer, c.image_unref), why_read_only

    def is_wrapped_by(self, image: c.Handle) -> bool:
        """And not copied, as one with gaps is."""
        return bool(c.image_read_device(image, self.device._context, 0) == self.address)


def capsule_from(array: Any, stream: int | None) -> object:
    try:
        return array.__dlpack__(stream=stream, max_version=(1, 0))
    except TypeError:
        return array.__dlpack__(stream=stream)


def offer_by_dlpack(array: Any) -> Offer:
    is_cuda = device_of_dlpack(*array.__dlpack_device__()).kind == "cuda"
    stream = LEGACY_STREAM if is_cuda else None  # which the library's own streams follow
    capsule = capsule_from(array, stream)
    # The capsule stays unconsumed, so it keeps the memory.
    if is_capsule(capsule, VERSIONED):
        return Offer(Versioned.from_address(open_capsule(capsule, VERSIONED)), capsule, stream)
    managed = Versioned(1, tensor=Tensor.from_address(open_capsule(capsule, UNVERSIONED)))
    return Offer(managed, capsule, stream, tells_read_only=False)


def offer_by_interface(
    interface: Mapping[str, Any], place: Device, keeper: object, stream: int | None
) -> Offer:
    return Offer(_describe(interface, place), keeper, stream)


def _describe(interface: Mapping[str, Any], place: Device) -> Versioned:
    dtype, shape = np.dtype(interface["typestr"]), interface["shape"]
    is_long = dtype.itemsize > (16 if dtype.kind == "c" else 8)
    if dtype.kind not in CODES or dtype == np.float16 or is_long or not dtype.isnative:
        raise MismatchError(
            f"{dtype} is not a pixel type: use integers, float32, float64, complex64 or complex128"
        )
    strides = interface.get("strides")
    if interface.get("mask") is not None or any(step % dtype.itemsize for step in strides or ()):
        raise UnsupportedError("the array has a mask, or strides that are not whole elements")
    address, is_read_only = interface["data"]
    lengths = ct.c_int64 * len(shape)
    tensor = Tensor(int(address), *place._dlpack, len(shape), CODES[dtype.kind], 8 * dtype.itemsize)
    tensor.lanes, tensor.shape = 1, lengths(*shape)
    if strides:
        tensor.strides = lengths(*(step // dtype.itemsize for step in strides))
    return Versioned(1, flags=READ_ONLY * is_read_only, tensor=tensor)


# ---- Out ----


def read_only_capsule(image: c.Handle, side: Device, stream: int) -> object:
    """A versioned one, whose voxels are ready for that stream."""
    return _capsule_of(c.image_to_dlpack(image.pointer, side._context.pointer, 0, stream))


class Export:
    """An image's voxels on one side, for as long as this object lives."""

    def __init__(
        self, image: c.Handle, side: Device, writable: bool, stream: int = ALL_STREAMS
    ) -> None:
        pointer = c.image_to_dlpack(image, side._context, WRITABLE * writable, stream)
        self.managed = Versioned.from_address(pointer)
        self.handle = c.Handle(pointer, _Deleter(self.managed.deleter))

    def interface(self, dtype: np.dtype[Any]) -> dict[str, Any]:
        tensor = self.managed.tensor
        return {
            "version": 3,
            "shape": tuple(tensor.shape[: tensor.ndim]),
            "typestr": dtype.str,
            "strides": None,
            "data": (tensor.data, bool(self.managed.flags & READ_ONLY)),
        }

    def capsule(self, versioned: bool, is_copy: bool) -> object:
        tensor, flags = self.managed.tensor, self.managed.flags | IS_COPIED * is_copy
        managed = Versioned(1, flags=flags, tensor=tensor) if versioned else Unversioned(tensor)
        _manage(managed, self)
        name = VERSIONED if versioned else UNVERSIONED
        return _new_capsule(ct.addressof(managed), name, c.native.destroy_capsule)
