"""What the package repeats of the C headers, against the listing that is checked against them."""

import ctypes as ct
import re
from pathlib import Path
from typing import get_args

from voxgraft import _descriptors, _device, _kernel, _library, _tensors, errors

DEVICES = ["cpu"]
LISTING = (Path(__file__).parents[1] / "api/surface.txt").read_text()
CONSTANTS = {
    name: int(value)
    for name, value in re.findall(r"^(?:constant|macro) VXG_(\w+) = (\d+)$", LISTING, re.M)
}
STRUCTS = {
    _library.Info: "vxg_info",
    _library.ParameterEntry: "vxg_parameter",
    _library.Column: "vxg_column",
    _library.ProjectionEntry: "vxg_projection",
    _library.SeriesEntry: "vxg_series",
    _library.ObjectOutput: "vxg_object_output",
    _library.Affine: "vxg_affine",
    _library.Stage: "vxg_transform_stage",
    _library.FilterType: "vxg_filter_type",
}
NUMBERS = {
    "void": None,
    "bool": ct.c_bool,
    "unsigned": ct.c_uint,
    "int64_t": ct.c_int64,
    "size_t": ct.c_size_t,
    "double": ct.c_double,
}


def assert_type(mirror, declaration):
    while hasattr(mirror, "_length_"):
        mirror, declaration = mirror._type_, re.sub(r"\[.*", "", declaration)
    if re.search(r"[*[]", declaration):
        assert mirror in (ct.c_void_p, ct.c_char_p, _library.Hook) or mirror.contents, declaration
    elif mirror in STRUCTS:
        assert declaration.split()[0] == STRUCTS[mirror], declaration
    else:
        assert mirror is NUMBERS.get(declaration.split()[0], ct.c_int), declaration


def test_structs():
    assert set(STRUCTS) == {
        one for one in ct.Structure.__subclasses__() if one.__module__ == _library.__name__
    }
    for mirror, name in STRUCTS.items():
        assert f"struct {name} has {ct.sizeof(mirror)} bytes\n" in LISTING, name
        members = re.findall(rf"^member {name}\.(\w+) at (\d+): (.*)", LISTING, re.M)
        types = dict(mirror._fields_)
        assert types.keys() - {"reserved"} == {member for member, _, _ in members}, name
        for member, offset, declaration in members:
            assert getattr(mirror, member).offset == int(offset), (name, member)
            assert_type(types[member], declaration)


def test_functions():
    for binding in vars(_library).values():
        cells = [cell.cell_contents for cell in getattr(binding, "__closure__", None) or ()]
        for function in [one for one in (binding, *cells) if hasattr(one, "argtypes")]:
            if function is not _library.Hook:
                found = re.search(rf"^function {function.__name__}\((.*)\): (.*)", LISTING, re.M)
                arguments = [] if found[1] == "void" else found[1].split(", ")
                assert len(arguments) == len(function.argtypes), found[0]
                for pair in zip((function.restype, *function.argtypes), (found[2], *arguments)):
                    assert_type(*pair)


def test_constants():
    kinds = "REAL INTEGER BOOLEAN PIXEL_TYPE CHOICE TEXT OBJECT OPTIONAL PER_AXIS LIST MAKES_TABLE"
    mirrors = {
        "AXES": _library.AXES,
        "ERROR_CANCELLED": _kernel.CANCELLED,
        "DLPACK_VECTOR": _tensors.VECTOR,
        "DLPACK_WRITABLE": _tensors.WRITABLE,
        "DLPACK_IN_ORDER": _tensors.IN_ORDER,
        **{name: getattr(_descriptors, name) for name in kinds.split()},
        **{name: value for name, value in vars(_device).items() if name.startswith("OPTION_")},
        **{name.upper(): i for i, name in enumerate(_library.TYPE_NAMES, 1)},
        **{"KIND_" + name.upper(): i for i, name in enumerate(_library.KIND_NAMES)},
        **{name.upper(): i for i, name in enumerate(get_args(_device.Counter))},
    }
    assert mirrors == {name: CONSTANTS[name] for name in mirrors}
    any_inputs = sum(CONSTANTS[name] for name in ("VECTORS", "MIXED_TYPES", "MIXED_GRIDS"))
    assert any_inputs == _kernel.ANY_INPUTS


def test_statuses():
    spelled = {"io": "file", "memory": "outofmemory"}
    wanted = {
        value: spelled.get(name[6:].lower(), name[6:].lower().replace("_", "")) + "error"
        for name, value in CONSTANTS.items()
        if name.startswith("ERROR_")
    }
    assert wanted == {value: kind.__name__.lower() for value, kind in errors._BY_STATUS.items()}
