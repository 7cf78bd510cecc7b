"""How many cores this process may keep busy."""

import math
import os
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from numbers import Integral
from pathlib import Path

from .errors import NnetError

LIMIT_VARIABLES = ("OMP_NUM_THREADS", "LOKY_MAX_CPU_COUNT")
"""joblib gives each of its workers a share of the cores in the first, and obeys the second."""


def available_cores() -> int:
    """The least of the affinity mask, the cgroup quota and the limits in the environment."""
    has_mask = hasattr(os, "sched_getaffinity")
    allowed = len(os.sched_getaffinity(0)) if has_mask else os.cpu_count() or 1
    # OpenMP takes a list, with one number for each level of nesting.
    asked = (os.environ.get(name, "").partition(",")[0].strip() for name in LIMIT_VARIABLES)
    limits = [int(text) for text in asked if text.isdecimal()]
    return min(limit for limit in (allowed, *limits, *cgroup_quotas()) if limit > 0)


def count_jobs(n_jobs: int | None) -> int:
    """Threads for joblib's `n_jobs`: -1 is every core and -2 all but one. None is every core."""
    if n_jobs is None:
        return available_cores()
    if not isinstance(n_jobs, Integral) or n_jobs == 0:
        raise NnetError(f"n_jobs must be None or a whole number other than 0, not {n_jobs!r}")
    return int(n_jobs) if n_jobs > 0 else max(1, available_cores() + 1 + int(n_jobs))


@cache
def cgroup_quotas(root: Path = Path("/")) -> tuple[int, ...]:
    """The cores' worth of time that this process's control group, and each above it, may use."""
    quotas = []
    for folder in _cgroup_folders(root):
        # Version 2 has one file and version 1 has two. "max" and -1 mean no quota.
        for names in ["cpu.max"], ["cpu.cfs_quota_us", "cpu.cfs_period_us"]:
            with suppress(OSError, ValueError):
                quota, period = " ".join((folder / name).read_text() for name in names).split()
                if int(quota) > 0:
                    quotas.append(math.ceil(int(quota) / int(period)))
    return tuple(quotas)


def _cgroup_folders(root: Path) -> Iterator[Path]:
    try:
        memberships = (root / "proc/self/cgroup").read_text().splitlines()
    except OSError:
        return
    for membership in memberships:
        _, controllers, name = membership.split(":", 2)
        if not controllers or "cpu" in controllers.split(","):
            group = Path(name.lstrip("/"))
            mount = root / "sys/fs/cgroup" / ("cpu" if controllers else "")
            yield from (mount / level for level in (group, *group.parents))
