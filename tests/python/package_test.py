#!/usr/bin/env python3
"""Installs a wheel of the built library into a fresh environment, and runs the cases there."""

import importlib.util
import os
import site
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

HERE = Path(__file__).resolve().parent
LIBRARY = Path(os.environ["VOXGRAFT"]).parent / ".libs/libvoxgraft.so"


def reason_to_skip():
    if not all(map(importlib.util.find_spec, ["numpy", "pip"])):
        return "needs NumPy and pip"
    if not LIBRARY.exists() or b"__asan_init" in LIBRARY.read_bytes():
        return "needs the shared library, without sanitizers"
    if os.environ.get("VOXGRAFT_TEST_DEVICES") == "cpu":
        return "needs sim or cuda"
    return None


def main(folder):
    venv.create(folder / "env")
    python = folder / "env/bin/python"
    packages = next(folder.glob("env/lib/python*/site-packages"))
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-index", "--no-deps"]
    subprocess.run(
        [*pip, "--target", packages, HERE.parents[1] / "python"],
        env={**os.environ, "VOXGRAFT_LIBRARY": str(LIBRARY)},
        check=True,
    )
    others = [*site.getsitepackages(), site.getusersitepackages()]
    (packages / "others.pth").write_text("\n".join(others))
    return subprocess.run([python, "-EB", HERE / "runner.py"], cwd=folder, check=False).returncode


if reason := reason_to_skip():
    print("1..0 # SKIP", reason)
else:
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(main(Path(scratch)))
