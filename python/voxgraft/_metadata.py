"""Metadata on its way between the library's dictionaries and Python's."""

from __future__ import annotations

from collections.abc import Mapping
from ctypes import POINTER, c_char_p, c_int, c_void_p
from types import MappingProxyType

from . import _library as c
from .errors import ArgumentError

_P = c_void_p
_count = c._plain("metadata_count", c_int, _P)
_key = c._plain("metadata_key", c_char_p, _P, c_int)
_value = c._plain("metadata_value", c_char_p, _P, c_int)
_set = c._status("metadata_set", POINTER(_P), c_char_p, c_char_p)
_unref = c._plain("metadata_unref", None, _P)
_image_metadata = c._plain("image_metadata", _P, _P)
_image_with_metadata = c._pointer("image_with_metadata", _P, _P)
_output_metadata = c._status("output_metadata", _P, c_int, POINTER(_P))

_CODEC = "utf-8", "surrogateescape"  # so that a file's other bytes survive


def _mapping(metadata: int | None) -> Mapping[str, str]:
    pairs = ((_key(metadata, i), _value(metadata, i)) for i in range(_count(metadata)))
    return MappingProxyType({key.decode(*_CODEC): value.decode(*_CODEC) for key, value in pairs})


def of_image(image: c.Handle) -> Mapping[str, str]:
    return _mapping(_image_metadata(image))


def has_any(image: c.Handle) -> bool:
    return bool(_image_metadata(image))


def of_output(filter: int, output: int) -> Mapping[str, str]:
    metadata = _P()
    _output_metadata(filter, output, metadata)
    return _mapping(metadata.value)


def _encoded(text: object) -> bytes:
    if not isinstance(text, str) or "\0" in text:
        raise ArgumentError(f"metadata is text without null characters, which {text!r} is not")
    return text.encode(*_CODEC)


def view_with(image: c.Handle, entries: Mapping[str, str]) -> c.Handle:
    metadata = _P()
    try:
        for key, value in entries.items():
            _set(metadata, _encoded(key), _encoded(value))
        return c.Handle(_image_with_metadata(image, metadata), c.image_unref)
    finally:
        _unref(metadata)


def view_like(image: c.Handle, model: c.Handle) -> c.Handle:
    """The image's voxels, with the model's grid and metadata."""
    placed = c.Handle(c.image_with_info(image, c.image_info(model)), c.image_unref)
    return c.Handle(_image_with_metadata(placed, _image_metadata(model)), c.image_unref)
