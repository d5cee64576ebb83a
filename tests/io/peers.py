"""What the comparisons with other programs' files share. Each test runs in a folder of its own."""

import importlib
import os
import subprocess
import sys
import tempfile
import traceback

try:
    import numpy as np
    import SimpleITK as sitk
except ImportError:
    print("1..0 # SKIP needs SimpleITK and NumPy")
    sys.exit(0)

PROGRAM = os.path.abspath(os.environ.get("VOXGRAFT", "./voxgraft"))


class Skip(Exception):
    pass


def peer(name):
    try:
        return importlib.import_module(name)
    except ImportError:
        raise Skip(f"needs {name}") from None


def attempt(chains, **variables):
    command = [PROGRAM, "run", "--device", "cpu", *" , ".join(chains).split()]
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ | variables)
    if "this build lacks" in done.stderr:
        raise Skip("built without the format's library")
    return done


def run(*chains):
    done = attempt(chains)
    assert done.returncode == 0 and not done.stderr, done.stderr


def refuses(chain, *causes):
    done = attempt([chain])
    assert done.returncode in (1, 2), f"{chain}: exit status {done.returncode}"
    assert all(cause in done.stderr for cause in causes), done.stderr


def same(got, wanted, tolerance=0):
    np.testing.assert_allclose(got, wanted, rtol=0, atol=tolerance)


def report(namespace):
    """Runs the functions whose names start with test_, and reports in TAP."""
    sitk.ProcessObject.SetGlobalWarningDisplay(False)
    tests = {name[5:]: test for name, test in namespace.items() if name.startswith("test_")}
    print(f"1..{len(tests)}")
    for number, (name, test) in enumerate(tests.items(), 1):
        try:
            with tempfile.TemporaryDirectory() as folder:
                os.chdir(folder)
                test()
            print(f"ok {number} - {name}")
        except Skip as reason:
            print(f"ok {number} - {name} # SKIP {reason}")
        except Exception:
            print(f"not ok {number} - {name}\n#", traceback.format_exc().replace("\n", "\n# "))
