import numpy as np
import voxgraft

DEVICES = ["cpu", "cuda"]


def test_register_gives_images_transforms_and_a_course():
    y, x = np.indices((40, 44), np.float32)
    fixed, moving = (np.sin((x + shift) / 3) * np.cos(y / 4) for shift in (1.5, 0))
    warped, field, found = voxgraft.register(fixed, moving, number_of_starts=1)
    middle = np.s_[5:-5, 5:-5]
    assert np.allclose(np.asarray(warped)[middle], fixed[middle], atol=0.05)
    assert np.allclose(np.asarray(field)[middle], [1.5, 0], atol=0.1)
    assert np.allclose(found["inverse"](found["transform"]([20, 20])), [20, 20], atol=0.01)
    assert set(found["stage"]) == {0, 1, 2} and found["value"][-1] == found["metric"]
