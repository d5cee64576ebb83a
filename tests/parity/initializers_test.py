#!/usr/bin/env python3
"""The initialisers of transforms, and transform_geometry, agree with SimpleITK's."""

import tempfile
from functools import partial
from pathlib import Path

from twins import np, report, sitk, voxgraft

random = np.random.default_rng(1)


def make_image(dimension, is_turned=True):
    shape = random.integers(8, 14, dimension)
    image = sitk.GetImageFromArray(random.uniform(0, 1, shape).cumsum(0).astype("f4"))
    image.SetSpacing(random.uniform(0.5, 2, dimension))
    image.SetOrigin(random.uniform(-20, 20, dimension))
    if is_turned:
        image.SetDirection(np.linalg.qr(random.normal(size=(dimension, dimension)))[0].ravel())
    return image


def listed(values):
    return ",".join(map(str, np.ravel(values)))


def run(call, images, model, last, name):
    """Runs the call on the images, and gives the file that the `last` words write."""
    with tempfile.TemporaryDirectory() as folder:
        words, call, result = [], call.split(), Path(folder) / name
        for number, image in enumerate(images):
            sitk.WriteImage(image, f"{folder}/{number}.mha")
            words += ["read", f"{folder}/{number}.mha", f"name=image{number}", ","]
            call.append(f"in{number}=@image{number}")
        if model:
            sitk.WriteTransform(model, f"{folder}/model.tfm")
            call.append(f"transform={folder}/model.tfm")
        voxgraft("run", "--device", "cpu", *words, *call, "name=made", *last.split(), result)
        return sitk.ReadTransform(result) if name.endswith("tfm") else sitk.ReadImage(result)


def require_same(expected, call, images, model=None, tolerance=1e-8, points=None):
    """Compares the parameters, or else where the points go."""
    got = run(call, images, model, ", write_transform transform=@made", "made.tfm")
    assert got.GetTransformEnum() == expected.GetTransformEnum(), got.GetName()
    ours, theirs = (
        each.GetParameters() + each.GetFixedParameters()
        if points is None
        else [each.TransformPoint(point) for point in points]
        for each in (got, expected)
    )
    assert np.allclose(ours, theirs, 0, tolerance), f"{ours} for {theirs}"


def check_centered(model, mode):
    images = [make_image(model.GetDimension()) for _ in range(2)]
    model.SetParameters([value + 0.1 for value in model.GetParameters()])
    number = getattr(sitk.CenteredTransformInitializerFilter, mode.upper())
    expected = sitk.CenteredTransformInitializer(*images, model, number)
    require_same(expected, f"centered_transform_initializer operation_mode={mode}", images, model)


def check_versor():
    images = [make_image(3) for _ in range(2)]
    expected = sitk.CenteredVersorTransformInitializer(*images, sitk.VersorRigid3DTransform())
    require_same(expected, "centered_versor_transform_initializer", images)


def check_bspline(dimension):
    for _ in range(4):
        image, mesh = make_image(dimension), [4, 2, 3][:dimension]
        call = f"bspline_transform_initializer transform_domain_mesh_size={listed(mesh)}"
        require_same(sitk.BSplineTransformInitializer(image, mesh), call, [image], tolerance=1e-4)


def check_landmarks(model, weights=()):
    image = make_image(model.GetDimension(), is_turned=False)
    indices = random.uniform(0, 7, (6, model.GetDimension()))
    fixed = np.array([image.TransformContinuousIndexToPhysicalPoint(each) for each in indices])
    moving = 1.2 * fixed + random.normal(size=fixed.shape)
    expected = sitk.LandmarkBasedTransformInitializer(
        model, fixed.ravel(), moving.ravel(), weights, image, 5
    )
    call = (
        f"landmark_based_transform_initializer fixed_landmarks={listed(fixed)} "
        f"moving_landmarks={listed(moving)} landmark_weight={listed(weights)} "
        "bspline_number_of_control_points=5"
    )
    is_spline = isinstance(model, sitk.BSplineTransform)
    require_same(expected, call, [image], model, 1e-3 if is_spline else 1e-8, fixed + 0.3)


def check_geometry(dimension):
    image, model = make_image(dimension), sitk.AffineTransform(dimension)
    model.SetParameters([value + random.uniform(-0.3, 0.3) for value in model.GetParameters()])
    got = run("transform_geometry", [image], model, "! write", "made.mha")
    for trait in ("GetOrigin", "GetSpacing", "GetDirection"):
        expected = getattr(sitk.TransformGeometry(image, model), trait)()
        assert np.allclose(getattr(got, trait)(), expected, 0, 1e-9), trait


def main():
    weights = [1, 2, 0.5, 3, 1, 1]
    checks = [
        partial(check_centered, sitk.Similarity2DTransform(), "geometry"),
        partial(check_centered, sitk.AffineTransform(2), "moments"),
        partial(check_centered, sitk.Euler3DTransform(), "moments"),
        partial(check_centered, sitk.ScaleSkewVersor3DTransform(), "geometry"),
        partial(check_versor),
        partial(check_landmarks, sitk.Euler2DTransform()),
        partial(check_landmarks, sitk.VersorRigid3DTransform()),
        partial(check_landmarks, sitk.Similarity3DTransform()),
    ]
    for dimension in (2, 3):
        checks += [
            partial(check_landmarks, sitk.AffineTransform(dimension), weights),
            partial(check_landmarks, sitk.BSplineTransform(dimension), weights),
            partial(check_bspline, dimension),
            partial(check_geometry, dimension),
        ]
    report([(check.func.__name__, check) for check in checks])


if __name__ == "__main__":
    main()
