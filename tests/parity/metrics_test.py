#!/usr/bin/env python3
"""evaluate_metric gives the values of SimpleITK's MetricEvaluate."""

import json
import tempfile
from functools import partial
from pathlib import Path

from transforms_test import make_transform
from twins import np, report, sitk, voxgraft

METRICS = {
    "mean_squares": lambda method: method.SetMetricAsMeanSquares(),
    "correlation": lambda method: method.SetMetricAsCorrelation(),
    "mattes_mutual_information": lambda method: method.SetMetricAsMattesMutualInformation(),
    "local_correlation": lambda method: method.SetMetricAsANTSNeighborhoodCorrelation(2),
}


def make_image(random, size, spacing):
    image = sitk.GetImageFromArray(random.uniform(0, 100, size).astype(np.float32))
    image.SetSpacing(spacing)
    return sitk.DiscreteGaussian(image, 1)


def check_metric(metric, kind, dimension, is_masked):
    random = np.random.default_rng(1)
    fixed = make_image(random, (11, 12, 13)[:dimension], (1, 0.9, 1.1)[:dimension])
    moving = make_image(random, (12, 10, 11)[:dimension], (1.2, 1.1, 0.8)[:dimension])
    moving.SetDirection(make_transform(random, "Euler", dimension).Downcast().GetMatrix())
    images = [fixed, moving, fixed > 42, abs(moving - 50) > 2][: 4 if is_masked else 2]
    transform = make_transform(random, kind, dimension)

    method = sitk.ImageRegistrationMethod()
    METRICS[metric](method)
    method.SetInterpolator(sitk.sitkLinear)
    method.SetInitialTransform(transform)
    if is_masked:
        method.SetMetricFixedMask(images[2])
        method.SetMetricMovingMask(images[3])
    expected = method.MetricEvaluate(fixed, moving)

    with tempfile.TemporaryDirectory() as name:
        folder, words = Path(name), []
        for number, image in enumerate(images):
            sitk.WriteImage(image, str(folder / f"{number}.mha"))
            words += ["read", folder / f"{number}.mha", f"name=i{number}", ","]
        sitk.WriteTransform(transform, str(folder / "t.tfm"))
        words += ["evaluate_metric", f"metric={metric}", f"initial_transform={folder}/t.tfm"]
        printed = voxgraft("run", *words, *(f"in{i}=@i{i}" for i in range(len(images))))
    got = json.loads(printed.splitlines()[0])["metric"]
    assert abs(got - expected) < 1e-5 * abs(expected) + 1e-7, f"{got}, not {expected}"


def main():
    cases = [(metric, "Affine", n, n == 3) for metric in METRICS for n in (2, 3)]
    kinds = "Translation", "Euler", "Similarity", "BSpline"
    cases += [("mean_squares", kind, n, n == 2) for kind in kinds for n in (2, 3)]
    cases += [("correlation", kind, 3, False) for kind in ("Versor", "VersorRigid", "ScaleVersor")]
    report([(" ".join(map(str, case)), partial(check_metric, *case)) for case in cases])


if __name__ == "__main__":
    main()
