"""Builds the wheel and the sdist (PEP 517), with the project's own configure and make.

$VOXGRAFT_LIBRARY names a libvoxgraft.so to take as it is, and $VOXGRAFT_CONFIGURE holds options
for configure.
"""

from __future__ import annotations

import base64
import hashlib
import os
import re
import shlex
import shutil
import subprocess
import sys
import sysconfig
import tarfile
import tempfile
import zipfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
# An sdist has the project inside it. Elsewhere this folder lies inside the project.
PROJECT = HERE / "project" if (HERE / "project").is_dir() else HERE.parent
VERSION = re.findall(r"AC_INIT\(\[\w+\], \[(.+?)\]", (PROJECT / "configure.ac").read_text())[0]
NAME = f"voxgraft-{VERSION}"
SONAME = "libvoxgraft.so.0"

METADATA = f"""Metadata-Version: 2.4
Name: voxgraft
Version: {VERSION}
Summary: ITK and RTK's image filters on the GPU and the CPU
License-Expression: Apache-2.0
Requires-Python: >=3.9
Requires-Dist: numpy>=1.23
Description-Content-Type: text/markdown

{(PROJECT / "docs/python.md").read_text(encoding="utf-8")}"""

# Imports the one module, and not the package, which needs NumPy.
PRINT_STUBS = """
import sys, types
sys.modules["voxgraft"] = package = types.ModuleType("voxgraft")
package.__path__ = [sys.argv[1]]
from voxgraft._descriptors import stub_text
sys.stdout.buffer.write(stub_text().encode())
"""

BUILD_LIBRARY = """
for-wheel: $(BUILT_SOURCES); $(MAKE) libvoxgraft.la $(pkglib_LTLIBRARIES)
"""


def run(*command: str | Path, folder: Path) -> None:
    subprocess.run(command, cwd=folder, check=True)


def configured(scratch: Path) -> Path:
    """A copy of the project, so that nothing is written into the user's."""
    tree = scratch / "project"
    unwanted = (".git", "build", "build-ci", "autom4te.cache", "config.status", "__pycache__")
    shutil.copytree(PROJECT, tree, ignore=shutil.ignore_patterns(*unwanted))
    if not (tree / "configure").exists():
        run("autoreconf", "--install", folder=tree)
    options = shlex.split(os.environ.get("VOXGRAFT_CONFIGURE", ""))
    # An unpacked sdist has lost its times, which would make Automake run again.
    for generated in ("aclocal.m4", "configure", "config.h.in", "Makefile.in"):
        (tree / generated).touch()
    run("sh", "configure", "--quiet", "--disable-dependency-tracking", *options, folder=tree)
    return tree


def built_library(scratch: Path) -> Path:
    if given := os.environ.get("VOXGRAFT_LIBRARY"):
        return Path(given)
    tree = configured(scratch)
    (tree / "wheel.mk").write_text("include Makefile" + BUILD_LIBRARY)
    run("make", "-s", f"-j{os.cpu_count() or 1}", "-f", "wheel.mk", "for-wheel", folder=tree)
    return tree / ".libs/libvoxgraft.so"


def copy_package(to: Path) -> None:
    to.mkdir(parents=True)
    for source in (HERE / "voxgraft").glob("*.*"):
        shutil.copyfile(source, to / source.name)


def assemble(package: Path, library: Path) -> None:
    copy_package(package)
    binaries = package / "lib"
    binaries.mkdir()
    shutil.copyfile(library, binaries / SONAME)
    for module in library.parent.glob("voxgraft-*.so"):
        shutil.copyfile(module, binaries / module.name)
    compiler = [*shlex.split(os.environ.get("CC", "cc")), "-shared", "-fPIC", "-O2"]
    headers = f"-I{PROJECT}/lib", f"-I{PROJECT}/lib/include"
    run(*compiler, *headers, *sorted(HERE.glob("*.c")), "-o", "native.so", folder=binaries)
    if shutil.which("strip"):
        run("strip", "--strip-debug", *binaries.iterdir(), folder=binaries)
    stubs = subprocess.check_output([sys.executable, "-B", "-c", PRINT_STUBS, package])
    (package / "filters.pyi").write_bytes(stubs)


def record_line(name: str, contents: bytes) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(contents).digest()).decode().rstrip("=")
    return f"{name},sha256={digest},{len(contents)}\n"


def build_wheel(
    wheel_directory: str, config_settings: object = None, metadata_directory: object = None
) -> str:
    tag = "py3-none-" + re.sub(r"[-.]", "_", sysconfig.get_platform())
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch, "wheel")
        assemble(root / "voxgraft", built_library(Path(scratch)))
        paths = sorted(path for path in root.rglob("*") if path.is_file())
        files = {path.relative_to(root).as_posix(): path.read_bytes() for path in paths}
    info = f"{NAME}.dist-info"
    wheel = f"Wheel-Version: 1.0\nGenerator: voxgraft\nRoot-Is-Purelib: false\nTag: {tag}\n"
    files[f"{info}/METADATA"], files[f"{info}/WHEEL"] = METADATA.encode(), wheel.encode()
    files[f"{info}/licenses/LICENSE"] = (PROJECT / "LICENSE").read_bytes()
    record = "".join(record_line(*entry) for entry in files.items()) + f"{info}/RECORD,,\n"
    files[f"{info}/RECORD"] = record.encode()
    name = f"{NAME}-{tag}.whl"
    with zipfile.ZipFile(Path(wheel_directory, name), "w", zipfile.ZIP_DEFLATED) as archive:
        for path, contents in files.items():
            archive.writestr(path, contents)
    return name


def prepare_metadata_for_build_wheel(
    metadata_directory: str, config_settings: object = None
) -> str:
    info = Path(metadata_directory, f"{NAME}.dist-info")
    info.mkdir()
    (info / "METADATA").write_text(METADATA, encoding="utf-8")
    return info.name


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    name = f"{NAME}.tar.gz"
    with tempfile.TemporaryDirectory() as scratch:
        tree, root = configured(Path(scratch)), Path(scratch, NAME)
        run("make", "-s", "distdir", folder=tree)
        shutil.copytree(tree / NAME / "python", root)
        (tree / NAME).rename(root / "project")
        (root / "PKG-INFO").write_text(METADATA, encoding="utf-8")
        with tarfile.open(Path(sdist_directory, name), "w:gz") as archive:
            archive.add(root, NAME)
    return name
