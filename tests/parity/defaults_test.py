#!/usr/bin/env python3
"""Each default that `voxgraft help` shows equals that of SimpleITK's filter of the same name."""

import re
from functools import partial

from twins import TYPES, attribute, np, report, sitk, twin_of, value_for, voxgraft

# "filter parameter" for each difference that docs/differences-from-itk.md explains.
DELIBERATE = set()


def parameters_of(name):
    """Pairs of a name and a default, which is "optional" or "required" where there is none."""
    pattern = r"^  (\w+): .*; (?:default )?(.*)$"
    return re.findall(pattern, voxgraft("help", name), re.MULTILINE)


def agrees(twin, default, theirs):
    if isinstance(theirs, str):
        return default.replace("empty", "") == theirs
    if default in TYPES and theirs == getattr(sitk, "sitkVector" + TYPES[default]):
        return True
    ours = [] if default == "empty" else [value_for(twin, word) for word in default.split(",")]
    theirs = np.ravel(theirs).tolist()
    if theirs and all(isinstance(x, float) and 0 < x < 1 for x in theirs + ours):
        # SimpleITK holds some fractions in a float.
        ours, theirs = (np.array(x, np.float32).tolist() for x in (ours, theirs))
    return ours == theirs or (len(ours) == 1 and set(ours) == set(theirs))


def check_defaults(name):
    twin, failures = twin_of(name), []
    for parameter, default in parameters_of(name):
        getter = attribute(twin, "Get" + parameter)
        if not getter or default in ("optional", "required") or f"{name} {parameter}" in DELIBERATE:
            continue
        if not agrees(twin, default, getter()):
            failures.append(f"{parameter} is {default}, not {getter()}")
    assert not failures, "\n".join(failures)


def main():
    names = [line.split()[0] for line in voxgraft("list").splitlines()]
    names = [name for name in names if twin_of(name) and parameters_of(name)]
    assert names, "the help shows no parameters"
    report([(name, partial(check_defaults, name)) for name in names])


if __name__ == "__main__":
    main()
