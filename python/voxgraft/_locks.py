"""A lock that survives a fork."""

from __future__ import annotations

import os
import threading


class ProcessLock:
    """A reentrant lock for each process: a thread of the parent may have held its own at a fork."""

    def __init__(self) -> None:
        self._locks: dict[int, threading.RLock] = {}

    def __call__(self) -> threading.RLock:
        return self._locks.setdefault(os.getpid(), threading.RLock())
