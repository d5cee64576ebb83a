"""Times whole commands, from file to file, by a clock outside the program.

    jobs.py VOXGRAFT [--device D] [--size X,Y,Z] [--runs N] [--cases N]
            [--simpleitk] [--timeline] [WORD ...]

The input is a noisy head in i16, and its .gz is Python's, as any other program's would be. Each run
replaces the last one's file, so it waits for the disk. The files go into $TMPDIR. Words pick jobs.
"""

import argparse
import gzip
import os
import shutil
import statistics
import subprocess
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

EDGES = "cast f32 ! discrete_gaussian variance=1 ! gradient_magnitude"
MASK = "binary_threshold lower_threshold=-500 upper_threshold=3000"
JOBS = {
    "edges_plain": ("in.mha", EDGES, "out.mha"),
    "edges_gzip": ("in.nii.gz", EDGES, "out.nii.gz"),
    "mask_gzip": ("in.nii.gz", MASK, "out.nii.gz"),
    "compress": ("in.mha", "abs", "out.nii.gz"),
    "expand": ("in.nii.gz", "abs", "out.mha"),
    "expand_own": ("own.nii.gz", "abs", "out.mha"),
}


def run(options, words, *more):
    """The seconds that the command took, and the megabytes that it held."""
    command = [options.program, "run", "--device", options.device, *more, *words.split()]
    start = time.perf_counter()
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        raise SystemExit(f"failed: {' '.join(command)}")
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def make_inputs(options):
    spacing = ",".join(str(256 / int(length)) for length in options.size.split(","))
    run(
        options,
        f"draw_shepp_logan size={options.size} spacing={spacing} origin=-128"
        " ! shift_scale shift=-1 scale=1000 ! additive_gaussian_noise standard_deviation=12 seed=1"
        " ! cast i16 name=ct ! write in.mha , @ct ! write in.nii , @ct ! write own.nii.gz",
    )
    with open("in.nii", "rb") as plain, gzip.open("in.nii.gz", "wb", 2) as packed:
        shutil.copyfileobj(plain, packed)


def simpleitk_seconds(source, filters, target):
    import SimpleITK as sitk

    sitk.ProcessObject.SetGlobalDefaultNumberOfThreads(len(os.sched_getaffinity(0)))
    start = time.perf_counter()
    image = sitk.ReadImage(source)
    if filters == EDGES:
        image = sitk.DiscreteGaussian(sitk.Cast(image, sitk.sitkFloat32), 1.0)
        image = sitk.GradientMagnitude(image)
    else:
        image = sitk.BinaryThreshold(image, -500, 3000) if filters == MASK else sitk.Abs(image)
    sitk.WriteImage(image, f"itk_{target}")
    return time.perf_counter() - start


def time_job(options, name):
    source, filters, target = JOBS[name]
    words = f"read {source} ! {filters} ! write {target}"
    run(options, words)  # compiles the kernels
    seconds, megabytes = zip(*(run(options, words) for _ in range(options.runs)))
    ours = statistics.median(seconds)
    line = f"{name:12} {ours:6.2f} s, {max(megabytes):5.0f} MB of memory"
    line += f", a file of {Path(target).stat().st_size / 1e6:6.2f} MB"
    if options.simpleitk:
        with ProcessPoolExecutor(1) as pool:  # a later child's peak memory would start from ours
            theirs = pool.submit(simpleitk_seconds, source, filters, target).result()
        line += (
            f"; SimpleITK {theirs:5.2f} s and {Path(f'itk_{target}').stat().st_size / 1e6:6.2f} MB"
        )
    print(line, flush=True)
    if options.timeline:
        run(options, words, "--timeline")


def time_cases(options):
    """Both ways write new files."""
    Path("cases").mkdir()
    for number in range(options.cases):
        os.link("in.nii.gz", f"cases/{number}.nii.gz")
    words = f"read cases/{{name}} ! {EDGES} ! write out/{{name}}"
    together, megabytes = run(
        options, words, "--each", "cases/*", *["--timeline"] * options.timeline
    )
    shutil.rmtree("out")
    Path("out").mkdir()
    apart = sum(run(options, words.format(name=name))[0] for name in os.listdir("cases"))
    print(
        f"{'each':12} {together:6.2f} s, {megabytes:5.0f} MB of memory;"
        f" {options.cases} commands {apart:.2f} s"
    )


def main():
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("program", type=os.path.abspath)
    parser.add_argument("--device", default="auto")
    parser.add_argument("--size", default="512,512,400")
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--cases", type=int, default=20)
    parser.add_argument("--simpleitk", action="store_true")
    parser.add_argument("--timeline", action="store_true")
    parser.add_argument("words", nargs="*")
    options = parser.parse_intermixed_args()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        make_inputs(options)
        for name in [*JOBS, "each"]:
            if options.words and not any(word in name for word in options.words):
                continue
            if name in JOBS:
                time_job(options, name)
            else:
                time_cases(options)


if __name__ == "__main__":
    main()
