"""Calls of filters outside a pipeline. Those on the package's own images wait, and so can fuse."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from . import _image
from . import _library as c
from ._descriptors import OBJECT, Descriptor, find_descriptor
from ._device import Device, counter_number, device
from ._graph import (
    Setting,
    bundle,
    configure,
    measurements_of,
    new_pipeline,
    retained_output,
    settings_of,
)

MOST_WAITING = 64  # filters behind one lazy image


@dataclass
class Call:
    descriptor: Descriptor
    inputs: list[_image.Image | None]
    settings: dict[str, Setting]
    device: Device

    def can_wait(self) -> bool:
        """Not if it has effects, or reads what may change: a file, or someone else's array."""
        images = [image for image in self.inputs if image is not None]
        names_a_file = any(
            one.kind == OBJECT and isinstance(self.settings.get(name), str)
            for name, one in self.descriptor.parameters.items()
        )
        is_pure = self.descriptor.outputs == 1 and not self.descriptor.measures
        is_shared = any(image._sharing.outside for image in images)
        return bool(images) and is_pure and not names_a_file and not is_shared


class Run:
    """A pipeline for one call, and for the lazy images before it."""

    def __init__(self, last: Call) -> None:
        self.call, self.pipeline = last, new_pipeline(last.device)
        self.filters: dict[int, tuple[_image.Image, int]] = {}
        self.sources: list[c.Handle] = []
        self.last = self._add(last)

    def _add(self, one: Call) -> int:
        feeds = [None if image is None else self._feed(image) for image in one.inputs]
        added: int = c.add(self.pipeline, one.descriptor.name, None)
        for number, feed in enumerate(feeds):
            if feed:
                c.connect(added, number, feed, 0)
        configure(added, one.settings)
        return added

    def _feed(self, image: _image.Image) -> int:
        if id(image) not in self.filters:
            contents = image._contents
            if isinstance(contents, Call) and contents.device is self.call.device:
                self.filters[id(image)] = image, self._add(contents)
            else:
                self.sources.append(image._current())
                self.filters[id(image)] = image, c.add_image(self.pipeline, self.sources[-1])
        return self.filters[id(image)][1]

    def has_computed(self) -> bool:
        return bool(c.pipeline_count(self.pipeline, counter_number("filters_run")))

    def outputs(self) -> list[c.Handle]:
        c.update(self.last)
        count = self.call.descriptor.outputs
        return [self._own(retained_output(self.last, which)) for which in range(count)]

    def _own(self, result: c.Handle) -> c.Handle:
        """A filter may graft its input, whose later changes must not reach the result."""
        if any(c.image_overlaps(result, source) for source in self.sources):
            return _image.Image._of(result, self.call.device).copy()._computed()
        return result


def device_for(images: Iterable[_image.Image | None]) -> Device:
    """That of the first image which is not on the host, or else the default."""
    places = (image.device for image in images if image is not None)
    return next((place for place in places if place.kind != "cpu"), None) or device()


def _as_images(inputs: Sequence[Any]) -> list[_image.Image | None]:
    model = next((one._info for one in inputs if isinstance(one, _image.Image)), None)
    return [
        None if one is None else _image.wrap_like(one, model) if model else _image.asimage(one)
        for one in inputs
    ]


def call(name: str, inputs: Sequence[Any], parameters: Mapping[str, object]) -> Any:
    descriptor, images = find_descriptor(name), _as_images(inputs)
    wanted = Call(descriptor, images, settings_of(descriptor, parameters), device_for(images))
    run = Run(wanted)
    if wanted.can_wait() and len(run.filters) < MOST_WAITING:
        info = c.output_info(run.last, 0).contents  # finds mistakes now
        if not run.has_computed():  # as it has for a filter that measures its input first
            lazy = _image.Image(wanted, info, wanted.device)
            for image in images:
                if image is not None:
                    image._sharing.lazy_readers[id(lazy)] = lazy
            return lazy
    outputs = [_image.Image._of(handle, wanted.device) for handle in run.outputs()]
    return bundle(outputs, measurements_of(run.last, descriptor))
