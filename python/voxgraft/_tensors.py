"""DLPack's tensors, through which every array comes in and goes out."""

from __future__ import annotations

import ctypes as ct
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from . import _library as c
from ._device import Device, card_holding, device, device_of_dlpack
from .errors import ArgumentError, MismatchError, UnsupportedError

VERSIONED, UNVERSIONED = b"dltensor_versioned", b"dltensor"
CODES = {"i": 0, "u": 1, "f": 2, "b": 6}
READ_ONLY, IS_COPIED = 1, 2  # of a tensor
VECTOR, WRITABLE = 1, 2  # of <voxgraft/dlpack.h>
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
_is_capsule = _python_api("PyCapsule_IsValid", ct.c_int, ct.py_object, ct.c_char_p)
_open_capsule = _python_api("PyCapsule_GetPointer", ct.c_void_p, ct.py_object, ct.c_char_p)
_destructors = ct.CDLL(str(c.FOLDER / "capsules.so"))
_retain((VERSIONED, UNVERSIONED))  # capsules point into them, and may outlive this module


def _manage(managed: Versioned | Unversioned, owner: object) -> object:
    """Keeps the tensor and its owner alive until the deleter is called. Returns what holds both."""
    manager = (managed, owner)
    is_versioned = isinstance(managed, Versioned)
    deleter = _destructors.release_versioned if is_versioned else _destructors.release_unversioned
    managed.manager, managed.deleter = id(manager), ct.cast(deleter, ct.c_void_p)
    _retain(manager)
    return manager


# ---- In ----


@dataclass
class Imported:
    handle: c.Handle
    device: Device
    why_not_writable: str | None
    is_wrapped: bool  # and not copied


def import_array(array: Any, vector: bool) -> Imported:
    if hasattr(array, "__dlpack__") and not isinstance(array, np.ndarray):
        return _import_dlpack(array, vector)
    if interface := getattr(array, "__cuda_array_interface__", None):
        card = card_holding(int(interface["data"][0]))
        return _import(_describe(interface, card), array, vector, ALL_STREAMS)
    given = np.asarray(array)
    is_usable = given.flags.c_contiguous and given.flags.aligned and given.dtype.isnative
    packed = given if is_usable else given.astype(given.dtype.newbyteorder("="), order="C")
    imported = _import(_describe(packed.__array_interface__, device("cpu")), packed, vector, None)
    if not is_usable:
        imported.is_wrapped = False
        imported.why_not_writable = (
            "the array cannot be written: it is not contiguous in C's order, aligned and native"
        )
    return imported


def _import_dlpack(array: Any, vector: bool) -> Imported:
    is_cuda = device_of_dlpack(*array.__dlpack_device__()).kind == "cuda"
    stream = LEGACY_STREAM if is_cuda else None
    try:
        capsule = array.__dlpack__(stream=stream, max_version=(1, 0))
    except TypeError:
        capsule = array.__dlpack__(stream=stream)
    # The capsule stays unconsumed, so it is the owner.
    if _is_capsule(capsule, VERSIONED):
        managed = Versioned.from_buffer_copy(
            Versioned.from_address(_open_capsule(capsule, VERSIONED))
        )
    else:
        managed = Versioned(1, tensor=Tensor.from_address(_open_capsule(capsule, UNVERSIONED)))
    return _import(managed, capsule, vector, stream)


def _describe(interface: Mapping[str, Any], place: Device) -> Versioned:
    dtype, shape = np.dtype(interface["typestr"]), interface["shape"]
    if dtype.kind not in CODES or dtype == np.float16 or dtype.itemsize > 8 or not dtype.isnative:
        raise MismatchError(f"{dtype} is not a pixel type: use integers, float32 or float64")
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


def _import(managed: Versioned, owner: object, vector: bool, stream: int | None) -> Imported:
    place = device_of_dlpack(managed.tensor.device_type, managed.tensor.device_id)
    manager, why_not_writable = _manage(managed, owner), None
    start = (place._context, ct.addressof(managed))
    try:
        try:
            pointer = c.image_from_dlpack(*start, VECTOR * vector | WRITABLE, stream)
        except ArgumentError as refusal:
            why_not_writable = str(refusal)
            pointer = c.image_from_dlpack(*start, VECTOR * vector, stream)
    except Exception:
        _release(manager)
        raise
    handle = c.Handle(pointer, c.image_unref)
    first = managed.tensor.data + managed.tensor.byte_offset
    is_wrapped = not why_not_writable or c.image_read_device(handle, place._context, 0) == first
    return Imported(handle, place, why_not_writable, is_wrapped)


# ---- Out ----


class Export:
    """An image's voxels on one side, for as long as this object lives."""

    def __init__(self, image: c.Handle, side: Device, writable: bool) -> None:
        pointer = c.image_to_dlpack(image, side._context, WRITABLE * writable)
        self.managed = Versioned.from_address(pointer)
        self.handle = c.Handle(pointer, ct.CFUNCTYPE(None, ct.c_void_p)(self.managed.deleter))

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
        return _new_capsule(ct.addressof(managed), name, _destructors.destroy_capsule)
