import os

import joblib
import pytest

from nnet.core import cores
from nnet.core.cores import available_cores, cgroup_quotas, count_jobs
from nnet.core.errors import NnetError


@pytest.fixture
def eight_cores(monkeypatch):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(range(8)), raising=False)
    monkeypatch.setattr(cores, "cgroup_quotas", tuple)
    for name in cores.LIMIT_VARIABLES:
        monkeypatch.delenv(name, raising=False)


@pytest.mark.parametrize(
    ("n_jobs", "threads"), [(None, 8), (-1, 8), (-2, 7), (-20, 1), (1, 1), (12, 12)]
)
def test_n_jobs_counts_as_in_joblib(eight_cores, n_jobs, threads):
    assert count_jobs(n_jobs) == threads


@pytest.mark.parametrize("n_jobs", [0, 1.5, "2"])
def test_a_meaningless_n_jobs_is_refused(n_jobs):
    with pytest.raises(NnetError, match="n_jobs"):
        count_jobs(n_jobs)


@pytest.mark.parametrize(
    ("text", "count"), [("3", 3), ("4,2", 4), ("99", 8), ("0", 8), ("", 8), ("many", 8)]
)
def test_the_environment_can_only_lower_the_count(eight_cores, monkeypatch, text, count):
    monkeypatch.setenv("OMP_NUM_THREADS", text)
    assert available_cores() == count


def test_a_quota_lowers_the_count(eight_cores, monkeypatch):
    monkeypatch.setattr(cores, "cgroup_quotas", lambda: (5, 3))
    assert available_cores() == 3


def test_a_joblib_worker_keeps_to_its_share():
    with joblib.parallel_config("loky", inner_max_num_threads=1):
        assert joblib.Parallel(2)([joblib.delayed(available_cores)()]) == [1]


@pytest.mark.parametrize(
    ("membership", "files", "quotas"),
    [
        ("0::/", {"cpu.max": "150000 100000"}, (2,)),
        ("0::/", {"cpu.max": "max 100000"}, ()),
        ("0::/job/step", {"job/cpu.max": "300000 100000", "job/step/cpu.max": "max 100000"}, (3,)),
        (
            "4:cpu,cpuacct:/hidden",
            {"cpu/cpu.cfs_quota_us": "5", "cpu/cpu.cfs_period_us": "9"},
            (1,),
        ),
        ("4:cpu:/", {"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"}, ()),
    ],
)
def test_quotas_of_both_cgroup_versions(tmp_path, membership, files, quotas):
    files = {f"sys/fs/cgroup/{name}": text for name, text in files.items()}
    for name, text in (files | {"proc/self/cgroup": membership}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text + "\n")
    assert cgroup_quotas(tmp_path) == quotas
