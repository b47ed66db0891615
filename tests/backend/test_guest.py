"""Inside other people's processes: their pools, their clusters and their global state."""

import os
import subprocess
import sys
from unittest.mock import patch

import joblib
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial import distance

import fastmva
from fastmva._base.settings import thread_count
from tests.support.reference import ROOT

X = np.random.default_rng(0).normal(size=(1500, 20))


@pytest.mark.parametrize("backend", ["loky", "threading"])
def test_joblib_gives_the_same_bits(backend):
    methods = ["single", "complete", "average", "ward"]
    with fastmva.config(threads=2):  # so that our threads exist before the workers do
        expected = [fastmva.linkage(X, method) for method in methods]
    # With max_nbytes=0, processes get the table as a read-only memory map.
    run = joblib.Parallel(2, backend=backend, timeout=120, max_nbytes=0)
    assert_array_equal(run(joblib.delayed(fastmva.linkage)(X, m) for m in methods), expected)


def test_joblibs_workers_share_the_cores(monkeypatch):
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    counts = joblib.Parallel(2, timeout=120)(joblib.delayed(thread_count)() for _ in range(4))
    assert max(counts) <= max(joblib.cpu_count() // 2, 1)


@pytest.mark.slow
def test_blockwise_cdist_on_a_local_dask_cluster():
    import dask.array as da
    from distributed import Client, LocalCluster

    rows = da.from_array(X, chunks=(500, -1))
    blocks = da.blockwise(
        fastmva.cdist, "ij", rows, "ik", rows, "jk", concatenate=True, dtype=float
    )
    with (
        patch.dict(os.environ),  # Dask sets its workers' variables here too
        LocalCluster(
            n_workers=2,
            threads_per_worker=2,
            host="127.0.0.1",
            dashboard_address="127.0.0.1:0",
            scheduler_kwargs={"dashboard": False},
        ) as cluster,
        Client(cluster) as client,
    ):
        assert_allclose(client.compute(blocks).result(120), distance.cdist(X, X), rtol=1e-12)
        assert list(client.run(thread_count).values()) == [1, 1]


def test_no_global_state_is_changed_and_nothing_is_printed():
    command = [sys.executable, "-m", "tests.backend.global_state"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
