"""The C API, as ctypes sees it. Each call releases the GIL, and raises if it fails."""

from __future__ import annotations

import os
from collections.abc import Callable
from ctypes import (
    CDLL,
    CFUNCTYPE,
    POINTER,
    Structure,
    c_bool,
    c_char_p,
    c_double,
    c_int,
    c_int64,
    c_size_t,
    c_uint,
    c_uint64,
    c_void_p,
    cast,
)
from functools import cache
from pathlib import Path
from typing import Any

from .errors import _BY_STATUS, ArgumentError, Error

FOLDER = Path(__file__).parent / "lib"
AXES = 4
TYPE_NAMES = ("u8", "i8", "u16", "i16", "u32", "i32", "u64", "i64", "f32", "f64")  # from 1 on
KIND_NAMES = ("vector", "complex", "colour", "symmetric_tensor")


class Info(Structure):
    _fields_ = [
        ("struct_size", c_size_t),
        ("type", c_int),
        ("dimension", c_int),
        ("components", c_int64),
        ("size", c_int64 * AXES),
        ("spacing", c_double * AXES),
        ("origin", c_double * AXES),
        ("direction", c_double * AXES * AXES),
        ("kind", c_int),
        ("reserved", c_uint64 * 3),
    ]


class ParameterEntry(Structure):
    _fields_ = [
        ("name", c_char_p),
        ("kind", c_int),
        ("flags", c_uint),
        ("initial", c_char_p),
        ("range", c_char_p),
        ("help", c_char_p),
        ("object_type", c_void_p),
        ("reserved", c_uint64 * 4),
    ]


class Column(Structure):
    _fields_ = [("name", c_char_p), ("type", c_int), ("rows", c_int64), ("values", c_void_p)]


class ProjectionEntry(Structure):
    _fields_ = [
        ("struct_size", c_size_t),
        ("source_to_isocenter", c_double),
        ("source_to_detector", c_double),
        ("gantry_angle", c_double),
        ("projection_offset", c_double * 2),
        ("out_of_plane_angle", c_double),
        ("in_plane_angle", c_double),
        ("source_offset", c_double * 2),
        ("collimation", c_double * 4),
        ("reserved", c_uint64 * 4),
    ]


class SeriesEntry(Structure):
    _fields_ = [
        ("uid", c_char_p),
        ("description", c_char_p),
        ("modality", c_char_p),
        ("series_number", c_int64),
        ("files", POINTER(c_char_p)),
        ("info", POINTER(Info)),
        ("refusal", c_char_p),
        ("reserved", c_uint64 * 8),
    ]


class ObjectOutput(Structure):
    _fields_ = [("name", c_char_p), ("type", c_void_p)]


class Affine(Structure):
    _fields_ = [("matrix", c_double * AXES * AXES), ("offset", c_double * AXES)]


class Stage(Structure):
    _fields_ = [("affine", Affine), ("image", c_void_p), ("degree", c_int)]


Hook = CFUNCTYPE(c_int, c_void_p)


class FilterType(Structure):
    _fields_ = [
        ("struct_size", c_size_t),
        ("name", c_char_p),
        ("help", c_char_p),
        ("inputs", c_int),
        ("optional_inputs", c_int),
        ("outputs", c_int),
        ("flags", c_uint),
        ("types", c_uint),
        ("dimensions", c_uint),
        ("output_type", c_int),
        ("parameters", POINTER(ParameterEntry)),
        ("measurements", POINTER(c_char_p)),
        ("generate_output_information", c_void_p),
        ("generate_input_requested_region", c_void_p),
        ("expression", c_char_p),
        ("generate_data", c_void_p),
        ("gpu_generate_data", Hook),
        ("generate_pipeline", c_void_p),
        ("state_size", c_size_t),
        ("free_state", c_void_p),
        ("is_outdated", c_void_p),
        ("example", c_char_p),
        ("tolerance", c_double),
        ("end_update", c_void_p),
        ("objects", POINTER(ObjectOutput)),
        ("traversal", c_void_p),
        ("reserved", c_uint64 * 13),
    ]


def encode(text: str | os.PathLike[str]) -> bytes:
    encoded = os.fsencode(text)
    if b"\0" in encoded:
        raise ArgumentError(f"{text!r} holds a null character")
    return encoded


@cache
def _is_text(kind: type) -> bool:
    return issubclass(kind, (str, os.PathLike))


def _encoded(values: tuple[Any, ...]) -> list[object]:
    return [encode(one) if _is_text(one.__class__) else one for one in values]


_library = CDLL(str(FOLDER / "libvoxgraft.so.0"))
native = CDLL(str(FOLDER / "native.so"))  # the package's own C files


def address_of(name: str) -> c_void_p:
    return cast(_library["vxg_" + name], c_void_p)


_NATIVE_NEEDS = (
    "cancel update_all submit output_info output set_image pipeline_count pipeline_release "
    "image_from_dlpack image_with_info image_overlaps image_info info_bytes image_ref image_unref"
)
_needed: list[Any] = [address_of(name) for name in _NATIVE_NEEDS.split()]
(c_void_p * len(_needed)).in_dll(native, "voxgraft")[:] = _needed


def _plain(name: str, result: Any, *arguments: Any) -> Callable[..., Any]:
    function = _library["vxg_" + name]
    function.restype, function.argtypes = result, arguments
    return function


_last_error = _plain("last_error", c_char_p)
_last_status = _plain("last_status", c_int)


def failure() -> Error:
    return _BY_STATUS.get(_last_status(), Error)(_last_error().decode(errors="replace"))


def _status(name: str, *arguments: Any) -> Callable[..., None]:
    function = _plain(name, c_int, *arguments)
    takes_text = c_char_p in arguments

    def checked(*values: object) -> None:
        if function(*(_encoded(values) if takes_text else values)):
            raise failure()

    return checked


def _pointer(name: str, *arguments: Any, result: Any = c_void_p) -> Callable[..., Any]:
    function = _plain(name, result, *arguments)
    takes_text = c_char_p in arguments

    def checked(*values: object) -> Any:
        if pointer := function(*(_encoded(values) if takes_text else values)):
            return pointer
        raise failure()

    return checked


class Handle:
    """Owns a pointer, and stands for it in calls."""

    def __init__(self, pointer: int, free: Callable[[int], object]) -> None:
        self._as_parameter_ = self.pointer = pointer
        self._free = free

    def __del__(self) -> None:
        self._free(self.pointer)

    def __reduce__(self) -> str:
        raise TypeError("a handle of the C library cannot be copied or pickled")


_P, _TEXT = c_void_p, c_char_p
_REALS, _INFO, _TYPE = POINTER(c_double), POINTER(Info), POINTER(FilterType)

version = _plain("version", c_char_p)
load_plugin = _status("load_plugin", _TEXT)
filter_type_at = _plain("filter_type_at", _TYPE, c_int)
filter_type_find = _pointer("filter_type_find", _TEXT, result=_TYPE)
filter_type_of = _pointer("filter_type_of", _P, result=_TYPE)

context_new = _pointer("context_new", _TEXT)
context_free = _plain("context_free", None, _P)
context_device = _plain("context_device", c_char_p, _P)
context_description = _plain("context_description", c_char_p, _P)
context_set = _status("context_set", _P, c_int, c_int64)
context_trim = _plain("context_trim", None, _P)
context_count = _plain("context_count", c_int64, _P, c_int)

info_bytes = _plain("info_bytes", c_size_t, _INFO)

series_list_new = _pointer("series_list_new", _TEXT)
series_at = _plain("series_at", POINTER(SeriesEntry), _P, c_int)
series_list_free = _plain("series_list_free", None, _P)

image_ref = _pointer("image_ref", _P)
image_unref = _plain("image_unref", None, _P)
image_info = _pointer("image_info", _P, result=_INFO)
image_with_info = _pointer("image_with_info", _P, _INFO)
image_overlaps = _plain("image_overlaps", c_bool, _P, _P)
image_read_device = _pointer("image_read_device", _P, _P, c_int)
image_modified = _status("image_modified", _P)
image_from_dlpack = _pointer("image_from_dlpack", _P, _P, c_uint, _P)
image_to_dlpack = _pointer("image_to_dlpack_in_stream", _P, _P, c_uint, _P)
image_wait = _status("image_wait", _P)

object_ref = _pointer("object_ref", _P)
object_data = _pointer("object_data", _P, _P)
object_unref = _plain("object_unref", None, _P)
transform_new = _pointer("transform_new", _TEXT, c_int, c_int64, _P, c_int64, _P)
transform_euler = _pointer("transform_euler", c_int, _REALS, _REALS, _REALS)
transform_affine = _pointer("transform_affine", c_int, _REALS, _REALS, _REALS)
transform_similarity = _pointer("transform_similarity", c_int, c_double, _REALS, _REALS, _REALS)
transform_displacement_field = _pointer("transform_displacement_field", _P)
transform_compose = _pointer("transform_compose", _P, _P)
transform_bspline = _pointer("transform_bspline", _P)
transform_chain = _pointer("transform_chain", c_int, _P)
transform_inverse = _pointer("transform_inverse", _P)
transform_kind = _plain("transform_kind", c_char_p, _P)
transform_dimension = _plain("transform_dimension", c_int, _P)
transform_part = _plain("transform_part", _P, _P, c_int)
transform_stages = _plain("transform_stages", POINTER(Stage), _P)
transform_parameters = _plain("transform_parameters", c_int64, _P, _P)
transform_fixed_parameters = _plain("transform_fixed_parameters", c_int64, _P, _P)
transform_with_parameters = _pointer("transform_with_parameters", _P, c_int64, _P)
transform_with_fixed_parameters = _pointer("transform_with_fixed_parameters", _P, c_int64, _P)
transform_points = _status("transform_points", _P, c_int64, _P, _P)
transform_jacobian = _status("transform_jacobian", _P, _P, _P)
transform_parameter_jacobian = _status("transform_parameter_jacobian", _P, _P, _P)
transform_read = _pointer("transform_read", _TEXT)
transform_write = _status("transform_write", _TEXT, _P)
geometry_new = _pointer("geometry_new", c_int64, POINTER(ProjectionEntry), c_double)
geometry_write = _status("geometry_write", _TEXT, _P)

pipeline_new = _pointer("pipeline_new", _P)
pipeline_free = _plain("pipeline_free", None, _P)
pipeline_clear_error = _plain("pipeline_clear_error", None, _P)
pipeline_count = _plain("pipeline_count", c_int64, _P, c_int)
add = _pointer("add", _P, _TEXT, _P)
add_type = _pointer("add_type", _P, _TYPE, _P)
add_image = _pointer("add_image", _P, _P)
set_image = _status("set_image", _P, _P)
connect = _status("connect", _P, c_int, _P, c_int)
remove = _status("remove", _P)
parse = _status("parse", _P, _TEXT)
find = _pointer("find", _P, _TEXT)
set_text = _status("set_text", _P, _TEXT, _TEXT)
set_object = _status("set_object", _P, _TEXT, _P)
set_measured = _status("set_measured", _P, _TEXT, _P, _TEXT)
update = _status("update", _P)
submit = _status("submit", _P, _P)
update_region = _status("update_region", _P, POINTER(c_int64), POINTER(c_int64))
update_all = _status("update_all", _P, c_int, _P)
cancel = _plain("cancel", None, _P)
output_info = _pointer("output_info", _P, c_int, result=_INFO)
output = _pointer("output", _P, c_int)
keep = _status("keep", _P, c_bool)
bind_output = _status("bind_output", _P, c_int, _P)
measurement = _status("measurement", _P, _TEXT, _REALS)
output_object = _pointer("output_object", _P, _TEXT)
columns = _pointer("columns", _P, result=POINTER(Column))
explain = _pointer("explain", _P, result=c_char_p)

# A job remembers its first failure, so a hook need not check these.
job_input = _plain("job_input", _P, _P, c_int, c_int)
job_edit = _plain("job_edit", _P, _P, _P)
job_kernel = _plain("job_kernel", _P, _P, c_char_p, c_char_p)
pass_view = _plain("pass_view", None, _P, _P)
pass_integer = _plain("pass_integer", None, _P, c_int64)
pass_real = _plain("pass_real", None, _P, c_double)
pass_struct = _plain("pass_struct", None, _P, c_char_p, c_size_t)
launch = _plain("launch", c_int, _P, POINTER(c_int64), POINTER(c_int), c_size_t)
launch_over = _plain("launch_over", c_int, _P, c_int64)
