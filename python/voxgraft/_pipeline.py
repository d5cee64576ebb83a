"""Explicit pipelines, which keep their plans and memory from one update to the next."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from . import _library as c
from ._descriptors import read_descriptor
from ._device import Counter, Device, counter_number
from ._device import device as find_device
from ._graph import (
    Measured,
    bundle,
    configure,
    measurements_of,
    new_pipeline,
    retained_output,
    settings_of,
)
from ._image import Image, ImageLike, asimage, wrap_like
from ._operators import Operand
from .errors import ArgumentError


class Pipeline:
    """Filters that run when they are updated. It belongs to one thread at a time."""

    def __init__(self, text: str = "", *, device: str | Device | None = None) -> None:
        """`text` is a pipeline as on the command line: "read ct.mha ! median name=m"."""
        self.device = find_device(device)
        self._handle = new_pipeline(self.device)
        self._sources: dict[int, Image] = {}
        self._bound: dict[tuple[int, int], Image] = {}
        if text:
            c.parse(self._handle, text)

    @contextmanager
    def _building(self) -> Iterator[None]:
        """An exception has reported any mistake, so the library need not remember it."""
        try:
            yield
        finally:
            c.pipeline_clear_error(self._handle)

    @contextmanager
    def _updating(self) -> Iterator[None]:
        for image in self._bound.values():
            image._prepare_to_change()
        for image in [*self._sources.values(), *self._bound.values()]:
            image._current()
        with self._building():
            yield
        for image in self._bound.values():
            image._publish_change()

    def source(self, array: ImageLike) -> Filter:
        """Adds a source. Each update reads someone else's array anew."""
        image = asimage(array)
        pointer = c.add_image(self._handle, image._current())
        self._sources[pointer] = image
        return Filter(self, pointer)

    def add(self, name: str, /, *inputs: Filter | ImageLike | None, **parameters: object) -> Filter:
        """Adds any filter. The functions do the same when they are given a `Filter`."""
        feeds = [
            one if one is None or isinstance(one, Filter) else self.source(one) for one in inputs
        ]
        with self._building():
            added = Filter(self, c.add(self._handle, name, None))
            for number, feed in enumerate(feeds):
                if feed is not None:
                    c.connect(added._pointer, number, feed._pointer, feed._output)
        return added.set(**parameters)

    def __getitem__(self, name: str) -> Filter:
        """The filter that has this name in the text."""
        return Filter(self, c.find(self._handle, name))

    def update(self) -> None:
        """Computes all filters that nothing reads, sharing their common work."""
        with self._updating():
            c.update_all(self._handle, 0, None)

    def cancel(self) -> None:
        """Ends a running update, from any thread."""
        c.cancel(self._handle)

    def count(self, counter: Counter) -> int:
        """What the last update did."""
        return int(c.pipeline_count(self._handle, counter_number(counter)))

    def explain(self) -> str:
        """The steps of the last update: placement, fused filters, buffers and transfers."""
        return str(c.explain(self._handle).decode())


class Filter(Operand):
    """A filter in a `Pipeline`. As an input, it stands for its output."""

    __array_priority__ = 200

    def __init__(self, pipeline: Pipeline, pointer: int, output: int = 0) -> None:
        self.pipeline, self._pointer, self._output = pipeline, pointer, output
        self._descriptor = read_descriptor(c.filter_type_of(pointer).contents)

    def output(self, number: int) -> Filter:
        """Stands for another output."""
        return Filter(self.pipeline, self._pointer, number)

    def set(self, **parameters: object) -> Filter:
        with self.pipeline._building():
            configure(self._pointer, settings_of(self._descriptor, parameters))
        return self

    def set_image(self, array: ImageLike) -> None:
        """Swaps a source's image. With the same type and grid, nothing is planned anew."""
        image = asimage(array)
        with self.pipeline._building():
            c.set_image(self._pointer, image._current())
        self.pipeline._sources[self._pointer] = image

    def measured(self, name: str) -> Measured:
        """A value for a parameter that makes it follow a measurement of this filter."""
        return Measured(self.pipeline._handle, self._pointer, name)

    def keep(self, keep: bool = True) -> Filter:
        """Keeps the result, so that a change further on does not compute it again."""
        with self.pipeline._building():
            c.keep(self._pointer, keep)
        return self

    def bind(self, array: ImageLike | None) -> Filter:
        """Makes updates fill an array of the output's type and shape. None unbinds."""
        key, image = (self._pointer, self._output), None
        if array is not None:
            image = wrap_like(array, self._describe())
            image._prepare_to_change()
            if not image._sharing.owner_side:
                raise ArgumentError("a filter's result cannot be bound: bind an array")
        with self.pipeline._building():
            c.bind_output(*key, None if image is None else image._current())
        self.pipeline._bound.pop(key, None)
        if image is not None:
            self.pipeline._bound[key] = image
        return self

    def update(self) -> Any:
        """Runs what has changed, and returns what the filter's function would."""
        with self.pipeline._updating():
            c.update(self._pointer)
        outputs = [self._result(which) for which in range(self._descriptor.outputs)]
        return bundle(outputs, measurements_of(self._pointer, self._descriptor))

    def _result(self, which: int) -> Image:
        handle = retained_output(self._pointer, which)
        for image in [*self.pipeline._bound.values(), *self.pipeline._sources.values()]:
            if c.image_overlaps(handle, image._computed()):
                return Image._of(handle, image.device, image._sharing)
        return Image._of(handle, self.pipeline.device)

    def _describe(self) -> c.Info:
        return c.Info.from_buffer_copy(c.output_info(self._pointer, self._output).contents)

    def _apply(self, name: str, inputs: list[Any], **parameters: object) -> Filter:
        return self.pipeline.add(name, *inputs, **parameters)

    def _wrap(self, array: Any, like: c.Info) -> Image:
        return wrap_like(array, like)

    def __repr__(self) -> str:
        return f"<Filter {self._descriptor.name}>"
