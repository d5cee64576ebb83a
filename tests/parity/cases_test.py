#!/usr/bin/env python3
"""Compares filters with SimpleITK's on the cases in files. README.md here describes them.

Usage: cases_test.py [--device NAME] [--seed N] [FILE...]
"""

import argparse
import itertools
import json
import re
import tempfile
from functools import partial
from pathlib import Path

from twins import TYPES, attribute, dtype_of, np, report, sitk, twin_of, value_for, voxgraft

TYPE_SETS = {"all": list(TYPES), "integers": list(TYPES)[:8], "floats": list(TYPES)[8:]}
SIZE = (23, 14, 11, 3)
KERNEL_SIZE = (4, 3, 5, 1)
OBJECT_SHARES = {"sparse": 0.02, "mask": 0.45, "dense": 0.92}


def extreme_values(dtype):
    if dtype.kind == "f":
        limits = np.finfo(dtype)
        values = [np.nan, np.inf, -np.inf, -0.0, 0.5, -1, limits.tiny, 1e-9, 3e9, 1e19]
    else:
        limits = np.iinfo(dtype)
        values = [limits.min + 1, limits.max - 1, limits.max // 2 + 1, max(limits.min, -1)]
    return np.array([limits.min, limits.max, 0, 1, 2, *values], dtype)


def make_voxels(random, kind, dtype, shape):
    if kind in OBJECT_SHARES:
        return (random.random(shape) < OBJECT_SHARES[kind]).astype(dtype)
    if kind == "ball":
        axes = np.meshgrid(*(np.linspace(-1, 1.1, size) for size in shape), indexing="ij")
        return (np.linalg.norm(axes, axis=0) - 0.5).astype(dtype)
    if kind == "extremes":
        return random.choice(extreme_values(dtype), shape)
    if kind == "wide" and dtype.kind != "f":
        limits = np.iinfo(dtype)
        return random.integers(limits.min, limits.max, shape, dtype, endpoint=True)
    lowest, highest = {
        "noise": (0 if dtype.kind == "u" else -100, 120),
        "wide": (-1e6, 1e6),
        "small": (1, 5),
        "kernel": (1, 5),
        "field": (-3, 3),
    }[kind]
    return random.uniform(lowest, highest, shape).astype(dtype)


def make_image(random, kind, pixel_type, dimension, components):
    components = dimension if kind == "field" else components
    shape = (KERNEL_SIZE if kind == "kernel" else SIZE)[:dimension][::-1]
    shape += (components,) if components > 1 else ()
    voxels = make_voxels(random, kind, dtype_of(pixel_type), shape)
    image = sitk.GetImageFromArray(voxels, isVector=components > 1)
    direction = np.eye(dimension)
    direction[:2, :2] = [[12 / 13, 5 / 13], [-5 / 13, 12 / 13]]
    image.SetDirection(direction.ravel())
    image.SetSpacing((0.7, 1.3, 1.9, 2.5)[:dimension])
    image.SetOrigin((-11.5, 3.25, 40, 1)[:dimension])
    return image


def read_spec(spec):
    """From "noise u8,f32 2d 3d x3", all its combinations of make_image's arguments."""
    kind, types, dimensions, components = "noise", [], [], []
    for word in spec.replace(",", " ").split():
        if word in TYPES or word in TYPE_SETS:
            types += TYPE_SETS.get(word, [word])
        elif word[0].isdigit():
            dimensions.append(int(word[:-1]))
        elif word[0] == "x":
            components.append(int(word[1:]))
        else:
            kind = word
    return kind, types, dimensions, components


def make_inputs(random, specs):
    """Yields a label and images for each combination in the first spec. The others follow it."""
    (kind, types, dimensions, counts), *others = map(read_spec, specs.split("+"))
    for first in itertools.product(types or ["f32"], dimensions or [3], counts or [1]):
        images = [make_image(random, kind, *first)]
        for other_kind, *own in others:
            chosen = (given[0] if given else usual for given, usual in zip(own, first))
            images.append(make_image(random, other_kind, *chosen))
        yield "{} {}d x{}".format(*first), images


def make_transform(random, kind, image):
    dimension = image.GetDimension()
    if kind == "displacement_field":
        return sitk.DisplacementFieldTransform(make_image(random, "field", "f64", dimension, 1))
    sized = attribute(sitk, f"{kind}{dimension}DTransform")
    transform = sized() if sized else attribute(sitk, kind + "Transform")(dimension)
    transform.SetParameters([p + random.uniform(-0.2, 0.2) for p in transform.GetParameters()])
    if kind != "translation":
        middle = [size // 2 for size in image.GetSize()]
        transform.SetCenter(image.TransformIndexToPhysicalPoint(middle))
    return transform


def set_parameter(twin, key, text, image):
    setter = attribute(twin, "Set" + key)
    assert setter, f"SimpleITK has no parameter {key}"
    if key == "output_pixel_type" and image.GetNumberOfComponentsPerPixel() > 1:
        return setter(getattr(sitk, "sitkVector" + TYPES[text]))
    values = [value_for(twin, word) for word in text.split(",")]
    step = image.GetDimension()
    points = [values[start : start + step] for start in range(0, len(values), step)]
    forms = [values[0], bool(values[0])] if len(values) == 1 else []
    lists = values * step if len(values) == 1 else values
    for form in [*forms, lists, [bool(value) for value in lists], points]:
        try:
            return setter(form)
        except TypeError:
            pass
    raise AssertionError(f"SimpleITK does not take {key}={text}")


class Trial:
    """One call on one set of inputs: SimpleITK's result, and the words that give ours."""

    def __init__(self, random, stem, call, images, options):
        name, *settings = call.split()
        self.twin, self.input, self.result = twin_of(name), images[0], f"{stem}-out.mha"
        assert self.twin, f"SimpleITK has no filter {name}"
        self.words, own_words, operands = [], [name], list(images)
        for number, image in enumerate(images):
            sitk.WriteImage(image, f"{stem}-{number}.mha")
            self.words += ["read", f"{stem}-{number}.mha", f"name={stem.name}_{number}", ","]
            own_words += [f"in{number}=@{stem.name}_{number}"] if number else []
        self.default_to_grid_of(operands.pop() if "reference" in options else images[0])
        for key, text in (setting.split("=") for setting in settings):
            if key == "transform":
                self.twin.SetTransform(make_transform(random, text, images[0]))
                text = f"{stem}.tfm"
                sitk.WriteTransform(self.twin.GetTransform(), text)
            elif key == "constant" and not hasattr(self.twin, "SetConstant"):
                operands.append(value_for(self.twin, text))
            elif key != "match_itk":
                set_parameter(self.twin, key, text, images[0])
            own_words.append(f"{key}={text}")
        if "rounded" in options:
            real = sitk.GetArrayFromImage(images[0]).astype(float)
            operands[0] = sitk.GetImageFromArray(real, real.ndim > images[0].GetDimension())
            operands[0].CopyInformation(images[0])
        self.expected = self.twin.Execute(*operands[:: -1 if "swapped" in options else 1])
        self.words += [f"@{stem.name}_0", "!", *own_words]
        self.words += [","] if self.expected is None else ["!", "write", self.result, ","]

    def default_to_grid_of(self, image):
        for setter in ("SetReferenceImage", "SetOutputParameteresFromImage"):
            if hasattr(self.twin, setter):
                getattr(self.twin, setter)(image)


def check_values(got, expected, options):
    if options[0] == "partition":
        pairs = np.unique([got.ravel(), expected.ravel()], axis=1).shape[1]
        assert pairs == len(np.unique(got)) == len(np.unique(expected)), "the regions differ"
        return
    wrong = (got != expected) & ~(np.isnan(got) & np.isnan(expected))
    if options[0] != "exact":
        finite = np.abs(expected[np.isfinite(expected)].astype(float))
        levels = {"level": 1, "rounded": 0.5 + 1e-6 * finite.max(initial=0)}
        allowed = levels.get(options[0]) or float(options[0]) * finite.max(initial=0)
        with np.errstate(invalid="ignore", over="ignore"):
            wrong &= ~(np.abs(got.astype(float) - expected) <= allowed)
    assert wrong.mean() <= (0.005 if "mostly" in options else 0), (
        f"{wrong.sum()} of {wrong.size} values differ: {got[wrong][:4]} for {expected[wrong][:4]}"
    )


def check_image(trial, options):
    got, expected = sitk.ReadImage(trial.result), trial.expected
    wanted_type = (trial.input if "rounded" in options else expected).GetPixelIDTypeAsString()
    assert got.GetPixelIDTypeAsString() == wanted_type, f"the type is not {wanted_type}"
    for trait in ("Size", "NumberOfComponentsPerPixel", "Spacing", "Direction", "Origin"):
        ours, theirs = (getattr(image, "Get" + trait)() for image in (got, expected))
        agrees = np.shape(ours) == np.shape(theirs) and np.allclose(ours, theirs, 1e-9, 1e-9)
        excused = trait == "Origin" and "own-origin" in options
        assert agrees or excused, f"{trait} is {ours}, not {theirs}"
    check_values(sitk.GetArrayFromImage(got), sitk.GetArrayFromImage(expected), options)


def asked(twin, name, labels):
    """SimpleITK's value for a measurement or column of ours, or None if it has none."""
    whole, part = re.fullmatch(r"(?:label_)?(.+?)(?:_([xyz]|\d+))?", name).groups()
    getter = attribute(twin, "Get" + whole)
    if not getter:
        return None
    is_for_each = name.startswith("label_") or hasattr(twin, "GetLabels")
    values = np.array([getter(label) for label in labels] if is_for_each else getter(), float)
    return values[:, int(part) if part.isdigit() else "xyz".index(part)] if part else values


def check_measurements(trial, measured, options):
    results = {name: value for line in measured for name, value in json.loads(line).items()}
    for name, value in results.items():
        # The arbitrary signs of eigenvectors pick the corner that a box starts at.
        if re.search("box_(origin|vertices)|confusion|covariance", name):
            continue
        if name == "number_of_labels":
            expected = np.array(trial.twin.GetNumberOfLabels(), float)
        else:
            expected = asked(trial.twin, name, results.get("label"))
        assert expected is not None or isinstance(value, list), f"SimpleITK has no {name}"
        if expected is None:
            continue
        got = np.array(value, float)
        if re.search("axes|direction", name):
            got, expected = np.abs(got), np.abs(expected)
        try:
            check_values(got.ravel(), expected.ravel(), options)
        except AssertionError as failure:
            raise AssertionError(f"{name}: {failure}") from None


def check_case(line, device, seed):
    call, specs, options = (part.strip() for part in line.split("|"))
    random, options, failures = np.random.default_rng(seed), options.split(), []
    with tempfile.TemporaryDirectory() as folder:
        trials = {
            label: Trial(random, Path(folder) / f"trial{number}", call, images, options)
            for number, (label, images) in enumerate(make_inputs(random, specs))
        }
        words = [word for trial in trials.values() for word in trial.words][:-1]
        printed = voxgraft("run", "--device", device, *words).splitlines()
        for (label, trial), lines in zip(trials.items(), np.array_split(printed, len(trials))):
            try:
                if trial.expected is None or "measured" in options:
                    check_measurements(trial, lines, options)
                if trial.expected is not None:
                    check_image(trial, options)
            except AssertionError as failure:
                failures.append(f"{label}: {failure}")
    assert not failures, "\n".join(failures)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("files", type=Path, nargs="*")
    chosen = parser.parse_args()
    sitk.ProcessObject.SetGlobalDefaultNumberOfThreads(1)  # some of its results depend on them
    files = chosen.files or sorted(Path(__file__).with_name("cases").glob("*.txt"))
    lines = [" ".join(line.split()) for file in files for line in file.read_text().splitlines()]
    cases = [line for line in lines if line and not line.startswith("#")]
    assert cases, "there are no cases"
    report([(case, partial(check_case, case, chosen.device, chosen.seed)) for case in cases])


if __name__ == "__main__":
    main()
