"""Describes the public surface of the built project, in a line for each promise."""

import ast
import json
import os
import re
import shlex
import subprocess
import tempfile
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
HEADERS = SOURCE / "lib/include/voxgraft"
PACKAGE = SOURCE / "python/voxgraft"
PROGRAM = Path(os.environ["VOXGRAFT"])
BUILD = PROGRAM.parent
MADE_BY_THE_PACKAGE = {"Device", "Filter", "Image", "Transform", "Writable"}
PRIVATE_MACROS = ("VXG_MATHS_", "VXG_BODY_", "VXG_RULE_")


def output_of(*command):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def tidy(text):
    return " ".join(text.split())


def code_of(header):
    return re.sub(r"/\*.*?\*/|\\\n", " ", header.read_text(), flags=re.S)


def members_of(body):
    for declaration in map(tidy, body.split(";")):
        if function := re.search(r"\(\*(\w+)\)", declaration):
            yield function[1], declaration
        elif declaration and not declaration.startswith("VXG_RESERVED"):
            kind, names = re.fullmatch(r"((?:const )?\w+) (.*)", declaration).groups()
            for name in names.split(", "):
                yield re.findall(r"\w+", name.split("[")[0])[-1], f"{kind} {name}"


def macros_of(code):
    found = re.findall(r"^#define (\w+)(\(.*?\))?(.*)", code, re.M)
    names = [name for name, _, _ in found]
    for name, arguments, value in found:
        if not name.startswith(("VOXGRAFT_", *PRIVATE_MACROS)) and f"#undef {name}" not in code:
            has_value = not arguments and names.count(name) == 1
            yield f"macro {name}{arguments}" + f" = {tidy(value)}" * has_value


def declarations_of(code):
    """Lines with a %d, and the C expression that fills it in; or lines with None."""
    yield from ((line, None) for line in macros_of(code))
    code = re.sub(r"^#.*", "", code, flags=re.M)
    for body in re.findall(r"enum (?:\w+ )?\{(.*?)\}", code, re.S):
        for name in re.findall(r"(?:^|,)\s*(\w+)", body):
            yield f"constant {name} = %d", name
    for name, body in re.findall(r"typedef struct (\w+) \{(.*?)\}", code, re.S):
        if name not in ("vxg_sampler_pair", "vxg_mapping_tap"):
            yield f"struct {name} has %d bytes", f"sizeof({name})"
            for member, text in members_of(body):
                yield f"member {name}.{member} at %d: {text}", f"offsetof({name}, {member})"
    for text in re.findall(r"typedef ([^;{]*);", code):
        yield f"type {tidy(text)}", None
    for name in re.findall(r"typedef enum (\w+)", code):
        yield f"type enum {name}", None
    for start, text in re.findall(r"(VXG_API|VXG_INLINE|static inline) ([^;{]*)", code):
        text = tidy(text.split("__attribute__")[0])
        function = re.fullmatch(r"(.*?) ?(\w+)(\(.*\))", text)
        if not function:
            yield f"variable {text}", None
        elif start == "VXG_API":
            yield f"function {function[2]}{function[3]}: {function[1]}", None
        elif not function[2].startswith(("vxg_sampler_", "vxg_mapping_")):
            yield f"inline {function[2]}{function[3]}: {function[1]}", None


def headers():
    """The compiler supplies the values, sizes and offsets."""
    paths = sorted(path for path in HEADERS.glob("*.h") if path.name != "builtin.h")
    program = [f'#include "{path}"' for path in paths if path.name != "mpi.h"]
    program += ["#include <stdio.h>", "int main(void) {"]
    for path in paths:
        for line, value in dict(declarations_of(code_of(path))).items():
            text = json.dumps(line + "\n")
            program.append(f"printf({text}, (int){value});" if value else f"fputs({text}, stdout);")
    with tempfile.TemporaryDirectory() as folder:
        source, probe = Path(folder, "probe.c"), Path(folder, "probe")
        source.write_text("\n".join([*program, "}"]))
        output_of(
            *shlex.split(os.environ.get("API_CC", "cc")), f"-I{HEADERS.parent}", "-o", probe, source
        )
        return output_of(probe).splitlines()


def filters():
    return output_of(BUILD / "tests/api/filters").splitlines()


def json_keys(value, path):
    if isinstance(value, list):
        yield from json_keys(value[0], path)
    elif isinstance(value, dict):
        for key, inner in value.items():
            yield f"{path} {key}"
            yield from json_keys(inner, f"{path} {key}")


def commands():
    usage = output_of(PROGRAM, "--help").split("Examples:")[0]
    for name, operands in re.findall(r"^  (\S+)((?: [A-Z[]\S*)*)", usage, re.M):
        yield f"command {name}{operands}"
        if operands.startswith(" ["):  # it can do without them
            yield f"command {name}"
        if not name.startswith("-"):
            text = output_of(PROGRAM, name, "--help").split("\nThe filter ")[0]
            for names, value in re.findall(r"^  (-[\w-]+(?:, -[\w-]+)*)( [A-Z])?", text, re.M):
                for option in names.split(", "):
                    yield f"option {name} {option}" + " VALUE" * bool(value)
    with tempfile.TemporaryDirectory() as folder:
        image = Path(folder, "image.mha")
        words = ["--device=cpu", "--stats=-", "constant", "size=2", "!", "write", image]
        yield from json_keys(json.loads(output_of(PROGRAM, "run", *words)), "key of --stats:")
        yield from json_keys(
            json.loads(output_of(PROGRAM, "info", "--json", image)), "key of info:"
        )


def variables():
    names = set()
    for folder, pattern in ("lib", "*.c"), ("filters", "*.c"), ("tools", "*.c"), ("python", "*.py"):
        for path in (SOURCE / folder).rglob(pattern):
            names.update(re.findall(r'"(VOXGRAFT_[A-Z_]+)"', path.read_text()))
    return [f"environment {name}" for name in sorted(names)]


def is_public(name):
    return not name.startswith("_") or name.endswith("__")


def python_function(name, node):
    if any(getattr(one, "id", "") == "property" for one in node.decorator_list):
        return f"python {name}"
    for argument in ast.walk(node.args):
        if isinstance(argument, ast.arg):
            argument.annotation = None
    return f"python {name}({ast.unparse(node.args)})"


def python_members(owner, node, definitions):
    for base in node.bases:
        if is_own := ast.unparse(base) in definitions:
            yield from python_members(owner, definitions[base.id], definitions)
        if not is_own and base.id != "ABC" or base.id.endswith("Error"):
            yield f"python {owner} derives from {base.id}"
    fields = [part for part in node.body if isinstance(part, ast.AnnAssign)]
    for place, field in enumerate(fields):
        if is_public(field.target.id):
            default = f" = {ast.unparse(field.value)}" if field.value else ""
            yield f"python {owner}.{field.target.id}{default} is field {place}"
    for part in node.body:
        if isinstance(part, ast.Assign):
            yield from (f"python {owner}.{one.id}" for one in part.targets if is_public(one.id))
        elif isinstance(part, ast.FunctionDef):
            is_for_the_package = part.name == "__init__" and owner in MADE_BY_THE_PACKAGE
            if is_public(part.name) and not is_for_the_package:
                yield python_function(f"{owner}.{part.name}", part)
    for part in ast.walk(node):
        is_set = isinstance(part, ast.Attribute) and isinstance(part.ctx, ast.Store)
        if is_set and ast.unparse(part.value) == "self" and is_public(part.attr):
            yield f"python {owner}.{part.attr}"


def python():
    """Read, and not imported, so that it needs no NumPy. The filters give the other functions."""
    modules = {path.stem: ast.parse(path.read_text()).body for path in sorted(PACKAGE.glob("*.py"))}
    kinds = (ast.FunctionDef, ast.ClassDef)
    definitions = {
        one.name: one for body in modules.values() for one in body if isinstance(one, kinds)
    }
    names = []
    for node in modules["__init__"] + modules["errors"]:
        if isinstance(node, ast.ImportFrom):
            names += [alias.asname for alias in node.names if alias.asname]
        elif isinstance(node, kinds):
            names.append(node.name)
        elif isinstance(node, ast.AnnAssign):
            names.append(node.target.id)
    for name in filter(is_public, names):
        node = definitions.get(name)
        yield python_function(name, node) if isinstance(node, ast.FunctionDef) else f"python {name}"
        if isinstance(node, ast.ClassDef):
            yield from python_members(name, node, definitions)


PARTS = {
    "C headers": headers,
    "Filters": filters,
    "Command line": commands,
    "Environment": variables,
    "Python": python,
}


def declared_symbols(library):
    own = {"libvoxgraft-check": "check.h", "libvoxgraft-mpi": "mpi.h"}
    paths = [path for path in HEADERS.glob("*.h") if path.name not in own.values()]
    code = "".join(map(code_of, [HEADERS / own[library]] if library in own else paths))
    maths = [f"vxg_{name}{f}" for name in re.findall(r"\bX\((\w+), ", code) for f in ("", "f")]
    return set(re.findall(r"^VXG_API [^;(]*?(\w+)[(;]", code, re.M) + maths)


def exported_symbols(path):
    """Without the private ones, and those of the toolchain and the version script."""
    names = re.findall(r" ([^\s@]+)(?:@\S*)?$", output_of("nm", "-D", "--defined-only", path), re.M)
    names = [re.sub(r"^_ZGV.N\d+v+_", "", name) for name in names]  # the forms for vectors
    return {name for name in names if not re.match(r"vxg_private_|VOXGRAFT_\d|_[^Z]", name)}
