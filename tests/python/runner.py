"""Runs the functions test_* of the files *_cases.py on each of their DEVICES, and reports in TAP.

Arguments choose files.
"""

import importlib
import os
import sys
import traceback
from pathlib import Path
from unittest import SkipTest

import voxgraft

HERE = Path(__file__).resolve().parent


def verdict(test, device):
    try:
        if device not in os.environ.get("VOXGRAFT_TEST_DEVICES", device):
            raise SkipTest("not in VOXGRAFT_TEST_DEVICES")
        try:
            voxgraft.set_device(device)
        except voxgraft.UnsupportedError as error:
            raise SkipTest(f"no {device} here") from error
        test()
    except SkipTest as reason:
        return "ok", f" # SKIP {reason}"
    except Exception:
        return "not ok", "".join("\n# " + line for line in traceback.format_exc().splitlines())
    return "ok", ""


def main():
    sys.path.append(str(HERE.parents[1] / "docs/examples"))
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")  # or JAX fills the card
    count = 0
    for module in sys.argv[1:] or sorted(path.stem for path in HERE.glob("*_cases.py")):
        cases = vars(importlib.import_module(module))
        for name in [name for name in cases if name.startswith("test_")]:
            for device in cases["DEVICES"]:
                count += 1
                word, note = verdict(cases[name], device)
                print(f"{word} {count} - {name[5:]} on {device}{note}", flush=True)
    print(f"1..{count}")


main()
