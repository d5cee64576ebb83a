"""A file that is too large for the memory is read only when its pieces are needed."""

from __future__ import annotations

import ctypes as ct
import os
from collections.abc import Mapping

from . import _library as c
from ._device import counter_number, device
from ._graph import Setting, configure
from ._interrupts import PipelineHandle
from ._locks import ProcessLock
from .errors import FileError


class UnreadFile:
    """Knows whether the files are still those that `read` was called on. The filter knows best
    which files count, so one of its own is asked for a voxel: it runs again if they change."""

    def __init__(self, settings: Mapping[str, Setting]) -> None:
        self.path, folder = str(settings["path"]), os.getcwd()
        # The program may change its folder. One with a % would turn the path into a pattern.
        path = self.path if "%" in folder else os.path.join(folder, self.path)
        if "\n" in self.path and not os.path.exists(self.path):  # a list of files
            lines = [one for one in self.path.split("\n") if one]
            path = "".join(os.path.join(folder, one) + "\n" for one in lines)
            self.path = f"a file listed with {lines[0]}"
        self.settings = {**settings, "path": path}
        self._pipeline = PipelineHandle(device("cpu"))
        self._filter, self._has_changed = c.add(self._pipeline, "read", None), False
        self._lock = ProcessLock()
        configure(self._filter, self.settings)
        self._reads_anew()

    def _reads_anew(self) -> bool:
        corner = ct.c_int64 * c.AXES
        c.update_region(self._filter, corner(), corner(*[1] * c.AXES))
        return bool(c.pipeline_count(self._pipeline, counter_number("filters_run")))

    def check(self) -> None:
        with self._lock():
            try:
                self._has_changed = self._has_changed or self._reads_anew()
            except FileError:
                self._has_changed = True
        if self._has_changed:
            raise FileError(
                f"{self.path} has changed or gone since read was called, which left the voxels "
                "there for want of memory: read it again"
            )
