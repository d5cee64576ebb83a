"""Streams and forks, in a process of their own on the fake driver. Its kernels do nothing."""

import ctypes
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from unittest import SkipTest

import voxgraft
from helpers import Foreign, check_forked_workers, ramp

DEVICES = ["cpu"]


def on_the_fake_driver(function, device):
    fake = Path(os.environ.get("VOXGRAFT", "")).parent / "tests/device/fake/.libs/driver.so"
    if not fake.exists():
        raise SkipTest("needs a build with CUDA")
    with tempfile.TemporaryDirectory() as folder:
        os.symlink(fake, Path(folder, "libcuda.so.1"))
        path = os.pathsep.join(filter(None, [folder, os.environ.get("LD_LIBRARY_PATH")]))
        script = f"from driver_cases import *; {function.__name__}()"
        environment = {**os.environ, "LD_LIBRARY_PATH": path, "VOXGRAFT_DEVICE": device}
        environment["PYTHONPATH"] = os.pathsep.join(sys.path)
        done = subprocess.run(
            [sys.executable, "-Bc", script], env=environment, capture_output=True, text=True
        )
    assert done.returncode == 0, done.stderr


def calls():
    trace = ctypes.CDLL("libcuda.so.1").fake_trace
    trace.restype = ctypes.c_char_p
    return trace().decode()


class Tensor(Foreign):
    """Leaves a mark in the trace where a real one would order its stream before the given one."""

    refuses = False

    def __dlpack__(self, **options):
        if self.refuses:
            raise BufferError("another card is current")
        ctypes.CDLL("libcuda.so.1").fake_note(b"order", ctypes.c_void_p(options["stream"]))
        return self.capsules.pop()

    def __init__(self):
        super().__init__(voxgraft.square(ramp(4)))
        export = self.array.writable()
        self.capsules = [export.__dlpack__(max_version=(1, 0)) for _ in range(20)]


def follow_the_current_stream():
    source, target = Tensor(), Tensor()
    image = voxgraft.asimage(source)
    step = voxgraft.square(voxgraft.Pipeline().source(source)).bind(target)
    for use, arrays in [(step.update, 2), (step.update, 2), (lambda: voxgraft.square(image), 1)]:
        calls()
        use()
        assert (trace := calls()).startswith(arrays * "order legacy;wait legacy;"), trace
    source.refuses = True
    voxgraft.square(image)
    assert (trace := calls()).startswith("wait for all;"), trace


def test_each_use_follows_the_current_stream():
    on_the_fake_driver(follow_the_current_stream, "cuda")


def drop_tensors():
    for make in [
        lambda: voxgraft.square(ramp(4)).__dlpack__(),
        lambda: voxgraft.square(ramp(4)).writable().__dlpack__(),
        lambda: voxgraft.asimage(Tensor()).__dlpack__(),
        lambda: voxgraft.square(voxgraft.Pipeline().source(ramp(4))),
    ]:
        made = make()
        if isinstance(made, voxgraft.Filter):
            made.update()
        calls()
        del made
        assert all(call.endswith("relaxed") for call in calls().split(";")[:-1])


def test_dropping_things_spoils_no_capture():
    on_the_fake_driver(drop_tensors, "cuda")


def fork_under_auto():
    check_forked_workers("auto")


def fork_under_cuda():
    check_forked_workers("cuda")


def test_a_forked_worker_takes_the_cpu_or_names_the_fork():
    on_the_fake_driver(fork_under_auto, "auto")
    on_the_fake_driver(fork_under_cuda, "cuda")
