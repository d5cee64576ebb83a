"""The libraries whose current stream can be found, which DLPack's __dlpack__ does not tell."""

from __future__ import annotations

import ctypes as ct
import sys
from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from typing import Any

from ._device import DLPACK_TYPES
from ._tensors import LEGACY_STREAM, is_capsule, open_capsule

EXCHANGE = b"dlpack_exchange_api"


class Exchange(ct.Structure):
    """DLPack's table of C functions, for the tensors of one type."""

    _fields_ = [
        ("major", ct.c_uint32),
        ("minor", ct.c_uint32),
        ("others", ct.c_void_p * 5),
        (
            "current_stream",
            ct.PYFUNCTYPE(ct.c_int, ct.c_int32, ct.c_int32, ct.POINTER(ct.c_void_p)),
        ),
    ]


def _exchange_of(kind: type) -> Exchange | None:
    capsule = getattr(kind, "__dlpack_c_exchange_api__", None)
    if not is_capsule(capsule, EXCHANGE):
        return None
    table = Exchange.from_address(open_capsule(capsule, EXCHANGE))
    return table if table.major == 1 else None


class ArrayLibrary(ABC):
    exchange: Exchange | None = None
    is_plain = True  # not a subclass, which may export in a way of its own

    @abstractmethod
    def card_of(self, array: Any) -> int:
        """Negative for an array that is on none, or that __dlpack__ may refuse."""

    @abstractmethod
    def current_stream(self, card: int) -> int: ...


class Exchanging(ArrayLibrary):
    def __init__(self, exchange: Exchange) -> None:
        self.exchange = self._table = exchange

    def card_of(self, array: Any) -> int:
        kind, card = array.__dlpack_device__()
        return int(card) if kind == DLPACK_TYPES["cuda"] else -1

    def current_stream(self, card: int) -> int:
        self._table.current_stream(DLPACK_TYPES["cuda"], card, stream := ct.c_void_p())
        return stream.value or LEGACY_STREAM


class Torch(ArrayLibrary):
    def __init__(self, torch: Any, kind: type) -> None:
        self._cuda, self.exchange = torch.cuda, _exchange_of(kind)
        self.is_plain = kind is torch.Tensor

    def card_of(self, array: Any) -> int:
        return array.get_device() if array.is_cuda and not array.requires_grad else -1

    def current_stream(self, card: int) -> int:
        return self._cuda.current_stream(card).cuda_stream or LEGACY_STREAM


class CuPy(ArrayLibrary):
    def __init__(self, cupy: Any) -> None:
        self._cuda = cupy.cuda

    def card_of(self, array: Any) -> int:
        card: int = array.data.device_id
        return card if card == self._cuda.runtime.getDevice() else -1

    def current_stream(self, card: int) -> int:
        return self._cuda.get_current_stream().ptr or LEGACY_STREAM


def _find_library(kind: type) -> ArrayLibrary | None:
    with suppress(KeyError, AttributeError):
        if issubclass(kind, sys.modules["torch"].Tensor):
            return Torch(sys.modules["torch"], kind)
    with suppress(KeyError, AttributeError):
        if issubclass(kind, sys.modules["cupy"].ndarray):
            return CuPy(sys.modules["cupy"])
    exchange = _exchange_of(kind)
    return None if exchange is None else Exchanging(exchange)


library_of: Callable[[type], ArrayLibrary | None] = lru_cache(64)(_find_library)


def current_stream_of(array: object) -> int | None:
    library = library_of(type(array))
    card = library.card_of(array) if library else -1
    return library.current_stream(card) if library and card >= 0 else None
