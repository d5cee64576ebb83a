"""Laziness costs neither repeated work nor memory, and never shows in a result."""

import gc
import os
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import voxgraft
from helpers import counting, limited, raises, ramp, same

DEVICES = ["cpu"]
VOLUME = ramp(64, 32, 32) % 7


def own(array=VOLUME):
    return voxgraft.asimage(array).copy()


def runs_of(job):
    before = voxgraft.device().count("filters_run")
    job()
    return voxgraft.device().count("filters_run") - before


def held():
    voxgraft.device().trim()
    return voxgraft.device().count("host_bytes") / VOLUME.nbytes


def test_a_loop_that_measures_computes_each_step_once():
    image, wanted = own(), VOLUME
    for _ in range(8):
        wanted = np.asarray(voxgraft.median(wanted, 1))
    with counting(8 * (1 + runs_of(lambda: voxgraft.compare(image, image))), "filters_run"):
        for _ in range(8):
            previous, image = image, voxgraft.median(image, 1)
            voxgraft.compare(previous, image)
    same(image, wanted)


def test_no_loop_repeats_its_history():
    for look in [lambda one: voxgraft.write(one, "step.mha"), lambda one: np.asarray(one > 3)]:
        image = own()

        def step(look=look):
            nonlocal image
            image = image + 1
            look(image)

        runs = [runs_of(step) for _ in range(10)]
        assert max(runs) <= runs[0] + 1, runs
        same(image, VOLUME + 10)


def test_a_kept_image_has_voxels_of_its_own():
    first = voxgraft.median(own(), 0)
    second = voxgraft.change_information(first, output_spacing=2)
    voxgraft.statistics(second)
    np.asarray(first.writable())[:] = -1
    same(second, VOLUME)


def test_a_running_sum_holds_few_volumes():
    voxgraft.write(VOLUME, "term.mha")
    gc.collect()
    before, total, squares = held(), 0, 0
    for _ in range(20):
        term = voxgraft.read("term.mha")
        total, squares = total + term, squares + term * term
        del term
        assert held() - before <= 3
    same(total, 20 * VOLUME)
    same(squares, 20 * VOLUME**2)


def test_images_that_share_their_inputs_stay_lazy():
    first, second = own(), own()
    blends = [first * weight + second for weight in range(5)]
    del first, second
    with counting(1, "filters_run"):
        own()
    same(blends[4], 5 * VOLUME)


def test_a_file_that_fits_is_read_at_once():
    voxgraft.write(VOLUME, "small.mha")
    with limited(8 * VOLUME.nbytes):
        image = voxgraft.read("small.mha")
    os.remove("small.mha")
    same(image, VOLUME)


def test_a_file_that_does_not_fit_is_read_in_pieces():
    large = np.tile(VOLUME, (8, 1, 1))
    voxgraft.write(large, "large.mhd")
    wanted = np.array(voxgraft.rescale_intensity(voxgraft.laplacian(large)))
    os.mkdir("elsewhere")
    with limited(large.nbytes // 2):
        image = voxgraft.read("large.mhd")
        os.chdir("elsewhere")
        try:
            for _ in range(2):
                assert voxgraft.statistics(image)["sum"] == large.sum()
            voxgraft.write(voxgraft.rescale_intensity(voxgraft.laplacian(image)), "../large.mhd")
        finally:
            os.chdir("..")
        for _ in range(2):
            raises(OSError, "large.mhd has changed", voxgraft.statistics, image)
    same(voxgraft.read("large.mhd"), wanted)


def test_threads_share_lazy_images():
    def work(number):
        total = shared
        for _ in range(10):
            total = total + own()
            voxgraft.statistics(shared)
        return np.asarray(total + number)

    shared = voxgraft.median(own(), 0) * 2
    with ThreadPoolExecutor(4) as pool:
        for number, result in enumerate(pool.map(work, range(8))):
            same(result, 12 * VOLUME + number)
