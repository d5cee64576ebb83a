"""What the comparisons with SimpleITK share: our program, a filter's twin there, and TAP."""

import os
import subprocess
import sys
import traceback

try:
    import numpy as np
    import SimpleITK as sitk
except ImportError:
    print("1..0 # SKIP needs SimpleITK and NumPy")
    sys.exit(0)

sitk.ProcessObject.SetGlobalWarningDisplay(False)

TYPES = {
    "u8": "UInt8", "i8": "Int8", "u16": "UInt16", "i16": "Int16", "u32": "UInt32", "i32": "Int32",
    "u64": "UInt64", "i64": "Int64", "f32": "Float32", "f64": "Float64",
}  # fmt: skip


def dtype_of(pixel_type):
    return np.dtype(TYPES[pixel_type].lower())


def voxgraft(*words):
    program = os.environ.get("VOXGRAFT", "./voxgraft")
    done = subprocess.run([program, *map(str, words)], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def attribute(owner, name):
    """The attribute whose name differs only in case and underscores, or None."""
    wanted = name.replace("_", "").lower()
    matches = [each for each in dir(owner) if each.replace("_", "").lower() == wanted]
    return getattr(owner, matches[0]) if matches else None


def twin_of(name):
    """SimpleITK's filter of that name, or None."""
    spellings = (name + "ImageFilter", name + "Filter", name.replace("_source", "ImageSource"))
    classes = (attribute(sitk, each) for each in spellings if each != name)
    twin = next((each for each in classes if isinstance(each, type)), None)
    return twin and twin()


def value_for(twin, word):
    """One value of a parameter, from our spelling to SimpleITK's."""
    for number in (int, float):
        try:
            return number(word)
        except ValueError:
            pass
    if word in ("false", "true"):
        return word == "true"
    constants = (attribute(type(twin), word), attribute(sitk, "sitk" + TYPES.get(word, word)))
    return next((each for each in constants if isinstance(each, int)), word)


def report(tests):
    """Runs pairs of a title and a function."""
    print(f"1..{len(tests)}")
    for number, (title, test) in enumerate(tests, 1):
        try:
            test()
            print(f"ok {number} - {title}")
        except Exception as failure:
            reason = str(failure) if isinstance(failure, AssertionError) else traceback.format_exc()
            print(f"not ok {number} - {title}\n#", reason.strip().replace("\n", "\n# "))
