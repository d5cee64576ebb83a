#!/usr/bin/env python3
"""Runs or compiles each block of the manual, and checks its links and C names.

docs/contributing.md has the rules. Arguments choose pages by part of their names.
"""

import importlib.util
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import traceback
from contextlib import suppress
from pathlib import Path
from unittest import SkipTest

sys.dont_write_bytecode = True
from manual_inputs import PYTHON_VARIABLES, make_inputs  # noqa: E402

HERE = Path(__file__).resolve().parent
PROJECT = HERE.parents[1]
BUILD = Path(os.environ["VOXGRAFT"]).parent
LIBRARY = BUILD / ".libs/libvoxgraft.so"
INCLUDES = f"-I{PROJECT}/lib/include -I{BUILD}/lib/include"

BLOCK = re.compile(r"^(?:<!-- ([a-z ]+): ([^\n]+) -->\n)? *```(\w*)\n(.*?)^ *```$", re.M | re.S)
FILE_NAME = re.compile(r"(?:/\*|#) (\w+\.\w+)(?: \*/)?\n")

# What a block needs if its language, mark or text matches.
NEEDS = {
    "PNG": r"\.png",
    "TIFF": r"\.tif",
    "NIFTI": r"\.nii",
    "EXPAT": r"\.xml",
    "DICOM": r"dicom_folder",
    "FFTW": r"\bfdk\b",
    "MPI": r"mpirun|vxg_mpi",
    "sim": r"device:? sim",
    "NumPy": r"^python",
}


def shell(script):
    done = subprocess.run(["sh", "-ec", script], input="", capture_output=True, text=True)
    assert done.returncode == 0, f"{script}\n{done.stdout}{done.stderr}"
    return done.stdout


def succeeds(script):
    with suppress(AssertionError):
        shell(script)
        return True
    return False


def find_features():
    found = {
        "FFTW": succeeds("voxgraft run constant size=4,4,1 ! fft_ramp"),
        "MPI": (BUILD / "voxgraft-mpi").exists() and succeeds("mpirun --version | grep 'Open MPI'"),
        "sim": succeeds("voxgraft devices | grep '^sim' | grep -v 'not available'"),
        "NumPy": importlib.util.find_spec("numpy"),
    }
    built = re.findall(r"^#define HAVE_(\w+) 1", (BUILD / "config.h").read_text(), re.M)
    return {*built, *filter(found.get, found)}


def pose_as_installed(folder):
    """Makes the built tree answer to voxgraft, cc, pkg-config and mpirun."""
    (folder / "voxgraft.pc").write_text(
        f"Name: voxgraft\nDescription:\nVersion: 0\nCflags: {INCLUDES}\n"
        f"Libs: -L{LIBRARY.parent} -Wl,-rpath,{LIBRARY.parent} -lvoxgraft -lm\n"
    )
    commands = {
        "cc": f'exec {os.environ.get("MANUAL_CC", "cc")} -Wall -Werror "$@"',
        "mpirun": f'. {PROJECT}/tests/mpi/mpirun.sh; exec timeout 200 $MPIRUN "$@"',
    }
    for name, command in commands.items():
        (folder / name).write_text(f"#!/bin/sh\nPATH='{BUILD}:{os.environ['PATH']}'\n{command}\n")
        (folder / name).chmod(0o755)
    os.environ["PATH"] = f"{folder}:{BUILD}:{os.environ['PATH']}"
    os.environ.update(PKG_CONFIG_PATH=str(folder), VOXGRAFT_DEVICE="cpu")


def install_package(folder):
    sys.path[:0] = [str(folder), str(PROJECT / "python")]
    importlib.import_module("backend").assemble(folder / "voxgraft", LIBRARY)
    importlib.invalidate_caches()


# ---- Blocks ----


def run_console(text):
    for command, wanted in re.findall(r"^\$ (.*)\n((?:[^$].*\n)*)", text, re.M) or [("false", "")]:
        got = shell(command)
        assert got == wanted, f"{command} prints\n{got}"


def compile_c(text):
    if not re.search(r"^(#include |static |VXG_BODY)", text, re.M):
        text = f"int fragment(void)\n{{\n{text}return 0;\n}}\n"
    if "#include" not in text:
        text = f'#include "{HERE}/manual_fragment.h"\n{text}'
    if "vxg_mpi" in text:
        text = f"#include <voxgraft/mpi.h>\n{text}"
    Path("block.c").write_text(text)
    flags = f"{INCLUDES} {os.environ.get('MANUAL_MPI_CFLAGS', '')}"
    shell(f"cc -std=c11 -fsyntax-only -Wno-unused {flags} $(pkg-config --cflags check) block.c")


def run_python(text, variables):
    if not variables:
        exec(PYTHON_VARIABLES, variables)
    variables["voxgraft"].set_device(os.environ["VOXGRAFT_DEVICE"])
    exec(text, variables)


def check_output(text):
    assert not re.search(r"^(\$|voxgraft|mpirun|make|cc) ", text, re.M), "commands need ```sh"


def check_excerpt(text, example):
    whole = [line.strip() for line in example.read_text().splitlines()]
    for line in text.splitlines():
        assert re.sub(r"\s+# .*", "", line).strip() in whole, f"{example} lacks: {line}"


def check_block(page, block, variables):
    mark, value, language, text = block.groups()
    assert mark in (None, "not run", "device", "from"), f"there is no mark '{mark}'"
    if mark == "not run":
        raise SkipTest(value)
    if mark == "from":
        return check_excerpt(text, page.parent / value)
    os.environ["VOXGRAFT_DEVICE"] = value if mark == "device" else "cpu"
    if named := FILE_NAME.match(text):
        Path(named[1]).write_text(text)
    checks = {
        "sh": shell,
        "console": run_console,
        "c": compile_c,
        "python": lambda text: run_python(text, variables),
        "json": json.loads,
        "text": check_output,
        "": check_output,
    }
    assert language in checks, f"no check knows the language '{language}'"
    return checks[language](text)


# ---- Prose ----


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", BLOCK.sub("", page.read_text()), re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def check_links(page):
    prose = re.sub(r"`[^`\n]*`", "", BLOCK.sub("", page.read_text()))
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), f"{path} does not exist"
        assert not anchor or anchor in anchors_of(target), f"{path} has no heading #{anchor}"


def names_in(paths):
    return {name for path in paths for name in re.findall(r"\b(?i:vxg)_\w+", path.read_text())}


def check_names(page, known):
    unknown = {name for name in names_in([page]) - known if not name.endswith("_")}
    assert not unknown, f"no header or kernel has {sorted(unknown)}"


# ---- The whole ----


class Report:
    count = 0

    def run(self, title, check, *arguments):
        self.count += 1
        word, note = "ok", ""
        try:
            check(*arguments)
        except SkipTest as reason:
            note = f" # SKIP {reason}"
        except Exception:
            word = "not ok"
            note = "".join("\n# " + line for line in traceback.format_exc().splitlines())
        print(f"{word} {self.count} - {title}{note}", flush=True)


def skip(reason):
    raise SkipTest(reason)


def check_blocks(report, page, features):
    text, variables = page.read_text(), {}
    missing = set()  # it grows, since a block may need the files of an earlier one
    for block in BLOCK.finditer(text):
        line = text.count("\n", 0, block.start(4))
        title = f"{page.name}:{line} {block[3]}"
        if block[1] == "run by":
            continue
        if block[1] != "not run":
            about = f"{block[3]} {block[0]}"
            missing |= {name for name in NEEDS if re.search(NEEDS[name], about)} - features
        if missing:
            report.run(title, skip, f"needs {' and '.join(sorted(missing))}")
        else:
            report.run(title, check_block, page, block, variables)


def main(scratch):
    tools, inputs = scratch / "tools", scratch / "inputs"
    tools.mkdir()
    inputs.mkdir()
    pose_as_installed(tools)
    features = find_features()
    make_inputs(inputs, PROJECT / "docs", features)
    if "NumPy" in features:
        install_package(tools)
    sources = [*PROJECT.glob("lib/**/*.h"), *PROJECT.glob("kernels/**/*.*h")]
    known = names_in([*sources, BUILD / "lib/include/voxgraft/builtin.h"])

    report = Report()
    for page in [PROJECT / "README.md", PROJECT / "NEWS.md", *sorted(PROJECT.glob("docs/*.md"))]:
        if any(word in page.name for word in sys.argv[1:] or [""]):
            folder = shutil.copytree(inputs, scratch / page.stem, copy_function=os.link)
            os.chdir(folder)
            Path("build").symlink_to(BUILD)
            report.run(f"{page.name} links", check_links, page)
            report.run(f"{page.name} names", check_names, page, known)
            check_blocks(report, page, features)
    print(f"1..{report.count}")


if not LIBRARY.exists() or re.search(rb"__[at]san_init", LIBRARY.read_bytes()):
    print("1..0 # SKIP needs the shared library, without sanitizers")
else:
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))
