"""Someone else's arrays. An image of one follows it: each use takes what the array holds then."""

from __future__ import annotations

from abc import ABC, abstractmethod
from contextlib import suppress
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _library as c
from ._device import Device, card_holding, device
from ._streams import current_stream_of, library_of
from ._tensors import ALL_STREAMS, LEGACY_STREAM, Offer, offer_by_dlpack, offer_by_interface
from .errors import ArgumentError, MismatchError


class Owner(ABC):
    handle: c.Handle
    device: Device
    why_read_only: str | None  # as far as the import has shown
    is_fresh = False  # imported for one call just now, so that one refresh can be left out

    @abstractmethod
    def refresh(self, in_order: bool) -> c.Handle:
        """The voxels as they are once the owner's queued work is done. For work `in_order` on the
        device, that need not be waited for."""

    def current_stream(self) -> int | None:
        """That of the array's library, if it can be found."""
        return None

    def why_not_writable(self) -> str | None:
        return self.why_read_only


def _refuse_mask(array: object) -> None:
    if type(array) is not np.ndarray and np.ma.is_masked(array):
        raise ArgumentError(
            "an image has no mask, so the masked values would count: give array.filled(value), "
            "and array.mask as an image of its own"
        )


class NumpyOwner(Owner):
    """One that the library cannot wrap is copied into one that it can."""

    def __init__(self, array: NDArray[Any], vector: bool) -> None:
        _refuse_mask(array)
        self.array = self.packed = array
        if not (array.flags.c_contiguous and array.flags.aligned and array.dtype.isnative):
            self.packed = np.empty(array.shape, array.dtype.newbyteorder("="))
        self.device = device("cpu")
        offer = offer_by_interface(self.packed.__array_interface__, self.device, self.packed, None)
        self.handle, self.why_read_only = offer.accept(vector)
        if self.packed is not array:
            self.why_read_only = (
                "the array cannot be written: it is not contiguous in C's order, aligned and native"
            )

    def refresh(self, in_order: bool) -> c.Handle:
        _refuse_mask(self.array)
        if self.packed is not self.array:
            np.copyto(self.packed, self.array)
        c.image_modified(self.handle)
        return self.handle


class TensorOwner(Owner):
    """One that speaks DLPack or CUDA's array interface. It is asked anew at each use, since that
    is how it orders its current stream before ours."""

    def __init__(self, array: Any, vector: bool) -> None:
        self.array, self.vector = array, vector
        self._take(self._ask(), in_order=True)  # each use refreshes it

    def current_stream(self) -> int | None:
        return current_stream_of(self.array)

    def _ask(self) -> Offer:
        if hasattr(self.array, "__dlpack__"):
            return offer_by_dlpack(self.array)
        interface = self.array.__cuda_array_interface__
        card = card_holding(int(interface["data"][0]))
        return offer_by_interface(interface, card, self.array, ALL_STREAMS)

    def _take(self, offer: Offer, in_order: bool) -> None:
        in_order = in_order and library_of(type(self.array)) is not None
        self.handle, self.why_read_only = offer.accept(self.vector, in_order)
        self.offer, self.device = offer, offer.device
        self.is_wrapped = not self.why_read_only or offer.is_wrapped_by(self.handle)

    def refresh(self, in_order: bool) -> c.Handle:
        if self.is_fresh:
            self.is_fresh = False
            return self.handle
        try:
            offer = self._ask()
        except (BufferError, RuntimeError):  # as PyTorch does while another card is current
            offer = self.offer.after_all_streams()
        if offer.form != self.offer.form:
            raise MismatchError("the array has changed its shape, type or device: wrap it anew")
        if not self.is_wrapped or offer.layout != self.offer.layout:
            self._take(offer, in_order)
            return self.handle
        if offer.stream and not (in_order and offer.stream == LEGACY_STREAM):
            offer.accept(self.vector)  # only for its wait
        c.image_modified(self.handle)
        return self.handle

    def why_not_writable(self) -> str | None:
        if self.why_read_only:
            return self.why_read_only
        if self.offer.is_copy:
            return "the array cannot be written: its library hands out a copy"
        is_writable = self._is_writable_by_interface
        if is_writable is None and not self.offer.tells_read_only:
            return "the array cannot be written: its library does not say whether it is read-only"
        return "the array cannot be written: it is read-only" if is_writable is False else None

    @cached_property
    def _is_writable_by_interface(self) -> bool | None:
        """DLPack before version 1, which JAX speaks, cannot say that memory is read-only."""
        with suppress(AttributeError, KeyError, RuntimeError, TypeError):  # for types that it lacks
            if self.device.kind == "cuda":
                return not self.array.__cuda_array_interface__["data"][1]
            if self.device.kind == "cpu" and hasattr(self.array, "__array__"):
                view = np.asarray(self.array)
                return view.flags.writeable and view.ctypes.data == self.offer.address
        return None


def is_tensor(array: object) -> bool:
    if isinstance(array, np.ndarray):
        return False
    return hasattr(array, "__dlpack__") or hasattr(array, "__cuda_array_interface__")


def owner_of(array: Any, vector: bool) -> Owner:
    if is_tensor(array):
        return TensorOwner(array, vector)
    return NumpyOwner(np.asanyarray(array), vector)
