#!/usr/bin/env python3
"""Each class of transform that SimpleITK writes moves an image as it does there."""

import tempfile
from functools import partial
from pathlib import Path

from twins import np, report, sitk, voxgraft

BOTH = ["Translation", "Scale", "ScaleLogarithmic", "Affine", "Euler", "Similarity", "Composite"]
BOTH += ["BSpline", "Chain"]
ONLY_3D = ["QuaternionRigid", "Versor", "VersorRigid", "ScaleVersor", "ScaleSkewVersor"]


def make_transform(random, name, dimension):
    if name == "Composite":
        field = sitk.GetImageFromArray(random.uniform(-1, 1, (9,) * dimension + (dimension,)), True)
        first, last = (make_transform(random, each, dimension) for each in ("Euler", "Affine"))
        return sitk.CompositeTransform([last, sitk.DisplacementFieldTransform(field), first])
    if name == "Chain":
        names = "BSpline", "Composite", "Composite"
        chain = sitk.CompositeTransform([make_transform(random, one, dimension) for one in names])
        chain.FlattenTransform()
        return chain
    if name == "BSpline":
        grid = sitk.Image((11,) * dimension, sitk.sitkUInt8)
        transform = sitk.BSplineTransformInitializer(grid, [3] * dimension)
        transform.SetParameters(random.uniform(-2, 2, transform.GetNumberOfParameters()))
        return transform
    if name == "ComposeScaleSkewVersor":
        transform = sitk.ComposeScaleSkewVersor3DTransform()
    else:
        transform = sitk.Transform(dimension, getattr(sitk, "sitk" + name))
    transform.SetFixedParameters(random.uniform(3, 7, len(transform.GetFixedParameters())))
    transform.SetParameters([p + random.uniform(-0.2, 0.2) for p in transform.GetParameters()])
    return transform


def check_class(name, dimension):
    random = np.random.default_rng(1)
    image = sitk.GetImageFromArray(random.random((12,) * dimension))
    transform = make_transform(random, name, dimension)
    with tempfile.TemporaryDirectory() as folder:
        source, moves, result = (str(Path(folder) / each) for each in ("a.mha", "t.tfm", "b.mha"))
        sitk.WriteImage(image, source)
        sitk.WriteTransform(transform, moves)
        voxgraft("run", "read", source, "!", "resample", moves, "!", "write", result)
        got = sitk.GetArrayFromImage(sitk.ReadImage(result))
    expected = sitk.GetArrayFromImage(sitk.Resample(image, transform))
    assert np.abs(got - expected).max() < 1e-9, f"{np.abs(got - expected).max()} off"


def main():
    cases = [(name, 2) for name in BOTH]
    cases += [(name, 3) for name in [*BOTH, *ONLY_3D, "ComposeScaleSkewVersor"]]
    report([(f"{name} {n}-D", partial(check_class, name, n)) for name, n in cases])


if __name__ == "__main__":
    main()
