"""Makes a function from a filter's descriptor."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from ._calls import call
from ._conversion import is_list_of_images
from ._descriptors import Descriptor, all_descriptors, python_name
from ._direct import call_directly
from ._pipeline import Filter


def _function_for(descriptor: Descriptor) -> Callable[..., Any]:
    name, most, unnamed = descriptor.name, descriptor.most_inputs, descriptor.unnamed_parameter
    takes_many = descriptor.takes_many

    def function(*arguments: Any, **parameters: Any) -> Any:
        if takes_many and len(arguments) == 1 and is_list_of_images(arguments[0]):
            arguments = tuple(arguments[0])
        inputs, rest = list(arguments[:most]), arguments[most:]
        if len(rest) == 1 and unnamed and python_name(unnamed) not in parameters:
            parameters[python_name(unnamed)] = rest[0]
        elif rest:
            raise TypeError(f"{name} takes at most {most} inputs, and then parameters by name")
        if inputs and (result := call_directly(descriptor, inputs, parameters)) is not None:
            return result
        inputs += [parameters.pop(f"in{number}", None) for number in range(len(inputs), most)]
        for one in [*inputs, *parameters.values()]:
            if isinstance(one, Filter):
                return one.pipeline.add(name, *inputs, **parameters)
        return call(name, inputs, parameters)

    function.__name__ = function.__qualname__ = python_name(name)
    function.__module__, function.__doc__ = "voxgraft.filters", descriptor.documentation()
    vars(function)["__signature__"] = descriptor.signature()
    return function


def all_functions() -> dict[str, Callable[..., Any]]:
    return {python_name(one.name): _function_for(one) for one in all_descriptors()}
