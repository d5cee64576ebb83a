"""Ctrl-C ends a filter that would otherwise outlast the test."""

import faulthandler
import os
import signal
import threading
import time
from contextlib import contextmanager

import numpy as np
import voxgraft
from helpers import raises, ramp, same

DEVICES = ["cpu", "sim", "cuda"]
VOLUME = ramp(8, 8, 8)
ENDLESS = 2_000_000_000


@contextmanager
def pressing_ctrl_c(handler=signal.default_int_handler):
    """Once the filter is under way, as the processor time shows."""
    voxgraft.rescale_intensity(flow(VOLUME, 2))  # compiles
    start, done = time.process_time(), threading.Event()

    def press():
        while time.process_time() < start + 0.1 and not done.wait(0.01):
            pass
        if not done.is_set():
            os.kill(os.getpid(), signal.SIGINT)

    previous, thread = signal.signal(signal.SIGINT, handler), threading.Thread(target=press)
    thread.start()
    faulthandler.dump_traceback_later(120, exit=True)
    try:
        yield
    finally:
        faulthandler.cancel_dump_traceback_later()
        done.set()
        thread.join()
        signal.signal(signal.SIGINT, previous)


def flow(image, iterations=ENDLESS):
    return voxgraft.curvature_flow(image, number_of_iterations=iterations)


def test_every_kind_of_call_hears_it():
    own = voxgraft.asimage(VOLUME).copy()
    for call in [
        lambda: flow(VOLUME),
        lambda: np.asarray(flow(own)),
        lambda: voxgraft.rescale_intensity(flow(own)),
        flow(voxgraft.Pipeline().source(VOLUME)).pipeline.update,
    ]:
        with raises(KeyboardInterrupt, ""), pressing_ctrl_c():
            call()


def test_the_pipeline_works_afterwards():
    step = flow(voxgraft.Pipeline().source(VOLUME))
    with raises(KeyboardInterrupt, ""), pressing_ctrl_c():
        step.update()
    same(step.set(number_of_iterations=2).update(), np.asarray(flow(VOLUME, 2)))


def test_the_programs_own_handler_decides():
    step = flow(voxgraft.Pipeline().source(VOLUME))
    with raises(voxgraft.CancelledError, ""), pressing_ctrl_c(lambda *_: step.pipeline.cancel()):
        step.update()
    with pressing_ctrl_c(lambda *_: step.set(number_of_iterations=2)):
        same(step.update(), np.asarray(flow(VOLUME, 2)))
