"""Times every filter on the CPU, and SimpleITK's of that name on the same inputs and settings.

    every_twin.py EVERY_FILTER [--side N] [--threads N] [FILTER ...]

Both have the same number of threads, and both get u8 where SimpleITK refuses the usual type. A
filter that it lacks, or whose example it refuses or does not finish, is listed at the end with the
reason.
"""

import argparse
import multiprocessing
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "parity"))
from cases_test import set_parameter
from twins import sitk, twin_of, value_for, voxgraft

PATIENCE = 20  # seconds


def call_of(name, folder, settings, side):
    twin, images = twin_of(name), [sitk.ReadImage(path) for path in sorted(folder.glob("in*"))]
    model = images[0] if images else sitk.Image([side] * 3, sitk.sitkUInt8)
    if not images:
        settings = [f"size={side}", *settings]
    for setter in ("SetReferenceImage", "SetOutputParameteresFromImage"):
        if hasattr(twin, setter):
            getattr(twin, setter)(model)
    if name == "resample":
        del images[1:]
    if name == "label_statistics":
        images.reverse()
    if name.startswith("complex_to_") or name.endswith("inverse_fft"):
        parts = (sitk.VectorIndexSelectionCast(model, part) for part in range(2))
        images[0] = sitk.RealAndImaginaryToComplex(*parts)
    wants_vectors = name.startswith("vector_") or name == "edge_potential"
    if wants_vectors and model.GetNumberOfComponentsPerPixel() == 1:
        images[0] = sitk.Compose([model])
    if name == "masked_fft_normalized_correlation" and len(images) == 2:
        images += [image * 0 + 1 for image in images]
    if "label_map" in name and name != "binary_image_to_label_map":
        images[0] = sitk.LabelImageToLabelMap(images[0])
    for key, text in (setting.split("=", 1) for setting in settings):
        if key == "constant" and not hasattr(twin, "SetConstant"):
            images.append(value_for(twin, text))
        elif key == "change_map":
            labels = [float(label) for label in text.split(",")]
            twin.SetChangeMap(dict(zip(labels[::2], labels[1::2])))
        else:
            set_parameter(twin, key, text, model)
    return lambda: twin.Execute(*images)


def time_twin(sender, threads, *work):
    """Sends the least of up to three times in ms, or what went wrong."""
    sitk.ProcessObject.SetGlobalDefaultNumberOfThreads(threads)
    try:
        call, times = call_of(*work), []
        while len(times) < 3 and sum(times) < 100:
            start = time.perf_counter()
            call()
            times.append(1e3 * (time.perf_counter() - start))
        sender.send(min(times))
    except Exception as failure:
        sender.send(str(failure).strip().splitlines()[-1][:120])


def in_a_child(*arguments):
    receiver, sender = multiprocessing.Pipe(duplex=False)
    child = multiprocessing.get_context("fork").Process(target=time_twin, args=(sender, *arguments))
    child.start()
    child.join(PATIENCE)
    child.kill()
    return receiver.recv() if receiver.poll() else f"no result within {PATIENCE} s"


def time_both(options, name, *extra_words):
    """Our time and SimpleITK's. In place of the second may stand what went wrong."""
    with tempfile.TemporaryDirectory() as folder:
        words = ["--device", "cpu", "--side", str(options.side), "--keep", folder, *extra_words]
        done = subprocess.run([options.program, *words, name], capture_output=True, text=True)
        if done.returncode:
            return None, done.stderr.strip()
        row, _, settings = done.stdout.splitlines()[-1].partition("|")
        theirs = in_a_child(options.threads, name, Path(folder), settings.split(), options.side)
    return float(row.split()[1]), theirs


def main():
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("program")
    parser.add_argument("--side", type=int, default=128)
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("names", nargs="*")
    options = parser.parse_intermixed_args()
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[: options.threads])
    names = options.names or [line.split()[0] for line in voxgraft("list").splitlines()]

    print(f"{'filter':48} {'ms':>10} {'SimpleITK':>10} {'ratio':>8}")
    ratios, left_out = [], {name: "SimpleITK lacks it" for name in names if not twin_of(name)}
    for name in filter(twin_of, names):
        ours, theirs = time_both(options, name)
        if "is not supported" in str(theirs):
            ours, theirs = time_both(options, name, "--type", "u8")
        if isinstance(theirs, str):
            left_out[name] = theirs
            continue
        ratios.append(theirs / ours)
        print(f"{name:48} {ours:10.3f} {theirs:10.2f} {ratios[-1]:8.1f}", flush=True)
    print(f"{f'geometric mean of {len(ratios)}':70} {statistics.geometric_mean(ratios):8.1f}")
    for name, reason in left_out.items():
        print(f"left out: {name}: {reason}")


if __name__ == "__main__":
    main()
