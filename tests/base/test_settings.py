import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
import threadpoolctl

import fastmva
from fastmva._base import machine
from fastmva._base.settings import memory_budget, thread_count
from fastmva._native._fastmva import LEVEL
from tests.support.reference import ROOT


def test_config_nests_and_ends():
    before = thread_count(), memory_budget()
    with fastmva.config(threads=7), fastmva.config(max_memory=1e6):
        assert (thread_count(), memory_budget()) == (7, 1_000_000)
    assert (thread_count(), memory_budget()) == before


def test_config_does_not_reach_a_thread_that_is_already_running():
    with ThreadPoolExecutor(1) as pool:
        before = pool.submit(thread_count).result()
        with fastmva.config(threads=before + 1):
            assert pool.submit(thread_count).result() == before


@pytest.mark.parametrize(
    ("settings", "error"),
    [
        ({"threads": 0}, ValueError),
        ({"threads": 1.5}, TypeError),
        ({"max_memory": -1}, ValueError),
        ({"max_memory": "1 GB"}, TypeError),
        ({"progress": "yes"}, ValueError),
    ],
)
def test_bad_settings(settings, error):
    with pytest.raises(error, match=next(iter(settings))), fastmva.config(**settings):
        pass


def test_threadpoolctl_governs_the_threads():
    before = thread_count()
    with threadpoolctl.threadpool_limits(1):
        assert thread_count() == 1
    assert thread_count() == before


def test_omp_num_threads_is_respected(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "1,4")
    assert thread_count() == 1


@pytest.mark.parametrize(
    ("membership", "files"),
    [
        (
            "0::/outer/inner",
            {
                "outer/cpu.max": "50000 100000",
                "outer/inner/cpu.max": "max 100000",
                "outer/memory.max": "max",
                "outer/inner/memory.max": "9000",
                "outer/inner/memory.stat": "anon 2000\nfile 5000",
            },
        ),
        (
            "2:cpu,cpuacct:/job\n1:memory:/job",
            {
                "cpu,cpuacct/job/cpu.cfs_quota_us": "50000",
                "cpu,cpuacct/job/cpu.cfs_period_us": "100000",
                "memory/job/memory.limit_in_bytes": "9000",
                "memory/job/memory.stat": "total_rss 2000\ntotal_cache 5000",
            },
        ),
    ],
)
def test_cgroup_limits(membership, files, tmp_path, monkeypatch):
    for name, text in {"membership": membership, **files}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    monkeypatch.setattr(machine, "MEMBERSHIP", tmp_path / "membership")
    monkeypatch.setattr(machine, "CGROUPS", tmp_path)
    for cached in "_core_quota", "total_memory":
        monkeypatch.setattr(machine, cached, getattr(machine, cached).__wrapped__)
    assert (thread_count(), memory_budget(), machine.free_memory()) == (1, 4500, 7000)


def test_show_config(capsys):
    with fastmva.config(threads=3):
        fastmva.show_config()
    printed = capsys.readouterr().out
    assert f"fastmva {fastmva.__version__}\ninstruction set: {LEVEL}" in printed
    assert "threads: 3" in printed


def run_python(code, **environment):
    command = [sys.executable, "-c", code]
    return subprocess.run(
        command, env=os.environ | environment, cwd=ROOT, capture_output=True, text=True
    )


def test_an_unknown_instruction_set_is_refused():
    assert "FASTMVA_SIMD is 'mmx'" in run_python("import fastmva", FASTMVA_SIMD="mmx").stderr


def test_importing_is_light_and_silent():
    heavy = {
        "scipy",
        "pandas",
        "matplotlib",
        "narwhals",
        "tqdm",
        "psutil",
        "sklearn",
        "numpy.random",
    }
    done = run_python(f"import fastmva, sys; print({heavy} & set(sys.modules))")
    assert (done.stdout, done.stderr) == ("set()\n", "")
