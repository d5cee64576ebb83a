"""Devices. The process has one context for each, so that images on it are never moved."""

from __future__ import annotations

import ctypes as ct
import os
from typing import Literal, get_args

from . import _library as c
from ._locks import ProcessLock
from .errors import ArgumentError, UnsupportedError

Counter = Literal[
    "device_allocations",
    "host_allocations",
    "uploads",
    "downloads",
    "uploaded_bytes",
    "downloaded_bytes",
    "launches",
    "compilations",
    "plans",
    "filters_run",
    "device_bytes",
    "host_bytes",
    "peak_device_bytes",
    "peak_host_bytes",
    "fft_plans",
    "texture_copies",
    "voxels_written",
    "waits",
]
DLPACK_TYPES = {"cpu": 1, "cuda": 2, "sim": 12}
DLPACK_CUDA_HOST, DLPACK_CUDA_MANAGED = 3, 13
POINTER_DEVICE_ORDINAL = 9  # of <cuda.h>
OPTION_THREADS, OPTION_MEMORY, OPTION_DEVICE_MEMORY, OPTION_HOST_FALLBACK = 1, 4, 5, 6


def counter_number(counter: Counter) -> int:
    if counter not in get_args(Counter):
        raise ArgumentError(f"{counter!r} is not one of {', '.join(get_args(Counter))}")
    return get_args(Counter).index(counter)


class Device:
    """Where filters run. Get one from `voxgraft.device`."""

    def __init__(self, name: str) -> None:
        self._context = c.Handle(c.context_new(name), c.context_free)
        self._limits: dict[Counter, int] = {}
        self._describe(int(name.partition(":")[2] or 0))

    def _describe(self, ordinal: int) -> None:
        self.kind: str = c.context_device(self._context).decode()
        self.description: str = c.context_description(self._context).decode()
        self.name = f"cuda:{ordinal}" if self.kind == "cuda" else self.kind
        self._dlpack = (DLPACK_TYPES[self.kind], ordinal)

    def count(self, counter: Counter) -> int:
        """One of the data manager's totals."""
        return int(c.context_count(self._context, counter_number(counter)))

    def set_threads(self, count: int) -> None:
        """The number of CPU threads; 0 means one for each core."""
        c.context_set(self._context, OPTION_THREADS, count)

    def set_limits(self, *, memory: int | None = None, device_memory: int | None = None) -> None:
        """The most bytes to hold on the host and on the device. Larger jobs run in pieces.

        0 lifts a limit, and None leaves it as it is.
        """
        if memory is not None:
            c.context_set(self._context, OPTION_MEMORY, int(memory))
            self._limits["host_bytes"] = memory
        if device_memory is not None:
            c.context_set(self._context, OPTION_DEVICE_MEMORY, int(device_memory))
            self._limits["device_bytes"] = device_memory

    def _has_room(self, size: int, on_host: bool = False) -> bool:
        """Whether a new image would leave half of each limit for the pieces of later jobs."""
        for held, limit in self._limits.items():
            if on_host and held != "host_bytes":
                continue
            if 2 * size <= limit < 2 * (self.count(held) + size):
                self.trim()
            if 0 < limit < 2 * (self.count(held) + size):
                return False
        return True

    def trim(self) -> None:
        """Gives idle memory back."""
        c.context_trim(self._context)

    def __repr__(self) -> str:
        return f"<Device {self.name}: {self.description}>"


_opened: dict[str | None, Device] = {}  # None is the default
_default_name = ""  # once it is chosen
_lock = ProcessLock()


def device(name: str | Device | None = None) -> Device:
    """The device "auto", "cpu", "cuda", "cuda:N" or "sim", or else the default one."""
    if isinstance(name, Device):
        return name
    if found := _opened.get(name):
        return found
    with _lock():
        if name is None:
            set_device(os.environ.get("VOXGRAFT_DEVICE") or "auto")
            return _opened[None]
        new = Device(name)
        return _opened.setdefault(name, _opened.setdefault(new.name, new))


def set_device(name: str | Device) -> None:
    """Sets the default device, which is $VOXGRAFT_DEVICE or "auto" at first."""
    global _default_name
    _opened[None] = device(name)
    _default_name = name if isinstance(name, str) else ""


def _after_fork_in_child() -> None:
    """The parent's cards are out of reach. One that "auto" chose becomes the CPU, with its images
    and pipelines, unless the program has asked for it by name. Any other use names the fork."""
    cards = {name: place for name, place in _opened.items() if place.kind == "cuda"}
    for place in set(cards.values()):
        is_named = place is cards.get(None) and _default_name.startswith("cuda")
        falls_back = place is cards.get("auto") and not is_named
        c.context_set(place._context, OPTION_HOST_FALLBACK, falls_back)
        if falls_back:
            place._describe(0)
    for name, place in cards.items():
        if name is not None and not (name == "auto" and place.kind == "cpu"):
            del _opened[name]


os.register_at_fork(after_in_child=_after_fork_in_child)


def card_holding(address: int) -> Device:
    """CUDA's array interface does not name the card, so the driver is asked."""
    usual = device() if device().kind == "cuda" else device("cuda")
    ordinal = ct.c_int(-1)
    ask = ct.CDLL("libcuda.so.1").cuPointerGetAttribute
    failure = ask(ct.byref(ordinal), POINTER_DEVICE_ORDINAL, ct.c_uint64(address))
    return usual if failure or ordinal.value < 0 else device(f"cuda:{ordinal.value}")


def device_of_dlpack(kind: int, ordinal: int) -> Device:
    if kind in (DLPACK_TYPES["cpu"], DLPACK_CUDA_HOST):
        return device("cpu")
    if kind in (DLPACK_TYPES["cuda"], DLPACK_CUDA_MANAGED):
        return device(f"cuda:{ordinal}")
    if kind == DLPACK_TYPES["sim"] and "sim" in _opened:
        return device("sim")
    raise UnsupportedError(f"the array is on DLPack's device type {kind}, not on the host or CUDA")
