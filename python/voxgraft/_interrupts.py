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
    _fields_ = [("pipeline", ct.c_void_p), ("is_interrupted", ct.c_int)]


_update, _output_info = c.native.guarded_update, c.native.guarded_output_info
_update.argtypes = [ct.POINTER(GuardedCall), ct.c_void_p]
_submit = c.native.guarded_submit
_submit.argtypes = [*_update.argtypes, ct.c_void_p]
_output_info.argtypes = [*_update.argtypes, ct.c_int]
_output_info.restype = ct.POINTER(c.Info)
_run_signal_handlers = ct.PYFUNCTYPE(ct.c_int)(("PyErr_CheckSignals", ct.pythonapi))


def hears_signals() -> bool:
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
        if hears_signals():
            self._guarded(lambda call: _update(call, filter) == 0)
        elif filter:
            c.update(filter)
        else:
            c.update_all(self, 0, None)

    def submit(self, filter: int, stream: int) -> None:
        """An update in the order of a stream, which may leave the result unfinished."""
        if hears_signals():
            self._guarded(lambda call: _submit(call, filter, stream) == 0)
        else:
            c.submit(filter, stream)

    def output_info(self, filter: int, output: int = 0) -> c.Info:
        if hears_signals():
            found = self._guarded(lambda call: _output_info(call, filter, output))
        else:
            found = c.output_info(filter, output)
        return c.Info.from_buffer_copy(found.contents)

    def _guarded(self, attempt: Callable[[GuardedCall], Any]) -> Any:
        """Starts again if the program's own handler of Ctrl-C neither raises nor cancels."""
        self._is_cancelled = False
        while not (result := attempt(call := GuardedCall(self.pointer))):
            if not call.is_interrupted:
                raise c.failure()
            _run_signal_handlers()
            if self._is_cancelled:
                raise CancelledError("the update was cancelled")
        return result
