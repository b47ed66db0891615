import numpy as np
import pytest


@pytest.fixture
def mapped(tmp_path):
    def write(matrix):
        np.save(tmp_path / "matrix.npy", matrix)
        return np.load(tmp_path / "matrix.npy", mmap_mode="r")

    return write
