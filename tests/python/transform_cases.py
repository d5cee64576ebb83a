"""Transforms as values and as results, and beside SimpleITK's."""

import tempfile
from pathlib import Path

import numpy as np
import voxgraft
from helpers import counting, need, raises, ramp, same
from voxgraft import Transform

DEVICES = ["cpu", "sim", "cuda"]
BOTH = ["translation", "scale", "scale_logarithmic", "affine", "euler", "similarity"]
ONLY_3D = ["quaternion_rigid", "versor", "versor_rigid", "scale_versor", "scale_skew_versor"]
BENT = ["displacement_field", "bspline"]


def twins(sitk, random, kind, dimension):
    """A random transform of SimpleITK's, and ours from its two lists."""
    if kind == "bspline":
        theirs = sitk.BSplineTransform(dimension)
        theirs.SetTransformDomainMeshSize([3, 2, 1][:dimension])
        theirs.SetTransformDomainPhysicalDimensions([9, 10, 8][:dimension])
        theirs.SetTransformDomainDirection(turned(dimension))
    elif kind == "displacement_field":
        field = sitk.Image([5, 4, 3][:dimension], sitk.sitkVectorFloat64, dimension)
        field.SetSpacing([2, 2.5, 3][:dimension])
        field.SetDirection(turned(dimension))
        theirs = sitk.DisplacementFieldTransform(field)
    elif kind == "compose_scale_skew_versor":
        theirs = sitk.ComposeScaleSkewVersor3DTransform()
    else:
        theirs = sitk.Transform(dimension, getattr(sitk, "sitk" + kind.title().replace("_", "")))
    if kind not in BENT:
        center = random.uniform(3, 7, len(theirs.GetFixedParameters()))
        theirs.SetFixedParameters([*center[:3], *random.integers(0, 2, len(center[3:])) * 1.0])
    start = Transform.make(kind, dimension, fixed_parameters=theirs.GetFixedParameters())
    np.testing.assert_allclose(start.parameters, theirs.GetParameters(), atol=1e-15)
    theirs.SetParameters(start.parameters + random.uniform(-0.3, 0.3, len(start.parameters)))
    return theirs, start.with_parameters(theirs.GetParameters())


def turned(dimension):
    matrix = np.eye(dimension)
    matrix[:2, :2] = [[0.96, -0.28], [0.28, 0.96]]
    return matrix.ravel()


def all_twins():
    sitk, random = need("SimpleITK"), np.random.default_rng(1)
    for dimension in 2, 3:
        more = [*ONLY_3D, "compose_scale_skew_versor", "euler", "euler"] * (dimension == 3)
        for kind in [*BOTH, *BENT, *more]:
            yield twins(sitk, random, kind, dimension)
        for kinds in ["euler", "affine"], ["bspline", "similarity", *BENT, "displacement_field"]:
            theirs, ours = zip(*(twins(sitk, random, kind, dimension) for kind in kinds))
            yield sitk.CompositeTransform(theirs[::-1]), Transform.chain(ours)


def differences(function, at, step=1e-6):
    steps = step * np.eye(len(at))
    return np.transpose([(function(at + one) - function(at - one)) / (2 * step) for one in steps])


def test_points_and_their_derivatives_are_those_of_simpleitk():
    random = np.random.default_rng(2)
    for theirs, ours in all_twins():
        points = random.uniform(-2, 11, (200, ours.dimension))
        wanted = [theirs.TransformPoint(point) for point in points]
        np.testing.assert_allclose(ours(points), wanted, atol=1e-11, err_msg=repr(ours))
        if ours.kind != "composite":
            same(ours.parameters, np.array(theirs.GetParameters()))
            same(ours.fixed_parameters, np.array(theirs.GetFixedParameters()))
        for point in random.uniform(1, 5, (2, ours.dimension)):
            wanted = differences(lambda p, t=theirs: np.array(t.TransformPoint(p)), point)
            np.testing.assert_allclose(ours.jacobian(point), wanted, atol=1e-7, err_msg=repr(ours))
        wanted = differences(lambda p, t=ours, x=point: t.with_parameters(p)(x), ours.parameters)
        assert wanted.any()
        np.testing.assert_allclose(ours.parameter_jacobian(point), wanted, atol=1e-7)


def test_inverses_undo_and_are_simpleitks():
    for theirs, ours in all_twins():
        if any(part.kind in BENT for part in ours.parts):
            raises(voxgraft.UnsupportedError, "no inverse", ours.inverse)
            continue
        inverse, points = ours.inverse(), ramp(5, ours.dimension)
        is_open = ours.kind.endswith("versor") and "scale" in ours.kind
        assert inverse.kind == ("affine" if is_open else ours.kind)
        for each in inverse, inverse.with_parameters(inverse.parameters):
            np.testing.assert_allclose(each(ours(points)), points, atol=1e-11, err_msg=repr(ours))
        if ours.kind in ["translation", "affine", "euler", "versor_rigid", "similarity"]:
            wanted = theirs.GetInverse().GetParameters()
            np.testing.assert_allclose(inverse.parameters, wanted, atol=1e-12, err_msg=repr(ours))


def test_a_transform_is_written_and_read():
    turn = voxgraft.Transform.euler([0.1, 0.2, 0.3], center=[1, 2, 3])
    with tempfile.TemporaryDirectory() as folder:
        first, second = Path(folder, "a.mat"), Path(folder, "b.tfm")
        turn.write(first)
        voxgraft.write_transform(second, transform=first)
        same(voxgraft.Transform.read(second).parameters, turn.parameters)
        raises(voxgraft.ArgumentError, ".h5", turn.write, Path(folder, "a.xyz"))


def test_a_filter_returns_its_transform():
    turn = voxgraft.make_transform("euler", dimension=2, parameters=[np.pi / 2, 1, 0])
    assert repr(turn) == "<Transform in 2-D: euler>"
    np.testing.assert_allclose(voxgraft.invert_transform(turn)(turn([3, 4])), [3, 4])
    raises(voxgraft.ArgumentError, "its last must be 2", turn, [1, 2, 3])

    array = np.zeros((2, 3, 2), np.float32) + np.float32([1, 0])
    field = voxgraft.asimage(array, vector=True)
    source = voxgraft.Pipeline().source(field)
    given = [voxgraft.displacement_field_transform(one) for one in (field, source)]
    given[1] = given[1].update()
    with counting(0, "downloads"):
        given.append(voxgraft.displacement_field_transform(field * 1))
    array[...] = 0
    for transform in given:
        same(transform([1, 1]), np.float64([2, 1]))


def test_a_parameter_follows_a_filter():
    pipeline = voxgraft.Pipeline()
    shift = pipeline.add("make_transform", kind="translation", dimension=2, parameters=[1, 0])
    moved = voxgraft.resample(pipeline.source(ramp(2, 3)), transform=shift)
    same(moved.update(), np.float32([[1, 2, 0], [4, 5, 0]]))
    labels = voxgraft.label_statistics(pipeline.source(np.uint8([0, 1])))
    shift.set(parameters=labels.measured("label"))
    same(moved.update(), np.float32([[3, 4, 5], [0, 0, 0]]))
    raises(voxgraft.ArgumentError, "gives no transform", moved.set, transform=labels)
    same(voxgraft.invert_transform(shift).update().parameters, np.float64([0, -1]))
