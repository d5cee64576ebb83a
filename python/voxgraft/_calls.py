"""Calls of filters outside a pipeline. Those on the package's own images wait, and so can fuse."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any

from . import _conversion, _image
from . import _library as c
from ._descriptors import OBJECT, Descriptor, find_descriptor
from ._device import Device, counter_number, device
from ._graph import Setting, configure, measurements_of, retained_output, settings_of
from ._interrupts import PipelineHandle
from ._reading import UnreadFile
from ._tensors import LEGACY_STREAM
from ._voxels import Voxels, compute_to_save_memory
from .errors import OutOfMemoryError

MOST_WAITING = 64  # filters behind one lazy image


class Call:
    def __init__(
        self,
        descriptor: Descriptor,
        inputs: list[_image.Image | None],
        settings: dict[str, Setting],
    ) -> None:
        self.descriptor, self.settings, self.device = descriptor, settings, device_for(inputs)
        self.inputs = [None if image is None else image._unclaimed() for image in inputs]
        self.images = [image for image in self.inputs if image is not None]
        self.file: UnreadFile | None = None
        before = [image._voxels.call for image in self.images]
        # Expressions fuse with what reads them, so storing them costs more than repeating them.
        self.is_cheap: bool = descriptor.is_expression and all(
            one.is_cheap for one in before if one
        )

    @property
    def is_read(self) -> bool:
        return self.descriptor.name == "read"

    def can_wait(self) -> bool:
        """Not if it has effects, or reads what may change unnoticed, as someone else's array."""
        names_a_file = any(
            one.kind == OBJECT and isinstance(self.settings.get(name), str)
            for name, one in self.descriptor.parameters.items()
        )
        is_pure = self.descriptor.outputs == 1 and not self.descriptor.measures
        is_shared = any(image._voxels.outside for image in self.images)
        return bool(self.images or self.is_read) and is_pure and not (names_a_file or is_shared)

    def compute(self, lazy: Voxels) -> c.Handle:
        return Run(self).outputs(lazy)[0]


class Run:
    """A pipeline for one call, and for the lazy images before it."""

    def __init__(self, last: Call) -> None:
        self.call, self.pipeline = last, PipelineHandle(last.device)
        self.sources: dict[tuple[Voxels, object], int] = {}
        self.steps: dict[Voxels, tuple[Call, int]] = {}  # the lazy images
        self.taken: list[c.Handle] = []  # voxels that have an image already
        # Those to keep in order with. None stands for what only a wait is safe for.
        self.streams: set[int | None] = set()
        self.last = self._add(last)

    def _add(self, one: Call) -> int:
        if one.file:
            one.file.check()
        if one.is_read or not all(isinstance(value, str) for value in one.settings.values()):
            self.streams.add(None)
        feeds = [None if image is None else self._feed(image) for image in one.inputs]
        added: int = c.add(self.pipeline, one.descriptor.name, None)
        for number, feed in enumerate(feeds):
            if feed:
                c.connect(added, number, feed, 0)
        configure(added, one.settings)
        return added

    def _feed(self, image: _image.Image) -> int:
        voxels, call = image._voxels, image._voxels.call
        if call and (call.device is self.call.device or call.is_read):
            if voxels not in self.steps:
                self.steps[voxels] = call, self._add(call)
            return self.steps[voxels][1]
        key = voxels, image._view  # which may have another grid or other metadata
        if key not in self.sources:
            stream = voxels.owner.current_stream() if voxels.owner else None
            if image.device is not self.call.device or voxels.export_sides:
                stream = None
            if voxels.outside or image.device is not self.call.device:
                self.streams.add(stream)
            self.taken.append(image._current(in_order=stream is not None))
            self.sources[key] = c.add_image(self.pipeline, self.taken[-1])
        return self.sources[key]

    def is_long(self) -> bool:
        return len(self.steps) + len(self.sources) >= MOST_WAITING

    def has_computed(self) -> bool:
        """As it has after finding the grid, for a filter that measures its input first."""
        return bool(c.pipeline_count(self.pipeline, counter_number("filters_run")))

    def outputs(self, lazy: Voxels | None = None) -> list[c.Handle]:
        compute_to_save_memory({lazy, *self.steps})
        kept = self._update(self._worth_keeping())
        count = self.call.descriptor.outputs
        results = [self._own(retained_output(self.last, which)) for which in range(count)]
        for voxels, (call, step) in self.steps.items():
            voxels.was_evaluated = True
            if voxels in kept:
                voxels.offer(call, self._own(retained_output(step, 0)))
        return results

    def _worth_keeping(self) -> set[Voxels]:
        """The lazy images that a loop would compute again and again: those that are needed a second
        time, and those that are measured while the program holds them."""
        new = [call for voxels, (call, _) in self.steps.items() if not voxels.was_evaluated]
        read = {image._voxels for call in [self.call, *new] for image in call.images}
        measures = self.call.descriptor.measures
        kept = {
            voxels
            for voxels, (call, _) in self.steps.items()
            if voxels in read
            and (voxels.was_evaluated or (measures and voxels.is_claimed and not call.is_cheap))
        }
        fits = kept and self.call.device._has_room(sum(voxels.bytes for voxels in kept))
        return kept if fits else set()

    def _update(self, kept: set[Voxels]) -> set[Voxels]:
        """Returns what could be kept."""
        if kept:
            self._keep(kept, True)
            with suppress(OutOfMemoryError):
                self._run()
                return kept
            self._keep(kept, False)
        self._run()
        return set()

    def _run(self) -> None:
        """Leaves the result unfinished if all that might change its inputs follows one stream."""
        stream = next(iter(self.streams), LEGACY_STREAM)
        if stream is None or len(self.streams) > 1 or not self.call.descriptor.outputs:
            self.pipeline.update(self.last)
        else:
            self.pipeline.submit(self.last, stream)

    def _keep(self, kept: set[Voxels], keep: bool) -> None:
        for voxels in kept:
            c.keep(self.steps[voxels][1], keep)

    def _own(self, result: c.Handle) -> c.Handle:
        """A filter may graft its input, whose later changes must not reach the result."""
        if any(c.image_overlaps(result, other) for other in self.taken):
            result = copy_of(result, self.call.device)
        self.taken.append(result)
        return result

    def results(self) -> Any:
        outputs = [_image.Image._of(handle, self.call.device) for handle in self.outputs()]
        descriptor = self.call.descriptor
        return _image.bundle(descriptor, outputs, measurements_of(self.last, descriptor, self._own))


def copy_of(voxels: c.Handle, place: Device) -> c.Handle:
    """Made on that device, whichever is the default."""
    copying = Call(
        find_descriptor("multiply"), [_image.Image._of(voxels, place)], {"constant": "1"}
    )
    copying.device = place
    run = Run(copying)
    run.streams.add(None)  # the voxels may be anyone's
    return run.outputs()[0]


def device_for(images: Iterable[_image.Image | None]) -> Device:
    """That of the first image which is not on the host, or else the default."""
    places = (image.device for image in images if image is not None)
    return next((place for place in places if place.kind != "cpu"), None) or device()


def call(name: str, inputs: Sequence[Any], parameters: Mapping[str, object]) -> Any:
    descriptor = find_descriptor(name)
    wanted = Call(descriptor, _conversion.as_inputs(inputs), settings_of(descriptor, parameters))
    run = Run(wanted)
    if not wanted.can_wait() or run.is_long():
        return run.results()
    info = run.pipeline.output_info(run.last)  # finds errors now
    size = c.info_bytes(info)
    # A file may change, and work that was done would be lost. But what waits can run in pieces.
    if (wanted.is_read or run.has_computed()) and wanted.device._has_room(size, wanted.is_read):
        with suppress(OutOfMemoryError):
            return run.results()
    if wanted.is_read:
        wanted.file = UnreadFile(wanted.settings)
        wanted.settings = wanted.file.settings
    return _image.Image(Voxels(wanted, size), info, wanted.device)
