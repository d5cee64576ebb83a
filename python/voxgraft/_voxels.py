"""The voxels behind images: what they hold or are to be computed from, and who else sees them."""

from __future__ import annotations

import weakref
from collections import deque
from collections.abc import Callable, Container, Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, ClassVar

from . import _library as c
from ._device import Device
from ._locks import ProcessLock
from ._owners import Owner
from .errors import Error

if TYPE_CHECKING:
    from ._calls import Call
    from ._image import Image


class WeakVoxels:
    """Unlike a WeakSet, it can be gone through while another thread adds to it."""

    _members: weakref.WeakValueDictionary[int, Voxels] | None = None  # most never get one

    def add(self, member: Voxels) -> None:
        vars(self).setdefault("_members", weakref.WeakValueDictionary())[id(member)] = member

    def discard(self, member: Voxels) -> None:
        if self._members:
            self._members.pop(id(member), None)

    def __len__(self) -> int:
        return 0 if self._members is None else len(self._members)

    def __iter__(self) -> Iterator[Voxels]:
        references = self._members.valuerefs() if self._members else []
        return filter(None, [member() for member in references])


class Claim:
    """The program's own images hold this. The inputs of lazy images hold the voxels alone."""

    # Voxels that lazy images may now be the last to hold.
    ended: ClassVar[deque[weakref.ref[Voxels]]] = deque(maxlen=1024)

    def __init__(self, voxels: Voxels) -> None:
        self.voxels, self.reference = voxels, weakref.ref(voxels)

    def __del__(self) -> None:
        if self.voxels.readers:
            self.ended.append(self.reference)


class Voxels:
    """Common to all views of the same voxels."""

    changes = 0  # how often they were about to be written, or have moved

    def __init__(self, contents: c.Handle | Call, size: int, owner: Owner | None = None) -> None:
        self.contents, self.bytes, self.owner = contents, size, owner
        self.readers = WeakVoxels()  # that are still lazy
        self.was_evaluated = False  # on the way to another result, and not kept
        self.export_sides: list[Device] = []  # of the writable exports
        self.tell_owner: Callable[[], None] | None = None
        self.is_a_pipelines = False  # which must not see them change
        self.shows: Image | None = None  # the bound array in which they lie
        self._claim: Callable[[], Claim | None] = lambda: None
        self.lock = ProcessLock()
        for read in () if isinstance(contents, c.Handle) else self.inputs():
            read.readers.add(self)

    def claim(self) -> Claim:
        claim = self._claim() or Claim(self)
        self._claim = weakref.ref(claim)
        return claim

    @property
    def is_claimed(self) -> bool:
        return self._claim() is not None

    @property
    def outside(self) -> Device | None:
        """Where others may write the voxels at any time."""
        if self.export_sides:
            return self.export_sides[0]
        if self.owner:
            return self.owner.device
        return None if self.shows is None else self.shows.device

    @property
    def call(self) -> Call | None:
        """What is to compute them, while they are lazy."""
        contents = self.contents
        return None if isinstance(contents, c.Handle) else contents

    def inputs(self) -> set[Voxels]:
        call = self.call
        return {image._voxels for image in call.images} if call else set()

    def computed(self) -> c.Handle:
        while not isinstance(contents := self.contents, c.Handle):
            with self.lock():
                if self.contents is contents:
                    self.fill(contents.compute(self))
        return contents

    def fill(self, result: c.Handle) -> None:
        """Ends their laziness, and lets go of the inputs."""
        inputs, self.contents = self.inputs(), result
        for read in inputs:
            read.readers.discard(self)
            if read.readers and not read.is_claimed:
                Claim.ended.append(weakref.ref(read))

    def offer(self, call: Call, result: c.Handle) -> None:
        """Takes a result that came about on the way to another, unless a thread is at it."""
        if self.lock().acquire(blocking=False):
            try:
                if self.contents is call:
                    self.fill(result)
            finally:
                self.lock().release()


def _bytes_held(lazy: Voxels, known: dict[Voxels, float]) -> float:
    """What it keeps alive of images that the program has dropped. Readers share the blame."""
    if lazy not in known:
        known[lazy] = sum(
            (_bytes_held(read, known) if read.call else read.bytes) / max(len(read.readers), 1)
            for read in lazy.inputs()
            if not read.is_claimed
        )
    return known[lazy]


def _claimed_readers() -> Iterator[Voxels]:
    """The program's lazy images that read what it has dropped since the last time."""
    pending, seen = [], set()
    with suppress(IndexError):
        while True:
            pending.append(Claim.ended.popleft()())
    while pending:
        dropped = pending.pop()
        for reader in dropped.readers if dropped else ():
            if reader not in seen:
                seen.add(reader)
                if reader.is_claimed:
                    yield reader
                else:
                    pending.append(reader)


def compute_to_save_memory(busy: Container[object]) -> None:
    """Computes the lazy images that keep more memory alive than their voxels would take, such as a
    running sum. Only work allocates, so it is early enough to do this before any."""
    for lazy in list(_claimed_readers()) if Claim.ended else ():
        call = lazy.call
        if not call or lazy in busy or _bytes_held(lazy, {}) <= lazy.bytes:
            continue
        with suppress(Error):  # it will come again, when the program asks for this image
            lazy.offer(call, call.compute(lazy))
