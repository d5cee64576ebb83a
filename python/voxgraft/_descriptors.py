"""What the library says of its filters, as signatures, help and stubs. Needs no NumPy."""

from __future__ import annotations

import keyword
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from inspect import Parameter as Slot
from inspect import Signature
from itertools import count, takewhile

from . import _library as c

REAL, INTEGER, BOOLEAN, PIXEL_TYPE, CHOICE, TEXT, OBJECT = range(1, 8)
OPTIONAL, PER_AXIS, LIST = 1, 2, 4
MAKES_TABLE = 16
MOST_NAMED_INPUTS = 4

STUB_START = '''"""A function for each filter."""

from collections.abc import Sequence
from os import PathLike
from typing import Any, Literal, overload

from numpy.typing import ArrayLike, DTypeLike

from ._graph import Measured
from ._image import Image, ImageLike, Results
from ._objects import Object
from ._pipeline import Filter
from ._transform import Transform
'''


class Annotation(str):
    """Appears in a signature without quotes."""

    def __repr__(self) -> str:
        return str(self)


def python_name(name: str) -> str:
    return name + "_" if keyword.iskeyword(name) else name


def _text(value: bytes | None) -> str:
    return (value or b"").decode()


@dataclass(frozen=True)
class Parameter:
    name: str
    kind: int
    flags: int
    initial: str | None
    range: str
    help: str

    def default(self) -> object:
        if self.initial is None:
            return None if self.flags & OPTIONAL else Slot.empty
        if self.kind > BOOLEAN:
            return self.initial
        values = tuple(self._number(word) for word in self.initial.split(",") if word)
        return values[0] if len(values) == 1 else values

    def _number(self, word: str) -> float:
        if self.kind == BOOLEAN:
            return word in ("1", "true")
        return int(word) if word.lstrip("-").isdigit() else float(word)

    def annotation(self) -> Annotation:
        one = {
            REAL: "float | Measured",
            INTEGER: "int | Measured",
            BOOLEAN: "bool",
            PIXEL_TYPE: "DTypeLike",
            CHOICE: f"Literal{self.range.split('|')}",
            TEXT: "str | PathLike[str] | Measured | Filter",
            OBJECT: "str | PathLike[str] | Object | Measured | Filter",
        }[self.kind]
        several = " | ArrayLike" if self.flags & (PER_AXIS | LIST) else ""
        return Annotation(one + several + (" | None" if self.default() is None else ""))

    def documentation(self) -> str:
        notes = [f"In {self.range}."] if self.range and self.kind <= INTEGER else []
        notes += ["One value, or one for each axis, x first."] if self.flags & PER_AXIS else []
        return f"{python_name(self.name)}\n    " + " ".join([self.help, *notes])


@dataclass(frozen=True)
class Descriptor:
    name: str
    help: str
    inputs: int
    most_inputs: int
    outputs: int
    parameters: dict[str, Parameter]
    measurements: tuple[str, ...]
    objects: dict[str, int]  # the address of each one's type
    makes_table: bool
    is_expression: bool

    @property
    def measures(self) -> bool:
        return bool(self.measurements or self.objects) or self.makes_table

    @property
    def only_object(self) -> str | None:
        """The name of its object, if it has no other result."""
        has_more = self.outputs or self.measurements or self.makes_table or len(self.objects) > 1
        return None if has_more else next(iter(self.objects), None)

    @property
    def takes_many(self) -> bool:
        return self.most_inputs > MOST_NAMED_INPUTS

    @property
    def unnamed_parameter(self) -> str | None:
        """The one that may follow the inputs without its name."""
        return next(iter(self.parameters), None) if self.inputs == self.most_inputs else None

    def _result(self) -> str:
        if self.outputs == 1 and self.measures:
            return "Results"
        if self.only_object:
            is_transform = self.objects[self.only_object] == c.address_of("transform_type").value
            return "Transform" if is_transform else "Any"
        numbers = "dict[str, Any]" if self.makes_table or self.objects else "dict[str, float]"
        parts = ["Image"] * self.outputs + [numbers] * self.measures
        return f"tuple[{', '.join(parts)}]" if len(parts) > 1 else (parts or ["None"])[0]

    def signature(self, in_pipeline: bool = False) -> Signature:
        first = Annotation("Filter" if in_pipeline else "ImageLike")
        if self.takes_many:
            first = Annotation(f"{first} | Sequence[{first}]")
        other = Annotation("Filter | ImageLike" if in_pipeline else "ImageLike")
        slots = [
            Slot(f"in{i}", Slot.POSITIONAL_OR_KEYWORD, annotation=other if i else first)
            for i in range(self.inputs)
        ]
        if self.takes_many:
            slots.append(Slot("inputs", Slot.VAR_POSITIONAL, annotation=other))
        else:
            optional = Annotation(f"{other} | None")
            slots += [
                Slot(f"in{i}", Slot.POSITIONAL_OR_KEYWORD, default=None, annotation=optional)
                for i in range(self.inputs, self.most_inputs)
            ]
        for name, one in self.parameters.items():
            is_unnamed = name == self.unnamed_parameter
            annotation = one.annotation()
            if (self.name, name) == ("read", "path"):
                annotation = Annotation(f"{annotation} | Sequence[str | PathLike[str]]")
            kind = Slot.POSITIONAL_OR_KEYWORD if is_unnamed else Slot.KEYWORD_ONLY
            slots.append(
                Slot(python_name(name), kind, default=one.default(), annotation=annotation)
            )
        if "formula" in self.parameters:
            slots.append(
                Slot("values", Slot.VAR_KEYWORD, annotation=Annotation("float | Measured"))
            )
        result = Annotation("Filter" if in_pipeline else self._result())
        return Signature(slots, return_annotation=result)

    def documentation(self) -> str:
        parts = [self.help]
        if self.parameters:
            entries = [one.documentation() for one in self.parameters.values()]
            parts.append("\n".join(["Parameters", "----------", *entries]))
        if self.only_object:
            parts.append(f"Returns the {self.only_object}.")
        elif self.measurements or self.objects:
            parts.append(f"Returns a dict of {', '.join([*self.measurements, *self.objects])}.")
        if self.makes_table:
            parts.append("Returns a dict with a NumPy array for each column of its table.")
        return "\n\n".join(parts)

    def stub(self) -> str:
        forms = [self.signature(True), self.signature()] if self.inputs else [self.signature()]
        start = "@overload\n" * (len(forms) > 1) + f"def {python_name(self.name)}"
        body = f":\n    {self.documentation()!r}\n"
        return "".join(start + str(_with_literal_defaults(form)) + body for form in forms)


def _with_literal_defaults(signature: Signature) -> Signature:
    slots = [
        slot.replace(default=Annotation("...")) if "inf" in repr(slot.default) else slot
        for slot in signature.parameters.values()
    ]
    return signature.replace(parameters=slots)


def read_descriptor(entry: c.FilterType) -> Descriptor:
    parameters = [
        Parameter(
            _text(one.name),
            one.kind,
            one.flags,
            None if one.initial is None else _text(one.initial),
            _text(one.range),
            _text(one.help),
        )
        for one in takewhile(lambda one: one.name, entry.parameters or ())
    ]
    objects = takewhile(lambda one: one.name, entry.objects or ())
    return Descriptor(
        name=_text(entry.name),
        help=_text(entry.help),
        inputs=entry.inputs,
        most_inputs=entry.inputs + entry.optional_inputs,
        outputs=entry.outputs,
        parameters={one.name: one for one in parameters},
        measurements=tuple(map(_text, takewhile(bool, entry.measurements or ()))),
        objects={_text(one.name): one.type for one in objects},
        makes_table=bool(entry.flags & MAKES_TABLE),
        is_expression=not any(
            [entry.generate_data, entry.gpu_generate_data, entry.generate_pipeline]
        ),
    )


@cache
def find_descriptor(name: str) -> Descriptor:
    return read_descriptor(c.filter_type_find(name).contents)


def all_descriptors() -> Iterator[Descriptor]:
    for entry in takewhile(bool, map(c.filter_type_at, count())):
        yield find_descriptor(_text(entry.contents.name))


def stub_text() -> str:
    """The contents of filters.pyi."""
    return "\n".join([STUB_START, *(one.stub() for one in all_descriptors())])
