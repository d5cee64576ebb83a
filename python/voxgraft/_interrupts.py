"""The long calls of the library, which Ctrl-C cancels. The other half is interrupts.c."""

from __future__ import annotations

import ctypes as ct
import threading
from collections.abc import Callable
from typing import Any

from . import _library as c
from ._device import Device
from .errors import CancelledError


class GuardedCall(ct.Structure):
    _fields_ = [
        ("cancel", ct.c_void_p),
        ("update_all", ct.c_void_p),
        ("output_info", ct.c_void_p),
        ("pipeline", ct.c_void_p),
        ("is_interrupted", ct.c_int),
    ]


_FUNCTIONS = [c.address_of(name) for name in ("cancel", "update_all", "output_info")]
_update, _output_info = c.native.guarded_update, c.native.guarded_output_info
_update.argtypes = [ct.POINTER(GuardedCall), ct.c_void_p]
_output_info.argtypes = [*_update.argtypes, ct.c_int]
_output_info.restype = ct.POINTER(c.Info)
_run_signal_handlers = ct.PYFUNCTYPE(ct.c_int)(("PyErr_CheckSignals", ct.pythonapi))


def _hears_signals() -> bool:
    return threading.get_ident() == threading.main_thread().ident


class PipelineHandle(c.Handle):
    def __init__(self, place: Device) -> None:
        super().__init__(c.pipeline_new(place._context), c.pipeline_free)
        self._is_cancelled = False

    def cancel(self) -> None:
        self._is_cancelled = True
        c.cancel(self)

    def update(self, filter: int | None) -> None:
        """None stands for all sinks."""
        if _hears_signals():
            self._guarded(lambda call: _update(call, filter) == 0)
        elif filter:
            c.update(filter)
        else:
            c.update_all(self, 0, None)

    def output_info(self, filter: int, output: int = 0) -> c.Info:
        if _hears_signals():
            found = self._guarded(lambda call: _output_info(call, filter, output))
        else:
            found = c.output_info(filter, output)
        return c.Info.from_buffer_copy(found.contents)

    def _guarded(self, attempt: Callable[[GuardedCall], Any]) -> Any:
        """Starts again if the program's own handler of Ctrl-C neither raises nor cancels."""
        self._is_cancelled = False
        while not (result := attempt(call := GuardedCall(*_FUNCTIONS, self.pointer))):
            if not call.is_interrupted:
                raise c.failure()
            _run_signal_handlers()
            if self._is_cancelled:
                raise CancelledError("the update was cancelled")
        return result
