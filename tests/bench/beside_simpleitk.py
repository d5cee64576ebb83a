"""Times cases of the benchmark on the CPU, and SimpleITK on the same work with as many threads.

    beside_simpleitk.py BENCH CASES [--size X,Y,Z] [WORD ...]

Both use the cores that the process may run on, so `taskset` chooses their number.
"""

import argparse
import os
import statistics
import subprocess
import timeit

import numpy as np
import SimpleITK as sitk

TURN = (0.955336, -0.29552, 0, 0.282321, 0.912668, -0.29552, 0.087332, 0.282321, 0.955336)


def twins(size):
    """What each case is in SimpleITK, on sources like the benchmark's."""
    random = np.random.default_rng(0)
    values = random.random(size[::-1], np.float32)
    f32 = sitk.GetImageFromArray(values)
    u8 = sitk.GetImageFromArray((values * 255).astype(np.uint8))
    u16 = sitk.GetImageFromArray((values * 4095).astype(np.uint16))
    kernel = sitk.GetImageFromArray(random.random((5, 5, 5), np.float32))
    blobs = sitk.Normalize(sitk.DiscreteGaussian(f32, 2.7)) >= 0.6
    return {
        "pointwise_chain": lambda: sitk.Clamp(
            sitk.Sqrt(sitk.Abs(sitk.ShiftScale(f32, -0.5, 2))), sitk.sitkFloat32, 0.1, 0.9
        ),
        "gradient_magnitude": lambda: sitk.GradientMagnitude(f32),
        "laplacian": lambda: sitk.Laplacian(f32),
        "gaussian_s1": lambda: sitk.DiscreteGaussian(f32, 1.0),
        "gaussian_s4": lambda: sitk.DiscreteGaussian(f32, 16.0),
        "edges_pipeline": lambda: sitk.BinaryThreshold(
            sitk.GradientMagnitude(sitk.DiscreteGaussian(f32, 1.0)), 0.02, 1e9
        ),
        "mean_r2": lambda: sitk.BoxMean(f32, [2] * 3),
        "convolve_5": lambda: sitk.Convolution(f32, kernel),
        "median_r1": lambda: sitk.Median(f32, [1] * 3),
        "median_r2_u16": lambda: sitk.Median(u16, [2] * 3),
        "dilate_ball3_u8": lambda: sitk.GrayscaleDilate(u8, [3] * 3),
        "resample_linear": lambda: sitk.Resample(f32, size, outputDirection=TURN),
        "label": lambda: sitk.ConnectedComponent(blobs),
        "distance_map": lambda: sitk.SignedMaurerDistanceMap(blobs, squaredDistance=False),
    }


def main():
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("bench")
    parser.add_argument("cases")
    parser.add_argument("--size", default="256,256,256")
    parser.add_argument("words", nargs="*")
    options = parser.parse_intermixed_args()

    sitk.ProcessObject.SetGlobalDefaultNumberOfThreads(len(os.sched_getaffinity(0)))
    jobs = twins([int(length) for length in options.size.split(",")])
    names = [name for name in jobs if any(word in name for word in options.words or [""])]
    if not names:
        parser.error(f"the words select none of {', '.join(jobs)}")
    command = [options.bench, options.cases, "--device", "cpu", "--size", options.size, *names]
    title, _, *rows = subprocess.check_output(command, text=True).splitlines()
    ours = {row.split()[0]: float(row.split()[1]) for row in rows}

    print(f"{title}\n{'case':24} {'ms':>10} {'SimpleITK':>10} {'ratio':>8}")
    ratios = []
    for name in names:
        theirs = 1e3 * statistics.median(timeit.repeat(jobs[name], number=1, repeat=3))
        ratios.append(theirs / ours[name])
        print(f"{name:24} {ours[name]:10.2f} {theirs:10.0f} {ratios[-1]:8.1f}", flush=True)
    print(f"{'geometric mean':46} {statistics.geometric_mean(ratios):8.1f}")


if __name__ == "__main__":
    main()
