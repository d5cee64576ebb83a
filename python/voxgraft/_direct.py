"""A short way for a filter's call on the tensors of a library whose stream is known. The pipeline
is kept for the next such call, and direct.c does the rest."""

from __future__ import annotations

import ctypes as ct
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from . import _library as c
from ._descriptors import OBJECT, Descriptor, all_descriptors, python_name
from ._device import device
from ._graph import Setting, configure, settings_of
from ._image import Image
from ._interrupts import PipelineHandle, hears_signals
from ._metadata import has_any as has_any_metadata
from ._owners import TensorOwner
from ._streams import ArrayLibrary, library_of
from ._tensors import capsule_from
from ._voxels import Claim, Voxels, compute_to_save_memory
from .errors import Error

MOST_INPUTS, MOST_KEPT = 4, 64
PLAIN = (int, float, str, list, tuple, type, np.generic, np.dtype, type(None))

# The parameters that each filter may be given. A plugin's filter may keep state between updates.
_SUITED = {
    one.name: {python_name(name) for name, each in one.parameters.items() if each.kind != OBJECT}
    for one in all_descriptors()
    if one.outputs == 1 and not one.measures
}


class DirectCall(ct.Structure):
    _fields_ = [
        ("context", ct.c_void_p),
        ("pipeline", ct.c_void_p),
        ("filter", ct.c_void_p),
        ("sources", ct.c_void_p * MOST_INPUTS),
        ("grids", ct.c_void_p * MOST_INPUTS),
        ("input_count", ct.c_int),
        ("exchange", ct.c_void_p),
        ("stream", ct.c_void_p),
        ("is_guarded", ct.c_bool),
        ("was_long", ct.c_bool),
        ("bytes", ct.c_size_t),
        ("info", c.Info),
    ]


_call = ct.PYFUNCTYPE(ct.c_void_p, ct.c_void_p, ct.py_object)(("call_directly", c.native))


class Prepared:
    """The pipeline for one filter with its parameters."""

    def __init__(
        self, name: str, settings: dict[str, Setting], inputs: int, library: ArrayLibrary, card: int
    ) -> None:
        self.library, self.card, self.device = library, card, device(f"cuda:{card}")
        self.pipeline = PipelineHandle(self.device)
        added = c.add(self.pipeline, name, None)
        self.call = call = DirectCall(self.device._context.pointer, self.pipeline.pointer, added)
        call.input_count, call.was_long = inputs, True
        call.exchange = None if library.exchange is None else ct.addressof(library.exchange)
        for number in range(inputs):
            call.sources[number] = c.add_image(self.pipeline, None)
            c.connect(added, number, call.sources[number], 0)
        configure(added, settings)
        self.address, self.info = ct.addressof(call), call.info

    def run(self, arrays: list[Any], grids: Sequence[c.Info]) -> Image | None:
        call = self.call
        for number, grid in enumerate(grids):
            call.grids[number] = ct.addressof(grid)
        if self.library.exchange is None:
            call.stream = stream = self.library.current_stream(self.card)
            arrays = [capsule_from(array, stream) for array in arrays]
        call.is_guarded = call.was_long and hears_signals()
        if not (result := _call(self.address, arrays)):
            return None
        return Image(Voxels(c.Handle(result, c.image_unref), call.bytes), self.info, self.device)


_kept: dict[tuple[object, ...], Prepared] = {}  # by their last use; a thread takes out its own


def call_directly(
    descriptor: Descriptor, arrays: list[Any], parameters: Mapping[str, object]
) -> Image | None:
    """None if the call has to go the usual way, which is also the one to report errors."""
    grids: Sequence[c.Info] = ()
    if Image in map(type, arrays):
        arrays, grids = _unwrapped(arrays)
    kind = type(arrays[0])
    library, allowed = library_of(kind), _SUITED.get(descriptor.name)
    if not library or not library.is_plain or allowed is None or len(arrays) > MOST_INPUTS:
        return None
    card = library.card_of(arrays[0])
    if card < 0 or (len(arrays) > 1 and not _are_alike(arrays, library, card)):
        return None
    for name, value in parameters.items():
        if name not in allowed or not isinstance(value, PLAIN) or isinstance(value, Image):
            return None
    settings = settings_of(descriptor, parameters) if parameters else {}
    key = (descriptor.name, kind, card, len(arrays), len(grids), *settings.items())
    if Claim.ended:
        compute_to_save_memory(())
    try:
        prepared = _kept.pop(key, None) or Prepared(
            descriptor.name, settings, len(arrays), library, card
        )
        result = prepared.run(arrays, grids)
    except (Error, BufferError, RuntimeError):
        return None
    if result is not None:
        _kept[key] = prepared
    if len(_kept) > MOST_KEPT:
        with suppress(KeyError, RuntimeError):  # another thread is at it
            del _kept[next(iter(_kept))]
    return result


def _unwrapped(inputs: list[Any]) -> tuple[list[Any], list[c.Info]]:
    """The tensors that images wrap, and their grids. A bare one takes the first image's."""
    first = next(one for one in inputs if type(one) is Image)
    arrays = list(inputs)
    for number, one in enumerate(inputs):
        if type(one) is Image and not one._voxels.export_sides:
            owner = one._voxels.owner
            is_plain = one._view is None or not has_any_metadata(one._view[1])
            if is_plain and isinstance(owner, TensorOwner) and owner.device is one.device:
                arrays[number] = owner.array
    return arrays, [(one if type(one) is Image else first)._info for one in inputs]


def _are_alike(arrays: Sequence[Any], library: ArrayLibrary, card: int) -> bool:
    return all(type(one) is type(arrays[0]) and library.card_of(one) == card for one in arrays[1:])
